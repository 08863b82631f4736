"""Convolution as matrix products, on maps that are viewed as they lie: (H, C, W, N).

Each row of the input is copied once for every column of the filter, shifted by that column.
After this unfolding, the k rows under a filter are one contiguous matrix, and a row of the
output is filters × that matrix. Groups are one more axis, G, of every product.
"""

from collections.abc import Generator, Iterator
from functools import partial
from typing import Any

import numpy as np

from playground.arrays import Array, Shape
from playground.tensor.replay.calls import Call, copying, row_by_row
from playground.tensor.replay.kernels.job import MAPS, Job, kernel, tuned_primitive
from playground.tensor.replay.kernels.maps import framed, slid_shape
from playground.tensor.replay.kernels.patches import CopiedPatches, Patches, patches_for
from playground.tensor.tensor import Tensor
from playground.tensor.windows import Window, Windows

FILTERS = (0, 2, 1, 3)  # filters are best stored as (filters, k, C / G, k)


def _derivative(g: Tensor, y: Tensor, maps: Tensor, filters: Tensor, **how: Any) -> list[Tensor]:
    return [
        back_to_maps(g, filters, shape=maps.shape, **how),
        back_to_filters(g, maps, shape=filters.shape, **how),
    ]


def _result_shape(maps: Shape, filters: Shape, windows: Windows, groups: int) -> Shape:
    return slid_shape((maps[0], filters[0], *maps[2:]), windows)


convolution = tuned_primitive("convolution", _result_shape, _derivative)
back_to_maps = tuned_primitive("back_to_maps", lambda *_, shape, **how: shape)
back_to_filters = tuned_primitive("back_to_filters", lambda *_, shape, **how: shape)


@kernel(convolution)
def _forward(
    job: Job, maps: Array, filters: Array, windows: Windows, groups: int
) -> Iterator[Call]:
    filters = yield from _stored(filters, FILTERS)
    rows = _as_rows(job.out.transpose(MAPS), groups)
    patches = yield from _patches(job, job.step.operands[0], maps, rows, windows)
    yield from patches.multiply(_as_matrices(filters, groups), rows)


@kernel(back_to_filters)
def _back_to_filters(
    job: Job, at_sums: Array, maps: Array, shape: Shape, windows: Windows, groups: int
) -> Iterator[Call]:
    at_rows = _as_rows((yield from _stored(at_sums, MAPS)), groups)
    patches = yield from _patches(job, job.step.operands[1], maps, at_rows, windows)
    out = job.out.transpose(FILTERS)
    at_filters = out if out.flags.c_contiguous else np.empty(out.shape, out.dtype)
    yield from patches.gradient(at_rows, _as_matrices(at_filters, groups))
    if at_filters is not out:
        yield copying(at_filters, out)


@kernel(back_to_maps)
def _back_to_maps(
    job: Job, at_sums: Array, filters: Array, shape: Shape, windows: Windows, groups: int
) -> Iterator[Call]:
    filters = yield from _stored(filters, FILTERS)
    at_maps, at_sums = job.out.transpose(MAPS), _by_group(at_sums.transpose(MAPS), groups)
    at_padded, at_inside = framed(at_maps, windows)
    at_shifted = _shifted(at_padded, windows[1], groups)
    at_unfolded = _stored_by_group(at_shifted)
    yield from _back_to_unfolded(at_sums, filters, at_unfolded, windows[0])
    # Undo the unfolding: each input cell collects the gradients of all its copies. The first
    # columns of the filter meet different cells, and only miss those at the right.
    size, stride, width = windows[1].size, windows[1].stride, at_sums.shape[3]
    yield copying(at_unfolded[:, :, :, :stride], at_shifted[:, :, :, :stride])
    yield partial(at_padded[:, :, width * stride :].fill, 0)
    for column in range(stride, size):
        total = at_shifted[:, :, :, column]
        yield row_by_row(np.add, total, at_unfolded[:, :, :, column], total)
    yield copying(at_inside, at_maps)


def _patches(
    job: Job, source: Tensor, maps: Array, rows: Array, windows: Windows
) -> Generator[Call, None, Patches]:
    """Unfold the maps, unless that was done on the way forward."""
    key = (source, windows, rows.shape)
    if key not in job.shared:
        padded, inside = framed(maps.transpose(MAPS), windows)
        yield copying(maps.transpose(MAPS), inside)
        unfolded, way = _shifted(padded, windows[1], rows.shape[1]), patches_for(rows)
        if way is not CopiedPatches:  # which can come straight from the padded maps
            shifted, unfolded = unfolded, _stored_by_group(unfolded)
            yield copying(shifted, unfolded)
        job.shared[key] = way(unfolded, windows[0].size, windows[0].stride, len(rows))
    patches: Patches = job.shared[key]
    return patches


def _back_to_unfolded(
    at_sums: Array, filters: Array, at_unfolded: Array, window: Window
) -> Iterator[Call]:
    """An input row gets from the output rows whose filters covered it, in reverse order.

    So this is a convolution too, down the rows only. With a stride s, input rows p, p + s,
    p + 2s... only ever met filter rows p, p + s..., and each such phase p is one product.
    """
    size, stride = window.size, window.stride
    height, groups, channels, taps, width, batch = at_unfolded.shape
    margin = (size - 1) // stride
    spread = _stored_by_group(at_sums, rows=margin + -(-height // stride))
    yield copying(at_sums, spread[margin : margin + len(at_sums)])
    filters = filters.reshape((groups, -1, size, channels * taps), copy=False)
    at_rows = at_unfolded.reshape((height, groups, -1, width * batch), copy=False)
    for phase in range(min(stride, size)):
        met = filters[:, :, phase::stride][:, :, ::-1].swapaxes(1, 2)  # (G, depth, F, C × k)
        depth, rows, in_order = met.shape[1], at_rows[phase::stride], met.copy()
        patches = patches_for(rows)(spread[margin + 1 - depth :], depth, 1, len(rows))
        yield partial(np.copyto, in_order, met)
        yield from patches.multiply(in_order.reshape(groups, -1, channels * taps).mT, rows)


def _stored(array: Array, order: tuple[int, ...]) -> Generator[Call, None, Array]:
    """Its axes in this order, and contiguous: a view if it lies so, or else a copy."""
    turned = array.transpose(order)
    if turned.flags.c_contiguous:
        return turned
    copy = np.empty(turned.shape, turned.dtype)
    yield copying(turned, copy)
    return copy


def _shifted(padded: Array, columns: Window, groups: int) -> Array:
    """What the unfolding holds, as a view of the padded maps: (H, G, C / G, k, W, N)."""
    return np.moveaxis(columns.slide(_by_group(padded, groups), axis=3), -1, 3)


def _by_group(maps: Array, groups: int) -> Array:
    """(H, C, W, N) viewed as (H, G, C / G, W, N)."""
    return maps.reshape((len(maps), groups, -1, *maps.shape[2:]), copy=False)


def _as_rows(maps: Array, groups: int) -> Array:
    """(H, C, W, N) viewed as (H, G, C / G, W × N)."""
    height, _, width, batch = maps.shape
    return maps.reshape((height, groups, -1, width * batch), copy=False)


def _as_matrices(filters: Array, groups: int) -> Array:
    """Stored filters viewed as (G, filters / G, k × C / G × k)."""
    return filters.reshape((groups, len(filters) // groups, -1), copy=False)


def _stored_by_group(like: Array, rows: int | None = None) -> Array:
    """Zeros of the shape (H, G, ...), in which the rows of a group follow each other."""
    height, groups, *rest = like.shape
    return np.zeros((groups, rows or height, *rest), like.dtype).swapaxes(0, 1)
