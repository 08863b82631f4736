"""Painting a unit's weights by hand, and testing it by drawing."""

from math import prod

import numpy as np

from playground.document.document import Document
from playground.document.edits import with_weights
from playground.explain.pictures.detectors import picture_link, unit_weights, weight_at
from playground.graph.model import Node, WeightRef
from playground.live.workbench import Workbench
from playground.nn.layers import Neurons
from playground.numerals import on_screen
from playground.ui.views.detectors.detail import Detail
from playground.ui.views.shown_picture import ShownPicture
from playground.ui.widgets.cell_grid import CellGrid
from playground.ui.widgets.controls import STRETCH, Grow, column, label, row, tool_button
from playground.ui.widgets.forms import NumberField

MOST_PIXELS = 256


class Painting(Detail):
    """Paint the selected unit's weights, then draw to find out what it detects."""

    title = "Paint and test"
    share = 300
    training_interval = 80

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.picture = ShownPicture(self)
        self.weights = CellGrid(
            "Weights", "Click, drag or press Space for +1; the right button or Shift gives −1. "
            "Painting a cell again gives 0. Or type any number.",
        )  # fmt: skip
        self.pixels = CellGrid("Drawing", "Click, drag or press Space to draw or rub out.")
        self.weights.editable = self.pixels.editable = True
        self.weights.typed.connect(self._set_weight)
        self.pixels.typed.connect(self._set_pixel)
        self.weights.brush = lambda value, other: 0 if value == (ink := -1 if other else 1) else ink
        self.pixels.brush = lambda value, other: 0 if other or value >= 0.5 else 1
        self.weights.finished.connect(bench.end_gesture)
        self.bias = NumberField("Bias", "Added to the weighted sum", self._set_bias)
        self.bias.setFixedWidth(56)
        self.working = label(wrap=True)
        zero = tool_button("eraser", "Set all of the unit's weights to 0", self._clear_weights)
        wipe = tool_button("eraser", "Clear the drawing", self._clear_drawing)
        left = row(label("Weights", "caption"), STRETCH, label("Bias", "caption"), self.bias, zero)
        right = row(label("Drawing", "caption"), STRETCH, self.picture.next_button(), wipe)
        sides = ((left, self.weights), (right, self.pixels))
        grids = (Grow(column(heading, Grow(grid), spacing=1)) for heading, grid in sides)
        self.setLayout(column(Grow(row(*grids, spacing=16)), self.working, spacing=3))

    @staticmethod
    def suits(document: Document, node: Node) -> bool:
        shape = document.data.schema.shape
        small = shape[0] == 1 and prod(shape) <= MOST_PIXELS
        return small and isinstance(node.kind, Neurons) and bool(picture_link(document.plan, node))

    def draw(self, document: Document) -> None:
        node, number = document.graph[self.unit.node], self.unit.number
        weights = document.answering_weights
        self.weights.show_numbers(unit_weights(weights, node)[number, 0])
        has_bias = node.key("bias") in weights
        bias = float(weights[node.key("bias")][number]) if has_bias else 0.0
        self.bias.setEnabled(has_bias)
        self.bias.show_value(round(bias, 3))
        if (picture := self.picture.of(document)) is None:
            return
        self.pixels.show_picture(picture)
        ((_, forward),) = document.model().passes(picture[None])
        total, output = (
            float(forward.read(node.id, each)[0, number]) for each in ("sums", "activations")
        )
        weighed, constant, summed, answer = (
            on_screen(round(value, 3)) for value in (total - bias, bias, total, output)
        )
        self.working.setText(
            f"Σ weight × pixel = {weighed};  with bias {constant}, the sum is {summed};  "
            f"the output is {answer}"
        )

    def _set_weight(self, row: int, column: int, value: float) -> None:
        self._set(self._weight(row, column), value, gesture=self)

    def _clear_weights(self) -> None:
        cells = {self._weight(*cell): 0 for cell in np.ndindex(self.weights.values.shape)}
        self.bench.apply("Clear weights", lambda document: with_weights(document, cells))

    def _set_bias(self, value: float) -> None:
        key = self.bench.document.graph[self.unit.node].key("bias")
        self._set(WeightRef(key, (self.unit.number,)), value)

    def _set(self, weight: WeightRef, value: float, gesture: object = None) -> None:
        self.bench.apply("Paint weights", lambda each: with_weights(each, {weight: value}), gesture)

    def _weight(self, row: int, column: int) -> WeightRef:
        plan, (node_id, number) = self.bench.document.plan, self.unit
        return weight_at(plan, plan.graph[node_id], number, (0, row, column))

    def _set_pixel(self, row: int, column: int, value: float) -> None:
        if (picture := self.picture.of(self.bench.document)) is not None:
            picture = picture.copy()
            picture[0, row, column] = np.clip(value, 0, 1)
            self.bench.selection.update(probe=picture)

    def _clear_drawing(self) -> None:
        self.bench.selection.update(probe=np.zeros(self.bench.document.data.schema.shape))
