"""Convolution (strictly, cross-correlation: filters are not flipped) as matrix products.

Each row of the input is copied once for every column of the filter, shifted by that column.
After this unfolding, the k rows under a filter are one contiguous matrix, and a row of the
output is filters × that matrix. Groups are one more axis, G, of every product.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from playground.nn.arrays import Array
from playground.nn.calls import Call, copying, product, row_by_row
from playground.nn.operation import Gradients, Operation, Ports
from playground.nn.windows import Window

NARROW = 100  # with fewer columns × examples, a product for each row is too small to be efficient
FEW_FILTERS = 8  # with fewer, a product is too thin to be efficient, so it makes two rows at once


class Convolve(Operation):
    """Filters are (filters, C / G, k, k), stored in the order (filters, k, C / G, k)."""

    def __init__(self, ports: Ports, window: Window, groups: int) -> None:
        super().__init__(ports)
        self.window, self.groups = window, groups
        self.padded, self.inside = window.frame(ports.inputs[0])
        self.shifted = self._shifted(self.padded)
        height, filters, width, batch = self.sums.shape
        self.narrow = width * batch < NARROW
        paired = filters < FEW_FILTERS and groups == 1 and not (self.narrow or height % 2)
        self.band = 2 if paired else 1  # how many rows of the output each product makes
        depth = window.size + (self.band - 1) * window.stride
        self.unfolded = self.shifted if self.narrow else _stored_by_group(self.shifted)
        self.patches = _stack_rows(self.unfolded, depth)[:: self.band * window.stride]
        self.filters = self._as_matrices(self.weights[0])

    def forward_calls(self) -> Iterator[Call]:
        yield copying(self.inputs[0], self.inside)
        if not self.narrow:
            yield copying(self.shifted, self.unfolded)
        matrices = self.filters
        if self.band > 1:
            matrices, copies = self._banded()
            yield from (partial(np.copyto, copy, self.filters) for copy in copies)
        yield self._multiply_rows(matrices, self.patches, self._as_rows(self.sums))
        if len(self.weights) > 1:
            # Adding a whole row of biases is twice as quick as adding one to each map.
            biases = np.empty_like(self.sums[0])
            yield partial(np.copyto, biases, self.weights[1][:, None, None])
            yield row_by_row(np.add, self.sums, np.broadcast_to(biases, self.sums.shape), self.sums)

    def backward_calls(self, gradients: Gradients) -> Iterator[Call]:
        (at_inputs,), at_weights, at_sums = gradients
        if at_weights is not None:
            yield from self._back_to_filters(
                self._as_rows(at_sums), self._as_matrices(at_weights[0])
            )
            if len(at_weights) > 1:
                yield partial(np.einsum, "hcwn->c", at_sums, out=at_weights[1])
        if at_inputs is not None:
            at_unfolded = _stored_by_group(self.shifted)
            yield from self._back_to_unfolded(self._by_group(at_sums), at_unfolded)
            at_padded, at_inside = self.window.frame(at_inputs)
            yield from self._fold(at_unfolded, at_padded)
            yield copying(at_inside, at_inputs)

    def _back_to_filters(self, at_rows: Array, at_filters: Array) -> Iterator[Call]:
        """A weight's gradient is the sum, over all places, of what it saw × the gradient there."""
        if self.narrow:
            yield lambda: product(
                at_rows.transpose(1, 2, 0, 3).reshape(*at_filters.shape[:2], -1),
                _side_by_side(self.patches).mT,
                at_filters,
            )()
            return
        total, at_copies = self._banded() if self.band > 1 else (at_filters, [])
        from_each_row = np.empty((len(at_rows), *total.mT.shape), total.dtype)
        yield product(_as_stack(self.patches), at_rows.mT, from_each_row)
        yield lambda: np.copyto(total, from_each_row.sum(axis=0).mT)
        if at_copies:
            yield partial(np.add, *at_copies, at_filters)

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
            heard = _stack_rows(spread[margin + 1 - depth :], depth)[: len(rows)]
            yield partial(np.copyto, in_order, met)
            yield self._multiply_rows(in_order.reshape(groups, -1, channels * size).mT, heard, rows)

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

    def _multiply_rows(self, matrices: Array, patches: Array, out: Array) -> Call:
        """(G, A, K) matrices × each row of patches, into (H, G, A, W × N)."""
        if not self.narrow:
            return product(matrices, _as_stack(patches), out)
        height, _, filters, columns = out.shape
        if filters > height * columns:  # the cores had better share the filters than the rows
            return partial(_multiply_side_by_side, matrices, patches, out)
        return row_by_row(partial(_multiply_side_by_side, matrices), patches, out)

    def _banded(self) -> tuple[Array, list[Array]]:
        """A matrix that makes two rows, and the two places in it where the filters belong."""
        _, filters, cells = self.filters.shape
        shift = cells // self.window.size * self.window.stride
        matrix = np.zeros((1, 2 * filters, shift + cells), self.filters.dtype)
        return matrix, [matrix[:, :filters, :cells], matrix[:, filters:, shift:]]

    def _shifted(self, padded: Array) -> Array:
        """What the unfolding holds, as a view of the padded maps: (H, G, C / G, k, W, N)."""
        return np.moveaxis(self.window.slide(self._by_group(padded), axis=3), -1, 3)

    def _by_group(self, maps: Array) -> Array:
        """(H, C, W, N) viewed as (H, G, C / G, W, N)."""
        height, _, width, batch = maps.shape
        return maps.reshape((height, self.groups, -1, width, batch), copy=False)

    def _as_rows(self, maps: Array) -> Array:
        """(H, C, W, N) viewed as (H / band, G, band × C / G, W × N)."""
        height, _, width, batch = maps.shape
        return maps.reshape((height // self.band, self.groups, -1, width * batch), copy=False)

    def _as_matrices(self, filters: Array) -> Array:
        """Filters viewed as (G, filters / G, k × C / G × k)."""
        shape = (self.groups, len(filters) // self.groups, -1)
        return filters.swapaxes(1, 2).reshape(shape, copy=False)


def _stored_by_group(like: Array, rows: int | None = None) -> Array:
    """Zeros of the shape (H, G, ...), in which the rows of a group follow each other."""
    height, groups, *rest = like.shape
    return np.zeros((groups, rows or height, *rest), like.dtype).swapaxes(0, 1)


def _stack_rows(rows: Array, depth: int) -> Array:
    """View (H, G, ..., W, N) as patches: (H - depth + 1, G, depth, ..., W, N)."""
    return np.moveaxis(sliding_window_view(rows, depth, axis=0), -1, 2)


def _as_stack(patches: Array) -> Array:
    """Patches viewed as a matrix for each row: (H, G, K, W × N)."""
    height, groups, *_, width, batch = patches.shape
    return patches.reshape((height, groups, -1, width * batch), copy=False)


def _side_by_side(patches: Array) -> Array:
    """Patches copied to one matrix for all rows: (G, K, H × W × N)."""
    height, groups, *_, width, batch = patches.shape
    rows_last = np.moveaxis(patches, 0, -3)
    matrix = np.empty(rows_last.shape, patches.dtype)
    copying(rows_last, matrix)()
    return matrix.reshape(groups, -1, height * width * batch)


def _multiply_side_by_side(matrices: Array, patches: Array, out: Array) -> None:
    height, groups, filters, columns = out.shape
    result = np.empty((groups, filters, height * columns), out.dtype)
    product(matrices, _side_by_side(patches), result)()
    out[...] = result.reshape(groups, filters, height, columns).transpose(2, 0, 1, 3)
