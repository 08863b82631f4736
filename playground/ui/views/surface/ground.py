"""The surface itself: colours and contour lines, or shaded facets above a labelled floor."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from playground.arrays import Array
from playground.explain.spaces.plane import level_lines
from playground.explain.surface.relief import TALL, Camera, facets_of
from playground.numerals import on_screen
from playground.ui.chart.legend import Legend, Scale
from playground.ui.chart.strokes import on_pixels, polygon, stroke
from playground.ui.colours import LOSS_STOPS, ramp, ramp_image
from playground.ui.theme import theme, zoomed
from playground.ui.views.surface.terrain import SurfaceLayer

LEVELS = np.linspace(0, 1, 15)[1:-1]
CONTOUR = QColor(28, 36, 48, 70)
SHADOW = 0.38  # how much of its brightness a facet loses when it faces away from the lamp
_FLOOR = np.array([(x, y, -TALL) for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1))]) / 2


class GroundPicture(SurfaceLayer):
    def paint(self, painter: QPainter) -> None:
        look = (self.chart.heights, self.chart.camera, self._hurried)
        self.paint_still(painter, self._draw, self.survey.ground.losses, look)

    def legend(self) -> Legend:
        heights, losses = self.chart.heights, self.survey.ground.losses
        title = "Loss, log scale" if heights.logarithmic else "Loss"
        low, high = heights.written()
        deeper = bool((losses < heights.low).any())  # a log scale never reaches 0
        return [Scale(title, "≤ " * deeper + low, high, LOSS_STOPS)]

    def tip(self, at: QPointF) -> str:
        if (point := self.chart.point_at(at)) is None:
            return ""
        pairs = zip(self.chart.titles, point, strict=True)
        lines = [f"{title} = {on_screen(value, 3)}" for title, value in pairs]
        return "\n".join([f"Loss ≈ {on_screen(self.chart.loss_at(point), 3)}", *lines])

    @property
    def _hurried(self) -> bool:
        return bool(self.chart.camera) and (self.chart.dragging or self.bench.training)

    def _draw(self, painter: QPainter) -> None:
        chart, (bounds, losses) = self.chart, self.survey.ground
        shares = chart.heights.shares(losses)
        if chart.camera:
            self._draw_floor(painter, chart.camera)
            self._draw_solid(painter, shares, chart.camera)
            self._draw_post(painter)
        else:
            painter.drawImage(chart.axes.rect_of(bounds), ramp_image(shares, LOSS_STOPS))
            contours = level_lines(shares, bounds, LEVELS)
            stroke(painter, map(chart.axes.to_pixels, contours), CONTOUR, 1)

    def _draw_solid(self, painter: QPainter, shares: Array, camera: Camera) -> None:
        facets = facets_of(shares, camera)
        colours = ramp(LOSS_STOPS)[(255 * facets.shares).astype(int).clip(0, 255)]
        lit = (colours * (1 - SHADOW * (1 - facets.light[:, None]))).astype(int)
        outlines = polygon(self.chart.solid_pixels(facets.corners).reshape(-1, 2))
        smooth = not (self._hurried and on_pixels(painter))
        painter.save()
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, smooth)
        for number, colour in enumerate(map(QColor, (lit @ (2**16, 2**8, 1)).tolist())):
            if smooth:  # an edge hides the seams that smoothing leaves, and shows the mesh
                painter.setPen(QPen(colour.darker(108), 0.7))
            painter.setBrush(colour)
            painter.drawConvexPolygon(outlines.mid(4 * number, 4))
        painter.restore()

    def _draw_floor(self, painter: QPainter, camera: Camera) -> None:
        """Name the two edges that face the viewer."""
        chart, (left, right, bottom, top) = self.chart, self.survey.ground.bounds
        stroke(painter, [chart.solid_pixels(_FLOOR)], theme().muted, 0.8)
        for axis, ends in enumerate(((left, right), (bottom, top))):
            along, outward = np.eye(3)[axis], np.eye(3)[1 - axis]
            outward = outward * (-1 if camera.turned(outward)[1] > 0 else 1)
            middle = outward / 2 + (0, 0, -TALL / 2)
            edge = chart.solid_pixels(middle + np.outer((-0.5, 0.5), along))
            _label_edge(painter, edge, chart.titles[axis], [on_screen(end, 2) for end in ends], 12)

    def _draw_post(self, painter: QPainter) -> None:
        """The axis of the loss stands on the leftmost corner."""
        foot = _FLOOR[self.chart.solid_pixels(_FLOOR)[:, 0].argmin()]
        post = self.chart.solid_pixels(np.array([foot, foot * (1, 1, -1)]))
        stroke(painter, [post], theme().muted, 0.8)
        _label_edge(painter, post - (zoomed(17), 0), "Loss", self.chart.heights.written(), -12)


def _label_edge(painter: QPainter, edge: Array, title: str, ends: Sequence[str], drop: int) -> None:
    if edge[0, 0] > edge[1, 0]:
        edge, ends = edge[::-1], ends[::-1]
    across, down = edge[1] - edge[0]
    strip = QRectF(4, 2, np.hypot(across, down) - 8, zoomed(14))
    painter.save()
    painter.translate(*edge[0])
    painter.rotate(np.degrees(np.arctan2(down, across)))
    if painter.fontMetrics().horizontalAdvance(" ".join(ends)) < strip.width():
        painter.drawText(strip, Qt.AlignmentFlag.AlignLeft, ends[0])
        painter.drawText(strip, Qt.AlignmentFlag.AlignRight, ends[1])
    below = strip.adjusted(-60, 0, 60, 0).translated(0, zoomed(drop))
    painter.drawText(below, Qt.AlignmentFlag.AlignHCenter, title)
    painter.restore()
