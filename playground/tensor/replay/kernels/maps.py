"""Borders and windows on maps that are viewed as they lie in memory: (H, C, W, N)."""

import numpy as np

from playground.arrays import Array, Shape
from playground.tensor.windows import Windows


def slid_shape(maps: Shape, windows: Windows) -> Shape:
    """Of the result, as formulas see it: (N, C, H, W)."""
    return (*maps[:2], windows[0].places(maps[2]), windows[1].places(maps[3]))


def framed(maps: Array, windows: Windows, fill: float = 0) -> tuple[Array, Array]:
    """New maps with a border of padding, and the view of what lies inside the border."""
    height, channels, width, batch = maps.shape
    (top, bottom), (left, right) = (window.border for window in windows)
    shape = (top + height + bottom, channels, left + width + right, batch)
    padded = np.full(shape, fill, maps.dtype)
    return padded, padded[top : top + height, :, left : left + width]


def cells_of(padded: Array, windows: Windows) -> Array:
    """All that the window sees in each of its places, as a view: (rows, C, columns, N, k, k)."""
    return windows[1].slide(windows[0].slide(padded, 0), 2)
