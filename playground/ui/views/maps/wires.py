"""The lines between the layers: faint for all, and strong into the map that is pointed at."""

from collections.abc import Mapping
from itertools import pairwise

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPainterPath, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from playground.engine.plan import Plan
from playground.explain.examples import is_instant
from playground.explain.pictures.overview import Feed, feeding_maps
from playground.ui.chart.strokes import Cached, draw_outlines
from playground.ui.colours import GLOW_OUTLINE, sign_colour
from playground.ui.theme import theme
from playground.ui.widgets.mosaic import Mosaic

MOST_ROWS = 12  # of a layer, that get faint lines


class Wires(QWidget):
    """Lies over the mosaics, and lets the mouse through."""

    def __init__(self, plan: Plan, mosaics: Mapping[str, Mosaic]) -> None:
        super().__init__()
        self.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.plan, self._mosaics, self._faint = plan, mosaics, Cached()
        self.target: Feed | None = None
        self.feeds: list[Feed] = []

    def lead_to(self, target: Feed | None, feeds: list[Feed]) -> None:
        if (target, feeds) != (self.target, self.feeds):
            self.target, self.feeds = target, feeds
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        places = [(each.geometry(), each.visible_tiles()) for each in self._mosaics.values()]
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self._faint.paint(painter, self.rect(), (self.plan, places), self._paint_faint)
            if self.target and self._is_visible(self.target):
                self._paint_feeds(painter, self._place(*self.target[:2]))

    def _paint_feeds(self, painter: QPainter, end: QRectF) -> None:
        accent, width = QColor(GLOW_OUTLINE), 1.8 if len(self.feeds) < 10 else 0.8
        for node_id, number, share in filter(self._is_visible, reversed(self.feeds)):
            start = self._place(node_id, number)
            colour = accent if share is None else sign_colour(share)
            painter.setPen(QPen(colour, width if share is None else 0.4 + 2.6 * abs(share)))
            painter.drawPath(_curve(start, end))
            painter.drawRect(start.adjusted(-1, -1, 1, 1))
        draw_outlines(painter, [end.adjusted(-1, -1, 1, 1)], GLOW_OUTLINE)

    def _paint_faint(self, painter: QPainter) -> None:
        """From row to row of neighbouring layers. Large networks get one line for each link."""
        for source, target in pairwise(self._mosaics):
            starts, ends = self._rows(source), self._rows(target)
            curves = []
            if not is_instant(self.plan):
                starts, ends = ({0: QRectF(self._mosaics[n].geometry())} for n in (source, target))
            for number, end in ends.items():
                feeds = feeding_maps(self.plan, target, number, self._mosaics)
                fed_by = {feed.number for feed in feeds if feed.node == source}
                curves += [_curve(start, end) for each, start in starts.items() if each in fed_by]
            colour = QColor(theme().muted)
            colour.setAlphaF(min(0.6, 1.5 / max(len(curves), 1) ** 0.5))
            painter.setPen(QPen(colour, 1))
            for curve in curves:
                painter.drawPath(curve)

    def _rows(self, node_id: str) -> dict[int, QRectF]:
        """Some rows of a layer's tiles, each by its first tile."""
        rows: dict[float, tuple[int, QRectF]] = {}
        for tile in self._mosaics[node_id].visible_tiles():
            place = self._place(node_id, tile)
            first, row = rows.get(place.top(), (tile, place))
            rows[place.top()] = first, row.united(place)
        return dict(list(rows.values())[:: len(rows) // (MOST_ROWS + 1) + 1])

    def _is_visible(self, feed: Feed) -> bool:
        mosaic = self._mosaics.get(feed.node)
        return mosaic is not None and feed.number in mosaic.visible_tiles()

    def _place(self, node_id: str, tile: int) -> QRectF:
        return self._mosaics[node_id].rectangle(tile).translated(self._mosaics[node_id].pos())


def _curve(source: QRectF, target: QRectF) -> QPainterPath:
    start = QPointF(source.right() + 1, source.center().y())
    end = QPointF(target.left() - 1, target.center().y())
    bend = QPointF((end.x() - start.x()) / 2, 0)
    path = QPainterPath(start)
    path.cubicTo(start + bend, end - bend, end)
    return path
