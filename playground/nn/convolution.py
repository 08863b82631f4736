"""Convolution (strictly, cross-correlation: filters are not flipped) as matrix products.

Each row of the input is copied once for every column of the filter, shifted by that column.
After this unfolding, the k rows under a filter are one contiguous matrix, and a row of the
output is filters × that matrix. Groups are one more axis, G, of every product.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np

from playground.nn.arrays import Array
from playground.nn.calls import Call, copying, row_by_row
from playground.nn.operation import Gradients, Operation, Ports
from playground.nn.patches import CopiedPatches, patches_for
from playground.nn.windows import Window


class Convolve(Operation):
    """Filters are (filters, C / G, k, k), stored in the order (filters, k, C / G, k)."""

    def __init__(self, ports: Ports, window: Window, groups: int) -> None:
        super().__init__(ports)
        self.window, self.groups = window, groups
        self.padded, self.inside = window.frame(ports.inputs[0])
        self.shifted = self._shifted(self.padded)
        self.rows = self._as_rows(self.sums)
        way = patches_for(self.rows)
        # Patches that are copied anyway can come straight from the padded maps.
        self.unfolded = self.shifted if way is CopiedPatches else _stored_by_group(self.shifted)
        self.patches = way(self.unfolded, window.size, window.stride, len(self.rows))
        self.filters = self._as_matrices(self.weights[0])

    def forward_calls(self) -> Iterator[Call]:
        yield copying(self.inputs[0], self.inside)
        if self.unfolded is not self.shifted:
            yield copying(self.shifted, self.unfolded)
        yield from self.patches.multiply(self.filters, self.rows)
        if len(self.weights) > 1:
            # Adding a whole row of biases is twice as quick as adding one to each map.
            biases = np.empty_like(self.sums[0])
            yield partial(np.copyto, biases, self.weights[1][:, None, None])
            yield row_by_row(np.add, self.sums, np.broadcast_to(biases, self.sums.shape), self.sums)

    def backward_calls(self, gradients: Gradients) -> Iterator[Call]:
        (at_inputs,), at_weights, at_sums = gradients
        if at_weights is not None:
            at_filters = self._as_matrices(at_weights[0])
            yield from self.patches.gradient(self._as_rows(at_sums), at_filters)
            if len(at_weights) > 1:
                yield partial(np.einsum, "hcwn->c", at_sums, out=at_weights[1])
        if at_inputs is not None:
            at_unfolded = _stored_by_group(self.shifted)
            yield from self._back_to_unfolded(self._by_group(at_sums), at_unfolded)
            at_padded, at_inside = self.window.frame(at_inputs)
            yield from self._fold(at_unfolded, at_padded)
            yield copying(at_inside, at_inputs)

    def _back_to_unfolded(self, at_sums: Array, at_unfolded: Array) -> Iterator[Call]:
        """An input row hears from the output rows whose filters covered it, in reverse order.

        So this is a convolution too, down the rows only. With a stride s, input rows p, p + s,
        p + 2s... only ever met filter rows p, p + s..., and each such phase p is one product.
        """
        size, stride = self.window.size, self.window.stride
        height, groups, channels, _, width, batch = at_unfolded.shape
        margin = (size - 1) // stride
        spread = _stored_by_group(at_sums, rows=margin + -(-height // stride))
        yield copying(at_sums, spread[margin : margin + len(at_sums)])
        filters = self.filters.reshape(groups, -1, size, channels * size)
        at_rows = at_unfolded.reshape((height, groups, -1, width * batch), copy=False)
        for phase in range(min(stride, size)):
            met = filters[:, :, phase::stride][:, :, ::-1].swapaxes(1, 2)  # (G, depth, F, C × k)
            depth, rows, in_order = met.shape[1], at_rows[phase::stride], met.copy()
            heard = patches_for(rows)(spread[margin + 1 - depth :], depth, 1, len(rows))
            yield partial(np.copyto, in_order, met)
            yield from heard.multiply(in_order.reshape(groups, -1, channels * size).mT, rows)

    def _fold(self, at_unfolded: Array, at_padded: Array) -> Iterator[Call]:
        """Undo the unfolding: each input cell collects the gradients of all its copies."""
        size, stride, width = self.window.size, self.window.stride, self.sums.shape[2]
        at_shifted = self._shifted(at_padded)
        # The first columns of the filter meet different cells, and only miss those at the right.
        yield copying(at_unfolded[:, :, :, :stride], at_shifted[:, :, :, :stride])
        yield partial(at_padded[:, :, width * stride :].fill, 0)
        for column in range(stride, size):
            total = at_shifted[:, :, :, column]
            yield row_by_row(np.add, total, at_unfolded[:, :, :, column], total)

    def _shifted(self, padded: Array) -> Array:
        """What the unfolding holds, as a view of the padded maps: (H, G, C / G, k, W, N)."""
        return np.moveaxis(self.window.slide(self._by_group(padded), axis=3), -1, 3)

    def _by_group(self, maps: Array) -> Array:
        """(H, C, W, N) viewed as (H, G, C / G, W, N)."""
        height, _, width, batch = maps.shape
        return maps.reshape((height, self.groups, -1, width, batch), copy=False)

    def _as_rows(self, maps: Array) -> Array:
        """(H, C, W, N) viewed as (H, G, C / G, W × N)."""
        height, _, width, batch = maps.shape
        return maps.reshape((height, self.groups, -1, width * batch), copy=False)

    def _as_matrices(self, filters: Array) -> Array:
        """Filters viewed as (G, filters / G, k × C / G × k)."""
        shape = (self.groups, len(filters) // self.groups, -1)
        return filters.swapaxes(1, 2).reshape(shape, copy=False)


def _stored_by_group(like: Array, rows: int | None = None) -> Array:
    """Zeros of the shape (H, G, ...), in which the rows of a group follow each other."""
    height, groups, *rest = like.shape
    return np.zeros((groups, rows or height, *rest), like.dtype).swapaxes(0, 1)
