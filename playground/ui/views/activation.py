"""A unit's activation function and its derivative."""

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainter

from playground.arrays import Array
from playground.document.document import Document
from playground.explain.spaces.plane import Bounds
from playground.graph.model import Node
from playground.live.workbench import Workbench
from playground.nn.activations import ACTIVATIONS
from playground.numerals import on_screen
from playground.ui.chart.canvas import Chart, Layer
from playground.ui.chart.legend import Key, Legend
from playground.ui.chart.marks import Mark
from playground.ui.chart.strokes import ring, stroke
from playground.ui.panel import Numbers, View
from playground.ui.theme import theme
from playground.ui.widgets.controls import column

REACH = 5.0  # the sums that are always shown run from minus this to plus this
SAMPLES = 401


class Graphs(Layer):
    activation = ACTIVATIONS["identity"]
    marked: float | None = None  # the unit's sum for the input on show, or the example in hand

    def rows(self, sums: Array) -> Array:
        """(N, 3): each sum, its output and the derivative there."""
        return np.column_stack([sums, self.activation(sums), self.activation.slope(sums)])

    def shown(self) -> Array:
        return self.rows(np.linspace(self.chart.home.left, self.chart.home.right, SAMPLES))

    def paint(self, painter: QPainter) -> None:
        to_pixels, look, rows = self.chart.axes.to_pixels, theme(), self.shown()
        stroke(painter, [to_pixels(rows[:, :2])], look.accent, 2.2)
        stroke(painter, [to_pixels(rows[:, ::2])], look.warning, 1.8, dashed=True)
        if self.marked is not None:
            total, output, slope = self.rows(np.array([self.marked]))[0]
            ring(painter, to_pixels((total, output)), 4, look.accent)
            ring(painter, to_pixels((total, slope)), 4, look.warning)

    def legend(self) -> Legend:
        look, (total, output, slope) = theme(), self._written(self.marked)
        return [
            Key(self.activation.label),
            *([Key("Sum", Mark(look.text, "ring"), total)] if total else []),
            Key("Output", Mark(look.accent, "line"), output),
            Key("Derivative", Mark(look.warning, "dashes"), slope),
        ]

    def tip(self, at: QPointF) -> str:
        total = round(float(self.chart.axes.to_data(at)[0]), 1)
        return "sum {}\noutput {}\nderivative {}".format(*self._written(total))

    def _written(self, total: float | None) -> list[str]:
        if total is None:
            return [""] * 3
        return [on_screen(value, 3) for value in self.rows(np.array([total]))[0]]


class ActivationView(View):
    """The activation function of the selected unit, or of the output, and its derivative."""

    name, title, pane = "activation", "Activation", "below"

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.chart = chart = Chart("The activation function", movable=False, legend_width=136)
        self.graphs = Graphs(chart, bench)
        chart.layers = [self.graphs]
        self.setLayout(column(chart))

    @staticmethod
    def suits(document: Document) -> bool:
        """Networks that are wired unit by unit."""
        units = (*document.graph.hidden, *document.graph.outputs)
        return bool(document.graph.outputs) and all(_is_single(document, node) for node in units)

    def table(self) -> Numbers:
        return [("sum", "output", "derivative"), *self.graphs.shown().tolist()]

    def draw(self, document: Document) -> None:
        graph, focus = document.graph, self.bench.selection.focus
        moment = self.bench.stepper.moment
        if not self.is_new((*document.substance, focus, moment)):
            return
        selected = (node for node in (*graph.hidden, *graph.outputs) if node.id in focus.nodes)
        unit, total = next(selected, graph.outputs[0]), None
        if focus.probe is not None:
            total = document.model().read(focus.probe[None], [unit.id], "sums")[unit.id].item()
        elif (
            moment and moment.update.before.graph is graph and moment.has_passed("forward", unit.id)
        ):
            total = moment.update.sums(unit.id)[moment.example].item()
        self.graphs.activation = ACTIVATIONS[unit.activation]
        self.graphs.marked = total if total is not None and np.isfinite(total) else None
        reach = max(REACH, 1.1 * abs(self.graphs.marked or 0))
        heights = self.graphs.rows(np.array([-reach, 0, reach]))[:, 1:]
        rim = 0.1 * np.ptp(heights)
        self.chart.home = Bounds(-reach, reach, heights.min() - rim, heights.max() + rim)
        self.chart.titles = (f"Sum of {unit.name}", "Output")
        self.chart.update()


def _is_single(document: Document, node: Node) -> bool:
    return document.plan.shapes.get(node.id) == (1,) and not ACTIVATIONS[node.activation].joint
