"""What mosaics and grids of cells share: their scales, their lettering and their arrow keys."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QFont, QPainter

from playground.arrays import Array
from playground.ui.theme import font

ENTER = (Qt.Key.Key_Return, Qt.Key.Key_Enter)
ARROWS: dict[int, tuple[int, int]] = {  # down, right
    Qt.Key.Key_Left: (0, -1),
    Qt.Key.Key_Up: (-1, 0),
    Qt.Key.Key_Down: (1, 0),
    Qt.Key.Key_Right: (0, 1),
}
MOST_LOOKED_AT = 200_000
MANY_WEIGHTS = 1_000


def fitted_font(pixels: float, bold: bool = False) -> QFont:
    """For text that has to fit a picture, and so cannot grow in presentation mode."""
    face = font(bold=bold)
    face.setPixelSize(int(pixels))
    return face


def elided(painter: QPainter, text: str, width: float) -> str:
    return painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, int(width))


def largest_size(values: Array) -> float:
    """The largest finite |value|, for a colour scale."""
    return float(_sizes(values).max(initial=0)) or 1.0


def weight_scale(weights: Array) -> float:
    """Among many weights a few are far larger than the rest, and would leave those pale."""
    sizes = _sizes(weights)
    usual = float(np.quantile(sizes, 0.995)) if len(sizes) > MANY_WEIGHTS else 0
    return usual or largest_size(weights)


def _sizes(values: Array) -> Array:
    """The finite |values|. Of a huge array, evenly spread rows stand for the rest."""
    sizes = np.abs(values[:: values.size // MOST_LOOKED_AT + 1])
    finite: Array = sizes[np.isfinite(sizes)]
    return finite
