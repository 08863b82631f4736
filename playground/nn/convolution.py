"""Convolution (strictly, cross-correlation: filters are not flipped) as matrix products.

Each row of the input is copied once for every column of the filter, shifted by that column.
After this unfolding, the k rows under a filter are one contiguous matrix, and a row of the
output is filters × that matrix. Groups are a leading axis, G, of every product.
"""

from functools import cached_property

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from playground.nn.arrays import Array
from playground.nn.operation import Gradients, Operation, Ports
from playground.nn.windows import Window

NARROW = 100  # with fewer columns × examples, a product for each row is too small to be efficient


class Convolve(Operation):
    """Filters are (filters, C / G, k, k), stored in the order (filters, k, C / G, k)."""

    def __init__(self, ports: Ports, window: Window, groups: int) -> None:
        super().__init__(ports)
        self.window, self.groups = window, groups
        self.padded, self.inside = window.frame(ports.inputs[0])
        height, channels, _, batch = self.padded.shape
        width = self.sums.shape[2]
        self.columns = [window.tap(column, width) for column in range(window.size)]
        self.unfolded = np.empty(
            (groups, height, channels // groups, window.size, width, batch), self.sums.dtype
        )
        # (G, output rows, k × C / G × k, output columns × N)
        self.patches = _stack_rows(self.unfolded, window.size)[:, :: window.stride]
        self.filters = self._as_matrices(self.weights[0])

    def forward(self) -> None:
        self.inside[...] = self.inputs[0]
        grouped = self._by_group(self.padded)
        for column, tap in enumerate(self.columns):
            self.unfolded[:, :, :, column] = grouped[:, :, :, tap]
        _multiply_rows(self.filters, self.patches, self._as_rows(self.sums))
        if len(self.weights) > 1:
            self.sums += self.weights[1][:, None, None]

    def backward(self, gradients: Gradients) -> None:
        (at_inputs,), at_weights, at_sums = gradients
        if at_weights is not None:
            at_rows, at_filters = self._as_rows(at_sums), self._as_matrices(at_weights[0])
            if at_rows.shape[-1] < NARROW:
                np.matmul(_side_by_side(at_rows), _side_by_side(self.patches).mT, out=at_filters)
            else:
                (at_rows @ self.patches.mT).sum(axis=1, out=at_filters)
            if len(at_weights) > 1:
                np.einsum("hcwn->c", at_sums, out=at_weights[1])
        if at_inputs is not None:
            self._fold(self._gradient_at_unfolded(at_sums), at_inputs)

    def _gradient_at_unfolded(self, at_sums: Array) -> Array:
        """An input row hears from the output rows whose filters covered it, in reverse order.

        So this is a convolution too, down the rows only. With a stride s, input rows p, p + s,
        p + 2s... only ever met filter rows p, p + s..., and each such phase p is one product.
        """
        size, stride = self.window.size, self.window.stride
        spread, at_unfolded, _, _ = self._backward_arrays
        groups, height, channels, _, width, batch = at_unfolded.shape
        margin = (size - 1) // stride
        spread[:, margin : margin + len(at_sums)] = self._by_group(at_sums)
        filters = self.filters.reshape(groups, -1, size, channels * size)
        at_rows = at_unfolded.reshape(groups, height, channels * size, width * batch)
        for phase in range(min(stride, size)):
            met = filters[:, :, phase::stride][:, :, ::-1]
            depth, rows = met.shape[2], at_rows[:, phase::stride]
            matrices = met.transpose(0, 3, 2, 1).reshape(groups, channels * size, -1)
            heard = _stack_rows(spread[:, margin + 1 - depth :], depth)[:, : rows.shape[1]]
            _multiply_rows(np.ascontiguousarray(matrices), heard, rows)
        return at_unfolded

    def _fold(self, at_unfolded: Array, at_inputs: Array) -> None:
        """Undo the unfolding: each input cell collects the gradients of all its copies."""
        _, _, at_padded, at_inside = self._backward_arrays
        at_padded.fill(0)
        grouped = self._by_group(at_padded)
        for column, tap in enumerate(self.columns):
            grouped[:, :, :, tap] += at_unfolded[:, :, :, column]
        at_inputs[...] = at_inside

    @cached_property
    def _backward_arrays(self) -> tuple[Array, Array, Array, Array]:
        size, stride = self.window.size, self.window.stride
        groups, _, filters, width, batch = self._by_group(self.sums).shape
        rows = (size - 1) // stride + -(-len(self.padded) // stride)
        spread = np.zeros((groups, rows, filters, width, batch), self.sums.dtype)
        return spread, np.zeros_like(self.unfolded), *self.window.frame(self.inputs[0])

    def _by_group(self, maps: Array) -> Array:
        """(H, C, W, N) viewed as (G, H, C / G, W, N)."""
        height, _, width, batch = maps.shape
        return maps.reshape(height, self.groups, -1, width, batch).swapaxes(0, 1)

    def _as_rows(self, maps: Array) -> Array:
        """(H, C, W, N) viewed as (G, H, C / G, W × N)."""
        grouped = self._by_group(maps)
        return grouped.reshape((*grouped.shape[:3], -1), copy=False)

    def _as_matrices(self, filters: Array) -> Array:
        """Filters viewed as (G, filters / G, k × C / G × k)."""
        shape = (self.groups, len(filters) // self.groups, -1)
        return filters.swapaxes(1, 2).reshape(shape, copy=False)


def _multiply_rows(matrices: Array, rows: Array, out: Array) -> None:
    """(G, A, K) matrices × each of the (G, H, K, M) rows, into (G, H, A, M)."""
    groups, height, _, columns = out.shape
    if columns < NARROW:
        together = matrices @ _side_by_side(rows)
        out[...] = together.reshape(groups, together.shape[1], height, columns).swapaxes(1, 2)
    else:
        np.matmul(matrices[:, None], rows, out=out)


def _side_by_side(rows: Array) -> Array:
    """(G, H, K, M) copied to (G, K, H × M)."""
    groups, height, depth, columns = rows.shape
    return rows.swapaxes(1, 2).reshape(groups, depth, height * columns)


def _stack_rows(rows: Array, depth: int) -> Array:
    """View (G, H, ..., W, N) as (G, H - depth + 1, depth × ..., W × N), without copying."""
    groups, height, *_, width, batch = rows.shape
    lines = rows.reshape((groups, -1, width * batch), copy=False)
    per_row = lines.shape[1] // height
    return sliding_window_view(lines, depth * per_row, axis=1)[:, ::per_row].mT
