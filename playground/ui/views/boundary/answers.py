"""The bottom layer: the network's answers, as shading with a boundary or as a curve."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainter

from playground.arrays import Array
from playground.document.document import Document
from playground.explain.spaces.boundary import Decisions
from playground.explain.spaces.plane import Bounds, Ruler
from playground.explain.wording import output_names
from playground.graph.names import unit_name
from playground.ui.chart.decisions import Shades, heat_map, shades_of
from playground.ui.chart.legend import Key, Legend
from playground.ui.chart.marks import Mark
from playground.ui.chart.strokes import stroke
from playground.ui.colours import class_colour
from playground.ui.theme import theme
from playground.ui.views.boundary.plane import PlaneLayer

CURVE_STEPS = 240


class Shading(PlaneLayer):
    """Shows the decisions that the view hands it."""

    decisions: Shades | None = None
    unit: Shades | None = None  # shown in the network's place

    def show_unit(self, name: str, ruler: Ruler, bounds: Bounds, outputs: Array) -> None:
        most = float(np.nanmax(np.abs(outputs), initial=1))
        self.unit = heat_map(bounds, outputs, (-most, most), name, ruler)
        self.chart.update()

    def show(self, document: Document, found: Decisions | None) -> None:
        self.decisions = shades_of(document, found, self.chart.output) if found else None
        self.chart.update()

    def paint(self, painter: QPainter) -> None:
        if shades := self.unit or self.decisions:
            shades.draw(painter, self.chart.axes)

    def legend(self) -> Legend:
        return [shades.scale] if (shades := self.unit or self.decisions) else ()

    def tip(self, at: QPointF) -> str:
        return self.chart.read_out(self.bench.document, self.chart.inputs_at(at))


class AnswerCurve(PlaneLayer):
    """For a single input: the outputs as curves, and the hovered unit's beside them."""

    curves: Sequence[tuple[str, str, Array]] = ()  # name, colour and points

    def follow(self, document: Document) -> None:
        self.curves = []
        if self.chart.is_map:
            return
        bounds, model = self.chart.axes.bounds, document.model()
        inputs = np.linspace(bounds.left, bounds.right, CURVE_STEPS)[:, None]
        outputs = model.predict(inputs).outputs.T
        curves = [("network", theme().text, outputs[self.chart.output])]
        if len(outputs) > 1 and document.data.schema.classes:
            colours = (class_colour(number).name() for number in range(len(outputs)))
            curves = list(zip(output_names(document), colours, outputs, strict=True))
        if unit := self.bench.selection.focus.hovered:
            values = model.read(inputs, [unit.node])[unit.node][:, unit.number]
            curves.append((unit_name(document.graph, unit.node, unit[1:]), theme().good, values))
        self.curves = [(name, colour, np.c_[inputs, values]) for name, colour, values in curves]

    def paint(self, painter: QPainter) -> None:
        for _, colour, points in self.curves:
            stroke(painter, [self.chart.axes.to_pixels(points)], colour, 2)

    def legend(self) -> Legend:
        keys = [Key(name, Mark(colour, "line")) for name, colour, _ in self.curves]
        return [Key("Output"), *keys] if keys else ()
