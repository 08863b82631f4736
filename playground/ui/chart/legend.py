"""The column beside a chart that says what its marks and colours mean."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QRect, QRectF
from PySide6.QtGui import QPainter

from playground.ui.chart.marks import Mark, draw_marks
from playground.ui.colours import gradient_across
from playground.ui.theme import theme, zoomed
from playground.ui.widgets.pixels import LEFT, RIGHT, elided

ROW = 16


class Key(NamedTuple):
    """A row of the legend. Without a mark, it is a heading."""

    text: str
    mark: Mark | None = None
    value: str = ""


class Scale(NamedTuple):
    """A bar of colours, evenly spread from the low end to the high."""

    title: str
    low: str
    high: str
    colours: tuple[str, ...]


Entry = Key | Scale
Legend = Sequence[Entry]


def draw_legend(painter: QPainter, rect: QRect, entries: Legend, scale: float = 1) -> None:
    lettering = painter.font()
    lettering.setPixelSize(round(scale * lettering.pixelSize()))
    painter.save()
    painter.setFont(lettering)
    rows = sum(3 if isinstance(entry, Scale) else 1 if entry.mark else 1.4 for entry in entries)
    height = max(min(scale * zoomed(ROW), rect.height() / max(rows, 1)), 11)
    row = QRectF(rect.left(), rect.top(), rect.width(), height)
    for entry in entries:
        if row.top() > rect.top() and (isinstance(entry, Scale) or not entry.mark):
            row.translate(0, 0.4 * height)
        if isinstance(entry, Scale):
            _draw_scale(painter, row, entry)
            row.translate(0, 2.6 * height)
        else:
            _draw_key(painter, row, entry)
            row.translate(0, height)
    painter.restore()


def draw_keys_across(painter: QPainter, row: QRectF, entries: Legend) -> None:
    """Just the marks and their names, where there is no room for a column."""
    keys = [
        Key(entry.text, entry.mark) for entry in entries if isinstance(entry, Key) and entry.mark
    ]
    row.setWidth(row.width() / max(len(keys), 3))
    for number, key in enumerate(keys):
        _draw_key(painter, row.translated(number * row.width(), 0), key)


def _draw_key(painter: QPainter, row: QRectF, key: Key) -> None:
    if key.mark:
        draw_marks(painter, key.mark, np.array([[row.left() + 8, row.center().y()]]))
        row = row.adjusted(19, 0, 0, 0)
    painter.setPen(theme().text if key.mark else theme().muted)
    room = row.width() - painter.fontMetrics().horizontalAdvance(key.value and f" {key.value}")
    painter.drawText(row, LEFT, elided(painter, key.text, room))
    if key.value:
        painter.drawText(row, RIGHT, key.value)


def _draw_scale(painter: QPainter, row: QRectF, scale: Scale) -> None:
    _draw_key(painter, row, Key(scale.title))
    bar = QRectF(row.left(), row.bottom() + 1, row.width(), 0.5 * row.height())
    painter.fillRect(bar, gradient_across(bar, scale.colours))
    below = row.translated(0, 1.6 * row.height())
    shorter = min(map(painter.fontMetrics().horizontalAdvance, (scale.low, scale.high)))
    room = max(row.width() / 2, row.width() - shorter) - 2
    for side, text in ((LEFT, scale.low), (RIGHT, scale.high)):
        painter.drawText(below, side, elided(painter, text, room))
