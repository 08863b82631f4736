"""Convolution and pooling as they are defined. A replay has quicker kernels for the same."""

from typing import Any, NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from playground.arrays import Array, Shape
from playground.tensor.choosing import max
from playground.tensor.functions import function, mean
from playground.tensor.primitives import primitive
from playground.tensor.rearranging import pad, view
from playground.tensor.tensor import Primitive, Tensor


class Window(NamedTuple):
    """How a window slides along one side of a map."""

    size: int
    stride: int
    padding: int
    overhang: int = 0  # more padding, at the far end only
    dilation: int = 1  # how far apart the cells are that it sees

    @property
    def reach(self) -> int:
        return (self.size - 1) * self.dilation + 1

    @property
    def border(self) -> tuple[int, int]:
        return self.padding, self.padding + self.overhang

    def places(self, side: int) -> int:
        """How many times it fits along a side: the side of the output."""
        return (side + sum(self.border) - self.reach) // self.stride + 1

    def slide(self, padded: Array, axis: int) -> Array:
        """A view in which `axis` runs over the window's places, and a new last one inside it."""
        views = sliding_window_view(padded, self.reach, axis, writeable=padded.flags.writeable)
        before: tuple[Any, ...] = (slice(None),) * axis
        return views[*before, :: self.stride, ..., :: self.dilation]


Windows = tuple[Window, Window]  # down the rows, and along the columns


def _unfolded(padded: Array, windows: Windows) -> Array:
    return windows[1].slide(windows[0].slide(padded, 2), 3)


def _folded(patches: Array, windows: Windows, shape: Shape) -> Array:
    """Each cell of the maps collects from all the patches that it lies in."""
    padded = np.zeros_like(patches[..., 0, 0], shape=shape)
    cells = _unfolded(padded, windows)
    for tap in np.ndindex(patches.shape[-2:]):
        cells[..., *tap] += patches[..., *tap]
    return padded


unfold = view(
    "unfold", _unfolded, lambda g, y, x, windows: (fold(g, windows=windows, shape=x.shape),)
)
fold: Primitive = primitive(
    "fold", _folded, lambda g, y, x, windows, shape: (unfold(g, windows=windows),),
    shape=lambda patches, windows, shape: shape,
)  # fmt: skip


def patches_of(maps: Tensor, windows: Windows, fill: float = 0) -> Tensor:
    """What the window sees in each of its places: (N, C, rows, columns, k, k)."""
    return unfold(pad(maps, [window.border for window in windows], fill), windows=windows)


@function(onnx="Conv")
def convolve(maps: Tensor, filters: Tensor, *, windows: Windows, groups: int = 1) -> Tensor:
    """Weigh each patch of (N, C, H, W) maps by each of (F, C / groups, k, k) filters.

    Strictly this is cross-correlation, since the filters are not flipped.
    """
    patches = patches_of(maps, windows)
    batch, _, rows, columns, *_ = patches.shape
    side_by_side = patches.transpose(0, 1, 4, 5, 2, 3).reshape(batch, groups, -1, rows * columns)
    sums = filters.reshape(groups, filters.shape[0] // groups, -1) @ side_by_side
    return sums.reshape(batch, -1, rows, columns)


@function(onnx="MaxPool")
def max_pool(maps: Tensor, *, windows: Windows) -> Tensor:
    patches = patches_of(maps, windows, fill=-np.inf)
    return max(patches.reshape(*patches.shape[:4], -1))


@function(onnx="AveragePool")
def average_pool(maps: Tensor, *, windows: Windows) -> Tensor:
    """Padding counts as zeros."""
    return mean(patches_of(maps, windows), (-2, -1))
