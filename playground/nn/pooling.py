"""Pooling: each window of a map shrinks to its largest value or to its mean."""

from collections.abc import Iterator
from functools import cached_property
from itertools import repeat

import numpy as np

from playground.nn.arrays import Array
from playground.nn.operation import Gradients, Operation, Ports
from playground.nn.windows import Window


class Pool(Operation):
    """Works tap by tap. A tap is one cell of the window, in all of the window's places at once."""

    border = 0.0

    def __init__(self, ports: Ports, window: Window) -> None:
        super().__init__(ports)
        self.window = window
        (maps,) = ports.inputs
        padded, self.inside = window.frame(maps, self.border) if window.padded else (maps, maps)
        self.taps = window.taps(padded, self.sums)
        covered = tuple(window.size * places for places in self.sums.shape[::2])
        self.tiles = window.size == window.stride and not window.padded
        self.tiles &= covered == maps.shape[::2]

    def forward(self) -> None:
        if self.window.padded:
            self.inside[...] = self.inputs[0]
        self.combine()

    def backward(self, gradients: Gradients) -> None:
        (at_inputs,), _, at_sums = gradients
        if at_inputs is None:
            return
        shares = self.shares(at_sums)
        if self.tiles:  # every cell lies in exactly one window, so nothing has to add up
            for at_tap, share in zip(self.window.taps(at_inputs, at_sums), shares, strict=True):
                at_tap[...] = share
            return
        at_padded, at_inside = self._gradient_frame
        at_padded.fill(0)
        for at_tap, share in zip(self.window.taps(at_padded, at_sums), shares, strict=True):
            at_tap += share
        at_inputs[...] = at_inside

    def combine(self) -> None:
        """Write the sums from the taps."""
        raise NotImplementedError

    def shares(self, at_sums: Array) -> Iterator[Array]:
        """Each tap's share of the gradient, in turn."""
        raise NotImplementedError

    @cached_property
    def _gradient_frame(self) -> tuple[Array, Array]:
        return self.window.frame(self.inputs[0])


class MaxPool(Pool):
    border = -np.inf

    def combine(self) -> None:
        np.maximum(self.taps[0], self.taps[-1], out=self.sums)
        for tap in self.taps[1:-1]:
            np.maximum(self.sums, tap, out=self.sums)

    def shares(self, at_sums: Array) -> Iterator[Array]:
        # The winner takes all. Of tied winners, the first in reading order does.
        unclaimed, share = at_sums.copy(), np.empty_like(at_sums)
        for tap in self.taps[:-1]:
            yield np.multiply(unclaimed, tap == self.sums, share)
            unclaimed -= share
        yield unclaimed


class AveragePool(Pool):
    """Padding counts as zeros."""

    def combine(self) -> None:
        self.sums[...] = self.taps[0]
        for tap in self.taps[1:]:
            self.sums += tap
        self.sums /= len(self.taps)

    def shares(self, at_sums: Array) -> Iterator[Array]:
        return repeat(at_sums / len(self.taps), len(self.taps))


class AverageMaps(Operation):
    """The mean of each whole map."""

    def forward(self) -> None:
        self.inputs[0].mean(axis=(0, 2), keepdims=True, out=self.sums)

    def backward(self, gradients: Gradients) -> None:
        (at_inputs,), _, at_sums = gradients
        if at_inputs is not None:
            height, _, width, _ = at_inputs.shape
            at_inputs[...] = at_sums / (height * width)
