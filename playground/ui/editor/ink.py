"""The pens, labels and small symbols that the canvas is drawn with."""

from functools import cache, lru_cache

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPainterPath, QPen

from playground.arrays import Array
from playground.nn.activations import ACTIVATIONS, Activation
from playground.numerals import on_screen
from playground.ui.theme import font, theme

CENTRED = int(Qt.AlignmentFlag.AlignCenter) | int(Qt.TextFlag.TextDontClip)
LEFT = int(Qt.AlignmentFlag.AlignVCenter) | int(Qt.TextFlag.TextDontClip)
RIGHT = LEFT | int(Qt.AlignmentFlag.AlignRight)
SMALLEST = 10  # pixels, of lettering
NO_PEN, NO_BRUSH = Qt.PenStyle.NoPen, Qt.BrushStyle.NoBrush
KEEP_ASPECT = Qt.AspectRatioMode.KeepAspectRatio


@lru_cache(maxsize=256)
def pen(colour: str, width: float = 1.0, dashed: bool = False) -> QPen:
    style = Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine
    return QPen(QColor(colour), width, style, Qt.PenCapStyle.RoundCap, Qt.PenJoinStyle.RoundJoin)


def faded(colour: str, opacity: float) -> QColor:
    result = QColor(colour)
    result.setAlphaF(opacity)
    return result


@cache
def face(pixels: int, bold: bool = False) -> QFont:
    unhinted = font(pixels, bold)
    unhinted.setPixelSize(pixels)  # the camera enlarges the canvas, not the theme
    unhinted.setHintingPreference(QFont.HintingPreference.PreferNoHinting)  # so that it scales
    return unhinted


@lru_cache(maxsize=1024)
def elided(text: str, pixels: int, bold: bool, width: float) -> str:
    return QFontMetricsF(face(pixels, bold)).elidedText(text, Qt.TextElideMode.ElideMiddle, width)


def fitting(text: str, pixels: int, bold: bool, width: float) -> int:
    """The largest size up to `pixels` at which a text fits, or else the smallest that is used."""
    sizes = range(pixels, SMALLEST, -1)
    return next((size for size in sizes if elided(text, size, bold, width) == text), SMALLEST)


def short(value: float) -> str:
    """A number that fits on a link: two decimals, or three digits if it is large."""
    return on_screen(round(value, 2), 3)


def write(
    painter: QPainter,
    box: QRectF,
    text: str,
    colour: str,
    pixels: int = 11,
    bold: bool = False,
    align: int = CENTRED,
) -> None:
    painter.setFont(face(pixels, bold))
    painter.setPen(pen(colour))
    painter.drawText(box, align, elided(text, pixels, bold, box.width()))


def clear_for(painter: QPainter, room: QRectF, text: str, pixels: int, bold: bool = False) -> None:
    """Fade the wires that would strike through a centred text."""
    plate = around(room.center(), min(width_of(text, pixels, bold) + 4, room.width()), pixels)
    box(painter, plate, 3, faded(theme().card, 0.85), None)


def box(
    painter: QPainter, rect: QRectF, radius: float, fill: QColor | None, edge: QPen | None
) -> None:
    painter.setPen(NO_PEN if edge is None else edge)
    painter.setBrush(NO_BRUSH if fill is None else fill)
    painter.drawRoundedRect(rect, radius, radius)


def disc(painter: QPainter, centre: QPointF, radius: float, fill: QColor, edge: QPen) -> None:
    painter.setPen(edge)
    painter.setBrush(fill)
    painter.drawEllipse(centre, radius, radius)


def around(centre: QPointF, width: float, height: float) -> QRectF:
    return QRectF(centre.x() - width / 2, centre.y() - height / 2, width, height)


@lru_cache(maxsize=1024)
def width_of(text: str, pixels: int, bold: bool = False) -> float:
    return QFontMetricsF(face(pixels, bold)).horizontalAdvance(text)


def pill_width(text: str) -> float:
    return width_of(text, SMALLEST) + 9


def pill(painter: QPainter, centre: QPointF, text: str, edge: str, dashed: bool = False) -> None:
    """A number on a small plate, legible over whatever lies below."""
    plate = around(centre, pill_width(text), 14)
    box(painter, plate, 7, QColor(theme().card), pen(edge, 1, dashed))
    painter.setFont(face(SMALLEST))
    painter.setPen(pen(theme().text))
    painter.drawText(plate, CENTRED, text)


def polyline(heights: Array, rect: QRectF) -> QPainterPath:
    """Heights from -1 at the bottom to 1 at the top, spread across a rectangle."""
    across = np.linspace(rect.left(), rect.right(), len(heights)).tolist()
    down = (rect.center().y() - heights * rect.height() / 2).tolist()
    path = QPainterPath(QPointF(across[0], down[0]))
    for x, y in zip(across[1:], down[1:], strict=True):
        path.lineTo(x, y)
    return path


def activation_symbol(painter: QPainter, centre: QPointF, activation: str, side: float) -> None:
    painter.strokePath(
        _activation_path(ACTIVATIONS[activation], side).translated(centre), pen(theme().text, 1.2)
    )


@cache
def _activation_path(activation: Activation, side: float) -> QPainterPath:
    if activation.joint:  # no curve of one sum describes it, so it is shown as rival bars
        bars = QPainterPath()
        for x, height in ((-0.35, 0.3), (0, 0.85), (0.35, 0.45)):
            bars.moveTo(x * side, 0.42 * side)
            bars.lineTo(x * side, (0.42 - height) * side)
        return bars
    heights = np.nan_to_num(activation(np.linspace(-4, 4, 24)[:, None])[:, 0])
    heights = (heights - heights.min()) / (np.ptp(heights) or 1) * 2 - 1
    return polyline(heights, around(QPointF(), side, 0.75 * side))
