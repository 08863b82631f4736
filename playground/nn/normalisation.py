"""Normalising over the batch, and over neighbouring channels."""

import numpy as np

from playground.nn.arrays import Array
from playground.nn.operation import Gradients, Operation, Ports

OVER_BATCH_AND_MAP = (0, 2, 3)
RUNNING_SHARE = 0.1  # how far each batch moves the running statistics


class Normalise(Operation):
    """scale × (x - mean) / √(variance + ε) + shift, for each channel.

    Training uses the batch's own mean and variance and keeps running averages of them. Those
    averages are used at all other times, and when a batch has one value and so no variance.
    """

    def __init__(self, ports: Ports, epsilon: float) -> None:
        super().__init__(ports)
        self.epsilon = epsilon
        self.scale, self.shift, self.mean, self.variance = (
            vector[:, None, None] for vector in ports.weights
        )
        self.values_per_channel = self.sums.size // len(self.scale)
        self.from_batch = ports.training and self.values_per_channel > 1
        self.standard = np.empty_like(self.sums)
        self.deviation = np.empty_like(self.scale)

    def forward(self) -> None:
        (maps,) = self.inputs
        mean, variance = self.mean, self.variance
        if self.from_batch:
            mean = maps.mean(axis=OVER_BATCH_AND_MAP)[:, None, None]
            variance = maps.var(axis=OVER_BATCH_AND_MAP)[:, None, None]
            unbiased = variance * self.values_per_channel / (self.values_per_channel - 1)
            self.mean += RUNNING_SHARE * (mean - self.mean)
            self.variance += RUNNING_SHARE * (unbiased - self.variance)
        np.sqrt(variance + self.epsilon, self.deviation)
        np.subtract(maps, mean, self.standard)
        self.standard /= self.deviation
        np.multiply(self.standard, self.scale, self.sums)
        self.sums += self.shift

    def backward(self, gradients: Gradients) -> None:
        (at_inputs,), at_weights, at_sums = gradients
        at_scale = np.einsum("hcwn,hcwn->c", at_sums, self.standard)
        at_shift = np.einsum("hcwn->c", at_sums)
        if at_weights is not None:
            at_weights[0][...], at_weights[1][...] = at_scale, at_shift
        if at_inputs is None:
            return
        at_inputs[...] = at_sums
        if self.from_batch:  # each input also moved the batch's mean and variance
            at_inputs -= at_shift[:, None, None] / self.values_per_channel
            at_inputs -= self.standard * (at_scale[:, None, None] / self.values_per_channel)
        at_inputs *= self.scale / self.deviation


class Inhibit(Operation):
    """Local response normalisation: x / d^β, where d = offset + α × the mean of x² nearby.

    "Nearby" is the same place in `size` neighbouring channels, so strong maps damp the others.
    """

    def __init__(self, ports: Ports, size: int, alpha: float, beta: float, offset: float) -> None:
        super().__init__(ports)
        self.beta, self.offset = beta, offset
        channels = np.arange(self.sums.shape[1])
        neighbours = np.abs(channels - channels[:, None]) <= size // 2
        self.nearby = (neighbours * alpha / size).astype(self.sums.dtype)  # (C, C)
        self.divisor = np.empty_like(self.sums)

    def forward(self) -> None:
        (maps,) = self.inputs
        np.add(_mix(self.nearby, np.square(maps)), self.offset, self.divisor)
        np.multiply(maps, self.divisor**-self.beta, self.sums)

    def backward(self, gradients: Gradients) -> None:
        (at_inputs,), _, at_sums = gradients
        if at_inputs is not None:
            at_divisor = -self.beta * at_sums * self.sums / self.divisor
            np.multiply(at_sums, self.divisor**-self.beta, at_inputs)
            at_inputs += 2 * self.inputs[0] * _mix(self.nearby, at_divisor)


def _mix(matrix: Array, maps: Array) -> Array:
    """Each channel of the result is a weighted sum of the channels of (H, C, W, N) maps."""
    mixed: Array = matrix @ maps.reshape(*maps.shape[:2], -1)
    return mixed.reshape(maps.shape)
