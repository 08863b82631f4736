"""From the data's units to pixels and back, for whole arrays at once."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QPointF, QRectF

from playground.arrays import Array
from playground.explain.spaces.plane import Bounds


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


def epoch_range(epochs: Array, logarithmic: bool) -> tuple[float, float]:
    last = rounded_up(max(epochs[np.isfinite(epochs)].max(initial=0) or 10, 1))
    if not logarithmic:
        return 0, last
    first = 10.0 ** math.floor(math.log10(epochs[epochs > 0].min(initial=1)))
    return first, max(last, 10 * first)


def rounded_up(value: float) -> float:
    """A round number a little above a positive value."""
    power = 10.0 ** math.floor(math.log10(value / 8))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= value / 8.01)
    return (math.floor(value / step * 1.005) + 1) * step
