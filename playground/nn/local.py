"""A locally connected layer: like a convolution, but every place has filters of its own."""

import numpy as np

from playground.nn.arrays import Array
from playground.nn.operation import Gradients, Operation, Ports
from playground.nn.windows import Window, taps


class ConnectLocally(Operation):
    """Weights are (filters, H, W, C, k, k), stored as (H, W, filters, k, k, C).

    Biases are (filters, H, W). H and W are the output's: there is one product for each place.
    """

    def __init__(self, ports: Ports, window: Window) -> None:
        super().__init__(ports)
        self.window = window
        padded, self.inside = window.frame(ports.inputs[0])
        self.cells = window.cells(padded).transpose(0, 2, 4, 5, 1, 3)  # (H, W, k, k, C, N)
        self.copied = self.cells.copy()
        height, _, width, batch = self.sums.shape
        self.patches = self.copied.reshape(height, width, -1, batch)

    def forward(self) -> None:
        self.inside[...] = self.inputs[0]
        self.copied[...] = self.cells
        np.matmul(_as_matrices(self.weights[0]), self.patches, out=self.sums.swapaxes(1, 2))
        self.sums += self.weights[1].swapaxes(0, 1)[..., None]

    def backward(self, gradients: Gradients) -> None:
        (at_inputs,), at_weights, at_sums = gradients
        by_place = at_sums.swapaxes(1, 2)
        if at_weights is not None:
            np.matmul(by_place, self.patches.mT, out=_as_matrices(at_weights[0]))
            at_sums.sum(axis=-1, out=at_weights[1].swapaxes(0, 1))
        if at_inputs is not None:
            at_copied = (_as_matrices(self.weights[0]).mT @ by_place).reshape(self.copied.shape)
            at_padded, at_inside = self.window.frame(at_inputs)
            shares = taps(at_copied.transpose(0, 4, 1, 5, 2, 3))
            for at_tap, share in zip(taps(self.window.cells(at_padded)), shares, strict=True):
                at_tap += share
            at_inputs[...] = at_inside


def _as_matrices(weights: Array) -> Array:
    """Viewed as (H, W, filters, k × k × C)."""
    stored = weights.transpose(1, 2, 0, 4, 5, 3)
    return stored.reshape((*stored.shape[:3], -1), copy=False)
