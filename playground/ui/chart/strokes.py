"""Quick ways to draw many things. Points are (N, 2) arrays of pixels."""

from collections.abc import Callable, Iterable

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRect, Qt
from PySide6.QtGui import QColor, QPaintEngine, QPainter, QPen, QPixmap, QPolygonF

from playground.nn.arrays import Array
from playground.ui.theme import theme

FAR = 1e5  # pixels; Qt's rasteriser overflows on much more


def on_pixels(painter: QPainter) -> bool:
    """Whether a painter draws on the screen or an image, rather than into an SVG or a PDF."""
    return painter.paintEngine().type() == QPaintEngine.Type.Raster


def polygon(points: Array) -> QPolygonF:
    made: QPolygonF = pg.functions.create_qpolygonf(len(points))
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
    joined = dashed or pen.color().alpha() < 255 or not on_pixels(painter)
    for line in lines:
        if joined:
            pixels = np.where(np.isinf(line), np.nan, line.clip(-FAR, FAR))
            painter.strokePath(pg.arrayToQPath(*pixels.T, connect="finite"), pen)
        elif len(steps := _finite_steps(line)):
            # Separate segments are many times quicker than one line that crosses itself.
            ends = polygon(np.hstack([line[steps], line[steps + 1]]).reshape(-1, 2))
            painter.drawLines(ends.data(), len(steps))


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


def nearest(points: Array, at: QPointF, reach: float = 8) -> int | None:
    """Which of the points the mouse is on, if any."""
    distances = np.hypot(*(points - (at.x(), at.y())).T)
    close = np.flatnonzero(distances <= reach)
    return int(close[distances[close].argmin()]) if len(close) else None


def blank_pixmap(painter: QPainter, width: int, height: int) -> QPixmap:
    """A transparent pixmap as sharp as what the painter draws on."""
    ratio = painter.deviceTransform().m11()
    pixmap = QPixmap(round(width * ratio), round(height * ratio))
    pixmap.setDevicePixelRatio(ratio)
    pixmap.fill(Qt.GlobalColor.transparent)
    return pixmap


class Cached:
    """A drawing that is kept as pixels for as long as its key stays equal."""

    def __init__(self) -> None:
        self._key: object = None
        self._pixmap = QPixmap()

    def paint(
        self, painter: QPainter, rect: QRect, key: object, draw: Callable[[QPainter], object]
    ) -> None:
        if rect.isEmpty():  # as in a pane that is too small for its legend
            return
        if not on_pixels(painter):
            draw(painter)
            return
        if (key := (key, rect, painter.deviceTransform().m11())) != self._key:
            self._key, self._pixmap = key, blank_pixmap(painter, rect.width(), rect.height())
            with QPainter(self._pixmap) as inner:
                inner.setRenderHints(painter.renderHints())
                inner.setFont(painter.font())
                inner.translate(-rect.topLeft())
                draw(inner)
        painter.drawPixmap(rect.topLeft(), self._pixmap)


def _finite_steps(points: Array) -> Array:
    """The numbers of the points that are joined to the next."""
    finite = np.isfinite(points[:, 0]) & np.isfinite(points[:, 1])
    return np.flatnonzero(finite[:-1] & finite[1:])
