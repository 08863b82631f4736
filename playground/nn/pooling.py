"""Pooling: each window of a map shrinks to its largest value or to its mean."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from playground.nn.arrays import Array
from playground.nn.calls import Call, copying, row_by_row
from playground.nn.operation import Gradients, Operation, Ports
from playground.nn.windows import Window, taps


class Pool(Operation):
    """Works tap by tap. A tap is one cell of the window, in all of the window's places at once."""

    border = 0.0

    def __init__(self, ports: Ports, window: Window) -> None:
        super().__init__(ports)
        self.window = window
        (maps,) = ports.inputs
        covered = tuple(window.size * places for places in self.sums.shape[::2])
        # Windows that tile the map need no border, and no cell's gradient has to add up.
        self.tiles = window.size == window.stride and not window.padded
        self.tiles &= covered == maps.shape[::2]
        if self.tiles:
            by_tap = np.empty((window.size, window.size, *self.sums.shape), maps.dtype)
            self.copied = np.moveaxis(by_tap, 2, 0)  # so that each tap is one contiguous array
            self.cells = _by_place(self.copied)
        else:
            padded, self.copied = window.frame(maps, self.border)
            self.cells = window.cells(padded)

    def forward_calls(self) -> Iterator[Call]:
        (maps,) = self.inputs
        yield copying(_by_tap(self.window.cells(maps)) if self.tiles else maps, self.copied)
        yield row_by_row(self.combine, self.cells, self.sums)

    def backward_calls(self, gradients: Gradients) -> Iterator[Call]:
        (at_inputs,), _, at_sums = gradients
        if at_inputs is None:
            return
        window = self.window
        if self.tiles:
            at_copied = np.empty_like(self.copied)
            yield row_by_row(self._hand_out, self.cells, self.sums, at_sums, _by_place(at_copied))
            yield copying(at_copied, _by_tap(window.cells(at_inputs)))
            return
        at_padded, at_inside = window.frame(at_inputs)
        arrays = (self.cells, self.sums, at_sums, window.cells(at_padded))
        yield partial(at_padded.fill, 0)
        # Neighbouring rows of windows overlap, but channels never do.
        yield row_by_row(self._add_up, *(each.swapaxes(0, 1) for each in arrays))
        yield copying(at_inside, at_inputs)

    def combine(self, cells: Array, sums: Array) -> None:
        """Write the sums from the cells."""
        raise NotImplementedError

    def shares(
        self, cells: Array, sums: Array, at_sums: Array, outs: list[Array]
    ) -> Iterator[Array]:
        """Write each tap's share of the gradient in turn. The last of `outs` is free until then."""
        raise NotImplementedError

    def _hand_out(self, cells: Array, sums: Array, at_sums: Array, at_cells: Array) -> None:
        list(self.shares(cells, sums, at_sums, taps(at_cells)))

    def _add_up(self, cells: Array, sums: Array, at_sums: Array, at_cells: Array) -> None:
        at_taps = taps(at_cells)
        outs = [np.empty_like(at_sums)] * (len(at_taps) - 1) + [np.empty_like(at_sums)]
        for at_tap, share in zip(at_taps, self.shares(cells, sums, at_sums, outs), strict=True):
            at_tap += share


class MaxPool(Pool):
    border = -np.inf

    def combine(self, cells: Array, sums: Array) -> None:
        seen = taps(cells)
        np.maximum(seen[0], seen[-1], out=sums)
        for tap in seen[1:-1]:
            np.maximum(sums, tap, out=sums)

    def shares(
        self, cells: Array, sums: Array, at_sums: Array, outs: list[Array]
    ) -> Iterator[Array]:
        # The winner takes all. Of tied winners, the first in reading order does.
        unclaimed = outs[-1]
        unclaimed[...] = at_sums
        for tap, share in zip(taps(cells), outs[:-1], strict=False):
            share[...] = tap == sums
            share *= unclaimed
            unclaimed -= share
            yield share
        yield unclaimed


class AveragePool(Pool):
    """Padding counts as zeros."""

    def combine(self, cells: Array, sums: Array) -> None:
        first, *others = taps(cells)
        sums[...] = first
        for tap in others:
            sums += tap
        sums /= self.window.size**2

    def shares(
        self, cells: Array, sums: Array, at_sums: Array, outs: list[Array]
    ) -> Iterator[Array]:
        return (np.divide(at_sums, len(outs), share) for share in outs)


class AverageMaps(Operation):
    """The mean of each whole map."""

    def forward(self) -> None:
        self.inputs[0].mean(axis=(0, 2), keepdims=True, out=self.sums)

    def backward(self, gradients: Gradients) -> None:
        (at_inputs,), _, at_sums = gradients
        if at_inputs is not None:
            height, _, width, _ = at_inputs.shape
            at_inputs[...] = at_sums / (height * width)


def _by_tap(cells: Array) -> Array:
    """(H, C, W, N, k, k) viewed as (H, k, k, C, W, N)."""
    return cells.transpose(0, 4, 5, 1, 2, 3)


def _by_place(cells: Array) -> Array:
    return cells.transpose(0, 3, 4, 5, 1, 2)
