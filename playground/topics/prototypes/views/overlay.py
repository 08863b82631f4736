"""Radial basis centres and Kohonen maps, drawn among the points."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from playground.arrays import Array
from playground.document.document import Document
from playground.explain.wording import input_names
from playground.graph.model import Node
from playground.graph.names import unit_name
from playground.numerals import on_screen
from playground.topics.prototypes.layers import KohonenMap, RadialBasis
from playground.topics.prototypes.maps import nodes_of, on_plane
from playground.ui.chart.legend import Key, Legend
from playground.ui.chart.marks import Mark, draw_marks
from playground.ui.chart.strokes import nearest, ring, stroke
from playground.ui.theme import theme
from playground.ui.views.boundary.plane import PlaneLayer

CROSS = 7  # the shape of a centre's mark


class Placed(NamedTuple):
    node: Node
    points: Array  # (units, 2)
    widths: Array | None  # of radial basis units


class Prototypes(PlaneLayer):
    placed: Sequence[Placed] = ()

    def follow(self, document: Document) -> None:
        self._document, placed = document, []
        nodes = nodes_of(document, RadialBasis) + nodes_of(document, KohonenMap)
        for node in nodes if self.chart.is_map else ():
            if (points := on_plane(document, node, self.chart.plane.axes)) is not None:
                widths = None
                if isinstance(node.kind, RadialBasis):
                    widths = document.answering_weights[node.key("widths")] * node.kind.spread
                placed.append(Placed(node, points, widths))
        self.placed = placed

    def paint(self, painter: QPainter) -> None:
        axes, focus = self.chart.axes, self.bench.selection.focus
        for node, points, widths in self.placed:
            pixels = axes.to_pixels(points)
            if isinstance(node.kind, KohonenMap):
                grid = pixels.reshape(node.kind.rows, node.kind.columns, 2)
                stroke(painter, [*grid, *grid.swapaxes(0, 1)], theme().text, 1)
            elif widths is not None:
                self._paint_circles(painter, points, widths[:, None])
            draw_marks(painter, _mark(widths), pixels)
            for unit in (focus.unit, focus.hovered):
                if unit and unit.node == node.id and unit.number < len(pixels):
                    ring(painter, pixels[unit.number], 9, theme().accent)

    def legend(self) -> Legend:
        keys = [
            Key("Prototype" if each.widths is None else "Centre", _mark(each.widths))
            for each in self.placed
        ]
        if any(each.widths is not None for each in self.placed):
            keys.append(Key("σ away", Mark(theme().muted, "dashes")))
        return [Key("Units"), *dict.fromkeys(keys)] if keys else ()

    def tip(self, at: QPointF) -> str:
        document, chart = self._document, self.chart
        names = [input_names(document.data.schema)[axis] for axis in chart.plane.axes]
        for node, points, widths in self.placed:
            if (unit := nearest(chart.axes.to_pixels(points), at, 6)) is not None:
                place = zip(names, chart.rulers, points[unit], strict=True)
                facts = [f"{name} = {on_screen(ruler.of(x), 3)}" for name, ruler, x in place]
                facts += [] if widths is None else [f"σ = {on_screen(widths[unit], 3)}"]
                return f"{unit_name(document.graph, node.id, (unit,))}\n{', '.join(facts)}"
        return ""

    def _paint_circles(self, painter: QPainter, points: Array, widths: Array) -> None:
        painter.setPen(QPen(QColor(theme().muted), 1, Qt.PenStyle.DashLine))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        corners = self.chart.axes.to_pixels(np.stack([points - widths, points + widths], axis=1))
        for first, second in corners.tolist():
            painter.drawEllipse(QRectF(QPointF(*first), QPointF(*second)))


def _mark(widths: Array | None) -> Mark:
    if widths is None:
        return Mark(theme().text, radius=2.6)
    return Mark(theme().text, shape=CROSS, radius=4.5)
