"""Small pictures of the made-up data, to choose it by."""

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QColor, QIcon, QPainter, QPixmap

from playground.arrays import Array
from playground.data.patterns import FUNCTIONS
from playground.data.sources import Points
from playground.ui.colours import class_colour, signed_image
from playground.ui.theme import theme

SIDE, RADIUS = 96, 4  # drawn large, to stay crisp on fine screens


def pattern_icon(name: str) -> QIcon:
    dataset = Points(pattern=name, size=200, extent=1).load(0)
    return _dots(dataset.inputs, list(map(class_colour, dataset.answers)))


def function_icon(name: str) -> QIcon:
    """A curve, or a surface seen from above."""
    function, x = FUNCTIONS[name], np.linspace(-1, 1, SIDE)
    if function.inputs == 1:
        return _dots(np.column_stack([x, function.height(x)]), [QColor(theme().accent)] * SIDE)
    return QIcon(QPixmap.fromImage(signed_image(function.height(*np.meshgrid(x, -x)), 0.8)))


def _dots(points: Array, colours: list[QColor]) -> QIcon:
    """Points that lie between -1 and 1."""
    pixmap = QPixmap(SIDE, SIDE)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        for (x, y), colour in zip(points * (SIDE / 2 - RADIUS), colours, strict=True):
            painter.setBrush(colour)
            painter.drawEllipse(QPointF(SIDE / 2 + x, SIDE / 2 - y), RADIUS, RADIUS)
    return QIcon(pixmap)
