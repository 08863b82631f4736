"""The symbols of points and lines. Classes differ in shape as well as in colour."""

from functools import cache, lru_cache
from typing import Literal, NamedTuple

import numpy as np
from pyqtgraph.graphicsItems.ScatterPlotItem import Symbols
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPen, QPixmap, QTransform

from playground.arrays import Array
from playground.ui.chart.strokes import arrow, on_pixels, stroke
from playground.ui.theme import Theme, theme

Style = Literal["filled", "hollow", "outlined", "ring", "line", "dashes", "arrow"]
SET_STYLES: tuple[Style, ...] = ("filled", "hollow", "outlined")  # training, tuning and test
_STROKED = ("line", "dashes", "arrow")

# pyqtgraph's symbols, each with the size at which it looks as large as the circle.
_SHAPES = (
    ("o", 1), ("s", 0.9), ("t1", 1.15), ("d", 1.45), ("star", 1.5),
    ("t", 1.15), ("p", 1.15), ("+", 1.3), ("h", 1.1), ("x", 1.3),
)  # fmt: skip


class Mark(NamedTuple):
    colour: str
    style: Style = "filled"
    shape: int = 0  # a class number
    radius: float = 3.6
    edge: str = ""  # of an outlined mark whose ground does not follow the theme


def draw_marks(painter: QPainter, mark: Mark, points: Array) -> None:
    """Draw one mark at each of (N, 2) pixels."""
    points = points[np.isfinite(points).all(axis=1)]
    if on_pixels(painter):
        ratio = painter.deviceTransform().m11()
        sprite = _sprite(mark, ratio, theme())
        for x, y in ((points * ratio - sprite.width() / 2).round() / ratio).tolist():
            painter.drawPixmap(QPointF(x, y), sprite)
    else:
        for point in points:
            _draw_mark(painter, mark, point)


@lru_cache(maxsize=512)
def _sprite(mark: Mark, ratio: float, look: Theme) -> QPixmap:
    side = round((20 if mark.style in _STROKED else 3.2 * mark.radius + 3) * ratio)
    sprite = QPixmap(side, side)
    sprite.setDevicePixelRatio(ratio)
    sprite.fill(Qt.GlobalColor.transparent)
    with QPainter(sprite) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        _draw_mark(painter, mark, np.full(2, side / ratio / 2))
    return sprite


def _draw_mark(painter: QPainter, mark: Mark, centre: Array) -> None:
    ends = centre + np.array([(-7, 0), (7, 0)])
    if mark.style == "arrow":
        arrow(painter, ends[0], ends[1], mark.colour)
    elif mark.style in _STROKED:
        stroke(painter, [ends], mark.colour, 1.8, dashed=mark.style == "dashes")
    else:
        _dress(painter, mark)
        painter.drawPath(_outline(mark.shape, mark.radius).translated(*centre))


def _dress(painter: QPainter, mark: Mark) -> None:
    edge, width, inside = {
        "filled": (theme().card, 0.8, mark.colour),
        "hollow": (mark.colour, 1.3, theme().card),
        "outlined": (mark.edge or theme().text, 1.0, mark.colour),
        "ring": (mark.colour, 1.2, "transparent"),
    }[mark.style]
    painter.setPen(QPen(QColor(edge), width))
    painter.setBrush(QColor(inside))


@cache
def _outline(shape: int, radius: float) -> QPainterPath:
    symbol, size = _SHAPES[shape % len(_SHAPES)]
    side = 2 * radius * size
    return QTransform.fromScale(side, side).map(QPainterPath(Symbols[symbol]))
