"""From the data's units to pixels and back, and the ticks and titles that say how."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from playground.analysis.plane import Bounds
from playground.nn.arrays import Array
from playground.ui.theme import theme

_CENTRE = Qt.AlignmentFlag.AlignCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


@dataclass(frozen=True)
class Axes:
    bounds: Bounds
    area: QRectF  # the pixels that they span
    logarithmic: tuple[bool, bool] = (False, False)  # across, and up

    def to_pixels(self, points: ArrayLike) -> Array:
        """For (..., 2) points. What a log axis cannot show becomes infinite or NaN."""
        origin, scale = self._mapping
        pixels: Array = self._warped(points) * scale + origin
        return pixels

    def to_data(self, at: QPointF) -> Array:
        origin, scale = self._mapping
        point: Array = ((at.x(), at.y()) - origin) / scale
        return np.power(10, point, out=point, where=self.logarithmic)

    def rect_of(self, bounds: Bounds) -> QRectF:
        corners = self.to_pixels([(bounds.left, bounds.top), (bounds.right, bounds.bottom)])
        return QRectF(QPointF(*corners[0]), QPointF(*corners[1]))

    def bounds_of(self, rect: QRectF) -> Bounds:
        (left, top), (right, bottom) = map(self.to_data, (rect.topLeft(), rect.bottomRight()))
        return Bounds(float(left), float(right), float(bottom), float(top))

    @cached_property
    def _mapping(self) -> tuple[Array, Array]:
        left, right, bottom, top = self.bounds
        low, high = self._warped([(left, bottom), (right, top)])
        scale = (self.area.width(), -self.area.height()) / (high - low)
        return (self.area.left(), self.area.bottom()) - low * scale, scale

    def _warped(self, points: ArrayLike) -> Array:
        values = np.array(points, float)
        if any(self.logarithmic):
            with np.errstate(all="ignore"):
                np.log10(values, out=values, where=self.logarithmic)
        return values


def round_step(least: float) -> float:
    """The first of ... 0.5, 1, 2, 5, 10 ... that is at least so large."""
    power = 10.0 ** math.floor(math.log10(least))
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least * 0.999)


def epoch_range(epochs: Array, logarithmic: bool) -> tuple[float, float]:
    last = rounded_up(max(epochs[np.isfinite(epochs)].max(initial=0) or 10, 1))
    if not logarithmic:
        return 0, last
    first = 10.0 ** math.floor(math.log10(epochs[epochs > 0].min(initial=1)))
    return first, max(last, 10 * first)


def rounded_up(value: float) -> float:
    """A round number a little above a positive value."""
    step = round_step(value / 8)
    return (math.floor(value / step * 1.005) + 1) * step


def ticks(low: float, high: float, most: float, logarithmic: bool = False) -> list[float]:
    most = max(most, 2)
    if logarithmic and high / low >= 10:
        step = math.ceil(math.log10(high / low) / most)
        first, last = math.log10(low) - 1e-9, math.log10(high) + 1e-9
        return [10.0**n for n in range(math.ceil(first), math.floor(last) + 1) if not n % step]
    size = round_step((high - low) / most)
    numbers = range(math.ceil(low / size - 1e-9), math.floor(high / size + 1e-9) + 1)
    return [number * size for number in numbers]


def tick_text(value: float) -> str:
    """`0.5`, `−2`, `20k`, `1.5M` or `1e−6`."""
    size = abs(value)
    unit, suffix = (
        (1e3, "k") if 1e4 <= size < 1e6 else (1e6, "M") if 1e6 <= size < 1e10 else (1, "")
    )
    return f"{value / unit:.10g}{suffix}".replace("e-0", "e-").replace("-", "−")


def draw_axes(
    painter: QPainter, axes: Axes, titles: tuple[str, str], grid: bool, names: Sequence[str] = ()
) -> None:
    """Given `names`, those stand at 0, 1, 2... across, in place of numbers."""
    area, (left, right, bottom, top) = axes.area, axes.bounds
    line, faint = QColor(theme().line), QColor(theme().field)
    named: Sequence[tuple[float, str]] = list(enumerate(names))[
        :: math.ceil(len(names) * 48 / area.width()) or 1
    ]
    numbers = ticks(left, right, area.width() / 48, axes.logarithmic[0])
    for value, text in named or [(number, tick_text(number)) for number in numbers]:
        x = round(axes.to_pixels((value, top))[0]) + 0.5
        painter.setPen(line)
        painter.drawLine(QLineF(x, area.bottom(), x, area.bottom() + 3))
        painter.setPen(theme().muted)
        painter.drawText(QRectF(x - 40, area.bottom() + 3, 80, 14), _CENTRE, text)
    for value in ticks(bottom, top, area.height() / (20 if grid else 44), axes.logarithmic[1]):
        y = round(axes.to_pixels((right, value))[1]) + 0.5
        if grid:
            painter.setPen(faint)
            painter.drawLine(QLineF(area.left(), y, area.right(), y))
        painter.setPen(line)
        painter.drawLine(QLineF(area.left() - 3, y, area.left(), y))
        painter.setPen(theme().muted)
        painter.drawText(QRectF(0, y - 7, area.left() - 5, 14), _RIGHT, tick_text(value))
    painter.setPen(line)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawRect(area.adjusted(-0.5, -0.5, 0.5, 0.5))
    painter.setPen(theme().muted)
    _draw_title(painter, QRectF(area.left(), area.bottom() + 16, area.width(), 14), titles[0])
    painter.save()
    painter.rotate(-90)
    _draw_title(painter, QRectF(-area.bottom(), 0, area.height(), 14), titles[1])
    painter.restore()


def _draw_title(painter: QPainter, rect: QRectF, text: str) -> None:
    fitting = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, int(rect.width()))
    painter.drawText(rect, _CENTRE, fitting)
