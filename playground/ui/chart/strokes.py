"""Quick ways to draw many things. Points are (N, 2) arrays of pixels."""

from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QPaintEngine, QPainter, QPen, QPixmap, QPolygonF

from playground.arrays import Array
from playground.ui.theme import theme

FAR = 1e5  # pixels; Qt's rasteriser overflows on much more
Draw = Callable[[QPainter], object]
_NO_POINTS = np.empty((0, 2))


def on_pixels(painter: QPainter) -> bool:
    """Whether a painter draws on the screen or an image, rather than into an SVG or a PDF."""
    return painter.paintEngine().type() == QPaintEngine.Type.Raster


def polygon(points: Array) -> QPolygonF:
    made: QPolygonF = pg.functions.create_qpolygonf(len(points))
    if len(points):  # an empty polygon has no memory to write to
        pg.functions.ndarray_from_qpolygonf(made)[:] = points.clip(-FAR, FAR)
    return made


def stroke(
    painter: QPainter,
    lines: Iterable[Array],
    colour: QColor | str,
    width: float = 1.5,
    dashed: bool = False,
) -> None:
    """Join each line's points up. A point that is not finite leaves a gap."""
    width *= theme().zoom ** 2  # a projector loses thin lines sooner than small text
    pen = QPen(QColor(colour), width, Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine)
    painter.setPen(pen)
    if dashed or pen.color().alpha() < 255 or not on_pixels(painter):
        for line in lines:
            for piece in _unbroken(line):
                painter.drawPolyline(polygon(piece))
        return
    # Separate segments are many times quicker than one line that crosses itself.
    ends = np.concatenate([_NO_POINTS, *(line.repeat(2, axis=0)[1:-1] for line in lines)])
    if not np.isfinite(ends).all():
        ends = ends[np.isfinite(ends).reshape(-1, 4).all(axis=1).repeat(2)]
    if len(ends):
        segments = polygon(ends)
        painter.drawLines(segments.data(), len(ends) // 2)


def arrow(painter: QPainter, start: Array, end: Array, colour: QColor | str) -> None:
    length = float(np.hypot(*(end - start)))
    if not 1 < length < FAR:
        return
    back = (start - end) * min(9 / length, 1)
    aside = back[::-1] * (0.45, -0.45)
    stroke(painter, [np.array([start, end + back])], colour, 2)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(colour))
    painter.drawPolygon(polygon(np.array([end, end + back + aside, end + back - aside])))


def ring(painter: QPainter, centre: Array, radius: float, colour: QColor | str) -> None:
    painter.setPen(QPen(QColor(colour), 2))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawEllipse(QPointF(*centre.clip(-FAR, FAR)), radius, radius)


def draw_outlines(painter: QPainter, boxes: Sequence[QRectF], colour: str) -> None:
    painter.setPen(QPen(QColor(colour), 2, j=Qt.PenJoinStyle.MiterJoin))
    painter.drawRects(boxes)


def nearest(points: Array, at: QPointF, reach: float = 8) -> int | None:
    """Which of the points the mouse is on, if any."""
    distances = np.hypot(*(points - (at.x(), at.y())).T)
    close = np.flatnonzero(distances <= reach)
    return int(close[distances[close].argmin()]) if len(close) else None


class Cached:
    """A drawing that is kept as pixels for as long as its key stays equal."""

    def __init__(self) -> None:
        self._key: object = None
        self._pixmap = QPixmap()

    def paint(
        self, painter: QPainter, rect: QRect, key: object, draw: Draw, ground: str = "transparent"
    ) -> None:
        if rect.isEmpty():  # as in a pane that is too small for its legend
            return
        if not on_pixels(painter):
            painter.fillRect(rect, QColor(ground))
            draw(painter)
            return
        ratio = painter.deviceTransform().m11()
        if (key := (key, rect, ratio)) != self._key:
            self._key, self._pixmap = key, QPixmap(rect.size() * ratio)
            self._pixmap.setDevicePixelRatio(ratio)
            self._pixmap.fill(QColor(ground))
            with QPainter(self._pixmap) as inner:
                inner.setRenderHints(painter.renderHints())
                inner.setFont(painter.font())
                inner.translate(-rect.topLeft())
                draw(inner)
        painter.drawPixmap(rect.topLeft(), self._pixmap)


def _unbroken(line: Array) -> list[Array]:
    """The stretches of a line between its gaps."""
    if (finite := np.isfinite(line)).all():
        return [line]
    gaps = np.flatnonzero(~finite.all(axis=1))
    return [line[gap + 1 : end] for gap, end in pairwise([-1, *gaps, len(line)]) if end > gap + 2]
