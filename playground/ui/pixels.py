"""What mosaics and grids of cells share: their colours, and their arrow keys."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor

from playground.nn.arrays import Array
from playground.ui.colours import signed_table

ARROWS: dict[int, tuple[int, int]] = {  # down, right
    Qt.Key.Key_Left: (0, -1),
    Qt.Key.Key_Up: (-1, 0),
    Qt.Key.Key_Down: (1, 0),
    Qt.Key.Key_Right: (0, 1),
}
MOST_LOOKED_AT = 200_000
MANY_WEIGHTS = 1_000


def rgb(colour: str) -> Array:
    return np.array(QColor(colour).toTuple(), np.uint8)[:3]


def largest_size(values: Array) -> float:
    """The largest finite |value|, for a colour scale."""
    return float(_sizes(values).max(initial=0)) or 1.0


def weight_scale(weights: Array) -> float:
    """Among many weights a few are far larger than the rest, and would leave those pale."""
    sizes = _sizes(weights)
    usual = float(np.quantile(sizes, 0.995)) if len(sizes) > MANY_WEIGHTS else 0
    return usual or largest_size(weights)


def pixels_of(values: Array, scale: float | None) -> Array:
    """(..., C, H, W) as (..., H, W, 3) bytes.

    With a scale, the one channel is signed numbers. Without, it is a picture in grey or colour.
    """
    if scale is not None:
        levels = np.nan_to_num(values[..., 0, :, :] / scale).clip(-1, 1) * 127.5 + 128
        coloured: Array = signed_table().take(levels.astype(np.uint8), axis=0)
        return coloured
    if values.dtype != np.uint8:
        values = (np.nan_to_num(values).clip(0, 1) * 255).astype(np.uint8)
    return np.moveaxis(values, -3, -1)[..., [0, 1, 2] if values.shape[-3] == 3 else [0, 0, 0]]


def _sizes(values: Array) -> Array:
    """The finite |values|. Of a huge array, evenly spread rows stand for the rest."""
    sizes = np.abs(values[:: values.size // MOST_LOOKED_AT + 1])
    finite: Array = sizes[np.isfinite(sizes)]
    return finite
