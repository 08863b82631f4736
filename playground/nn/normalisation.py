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
        self.centre, self.deviation = np.empty_like(self.scale), np.empty_like(self.scale)

    @property
    def standard(self) -> Array:
        """The inputs of the last batch, less their mean and over their deviation."""
        standard: Array = self.inputs[0] - self._as_row(self.centre)
        standard /= self._as_row(self.deviation)
        return standard

    def forward(self) -> None:
        (maps,) = self.inputs
        self.centre[:, 0, 0] = maps.mean(OVER_BATCH_AND_MAP) if self.from_batch else self.mean.flat
        centred, variance = np.subtract(maps, self._as_row(self.centre), self.sums), self.variance
        if self.from_batch:
            count = self.values_per_channel
            variance = np.einsum("hcwn,hcwn->c", centred, centred)[:, None, None] / count
            self.mean += RUNNING_SHARE * (self.centre - self.mean)
            self.variance += RUNNING_SHARE * (variance * count / (count - 1) - self.variance)
        np.sqrt(variance + self.epsilon, self.deviation)
        self.sums *= self._as_row(self.scale / self.deviation)
        self.sums += self._as_row(self.shift)

    def backward(self, gradients: Gradients) -> None:
        (at_inputs,), at_weights, at_sums = gradients
        if at_weights is not None or self.from_batch:
            standard = self.standard
            at_scale = np.einsum("hcwn,hcwn->c", at_sums, standard)
            at_shift = np.einsum("hcwn->c", at_sums)
        if at_weights is not None:
            at_weights[0][...], at_weights[1][...] = at_scale, at_shift
        if at_inputs is None:
            return
        if self.from_batch:  # each input also moved the batch's mean and variance
            standard *= self._as_row(at_scale / self.values_per_channel)
            standard += self._as_row(at_shift / self.values_per_channel)
            at_sums = np.subtract(at_sums, standard, at_inputs)
        np.multiply(at_sums, self._as_row(self.scale / self.deviation), at_inputs)

    def _as_row(self, by_channel: Array) -> Array:
        """A value for each channel, repeated to a whole row of the maps, which NumPy likes best."""
        return by_channel.repeat(self.sums[0, 0].size).reshape(self.sums.shape[1:])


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
