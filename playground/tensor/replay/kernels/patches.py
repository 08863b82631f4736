"""Multiplies a matrix with each patch of some rows. There are three ways, for three shapes.

The rows are (H, G, ..., W, N), and a patch is `depth` consecutive rows of one group, G. Taken
as a (K, W × N) matrix and multiplied with (G, A, K) matrices, it gives a row of (H, G, A, W × N).
"""

from collections.abc import Iterator
from functools import partial

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from playground.arrays import Array
from playground.tensor.replay.calls import Call, copying, product, row_by_row

NARROW = 100  # with fewer columns × examples, a product for each row is too small to be efficient
THIN = 8  # so is one with fewer results in each column


class Patches:
    """One product for each row of the result. No patch is ever copied."""

    def __init__(self, rows: Array, depth: int, stride: int, count: int) -> None:
        windows = sliding_window_view(rows, depth, axis=0)[::stride][:count]
        self.patches = np.moveaxis(windows, -1, 2)  # (count, G, depth, ..., W, N)

    def multiply(self, matrices: Array, out: Array) -> Iterator[Call]:
        yield product(matrices, self._as_matrices(), out)

    def gradient(self, at_out: Array, at_matrices: Array) -> Iterator[Call]:
        """A weight's gradient is the sum, over all places, of what it saw × the gradient there."""
        from_each_row = np.empty((len(at_out), *at_matrices.mT.shape), at_out.dtype)
        yield product(self._as_matrices(), at_out.mT, from_each_row)
        yield lambda: np.copyto(at_matrices, from_each_row.sum(axis=0).mT)

    def _as_matrices(self) -> Array:
        count, groups, *_, width, batch = self.patches.shape
        return self.patches.reshape((count, groups, -1, width * batch), copy=False)


class PairedPatches(Patches):
    """Each product makes two rows, with a matrix that holds the weights twice, one shifted."""

    def __init__(self, rows: Array, depth: int, stride: int, count: int) -> None:
        super().__init__(rows, depth + stride, 2 * stride, count // 2)
        self._shift = stride * rows[0, 0, ..., 0, 0].size

    def multiply(self, matrices: Array, out: Array) -> Iterator[Call]:
        doubled, *copies = self._doubled(matrices)
        yield from (partial(np.copyto, copy, matrices) for copy in copies)
        yield from super().multiply(doubled, _in_pairs(out))

    def gradient(self, at_out: Array, at_matrices: Array) -> Iterator[Call]:
        at_doubled, at_upper, at_lower = self._doubled(at_matrices)
        yield from super().gradient(_in_pairs(at_out), at_doubled)
        yield partial(np.add, at_upper, at_lower, at_matrices)

    def _doubled(self, matrices: Array) -> tuple[Array, Array, Array]:
        """Zeros, and the two places in them where the weights belong."""
        _, results, cells = matrices.shape
        doubled = np.zeros((1, 2 * results, self._shift + cells), matrices.dtype)
        return doubled, doubled[:, :results, :cells], doubled[:, results:, self._shift :]


class CopiedPatches(Patches):
    """All patches are copied side by side into one matrix, which is known as im2col."""

    def multiply(self, matrices: Array, out: Array) -> Iterator[Call]:
        count, _, results, columns = out.shape
        # Where the matrices are the larger part, two cores had better share those than the rows.
        prepare = partial if results > count * columns else row_by_row
        yield prepare(partial(_multiply_side_by_side, matrices), self.patches, out)

    def gradient(self, at_out: Array, at_matrices: Array) -> Iterator[Call]:
        def multiply() -> None:
            in_one_row = at_out.transpose(1, 2, 0, 3).reshape(*at_matrices.shape[:2], -1)
            product(in_one_row, _side_by_side(self.patches).mT, at_matrices)()

        yield multiply


def patches_for(out: Array) -> type[Patches]:
    """The quickest way to fill an array of (H, G, A, W × N)."""
    count, groups, results, columns = out.shape
    if columns < NARROW:
        return CopiedPatches
    can_pair = groups == 1 and count % 2 == 0 and out.flags.c_contiguous
    return PairedPatches if results < THIN and can_pair else Patches


def _in_pairs(rows: Array) -> Array:
    return rows.reshape((len(rows) // 2, 1, -1, rows.shape[-1]), copy=False)


def _side_by_side(patches: Array) -> Array:
    """A new matrix, (G, K, H × W × N). It is not kept, because it is the largest of all arrays."""
    count, groups, *_, width, batch = patches.shape
    rows_last = np.moveaxis(patches, 0, -3)
    matrix = np.empty(rows_last.shape, patches.dtype)
    copying(rows_last, matrix)()
    return matrix.reshape(groups, -1, count * width * batch)


def _multiply_side_by_side(matrices: Array, patches: Array, out: Array) -> None:
    count, groups, results, columns = out.shape
    in_one_row = np.empty((groups, results, count * columns), out.dtype)
    product(matrices, _side_by_side(patches), in_one_row)()
    out[...] = in_one_row.reshape(groups, results, count, columns).transpose(2, 0, 1, 3)
