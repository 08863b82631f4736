"""A layer's weights as a matrix, and linear layers as their product."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import QModelIndex
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QWidget

from playground.analysis.matrices import Layer, layers_of, linear_runs, product
from playground.document.document import Document
from playground.document.edits import with_weights
from playground.graph.kinds import Neurons
from playground.graph.model import WeightRef
from playground.live.workbench import Workbench
from playground.nn.arrays import Array
from playground.numerals import parse_number
from playground.ui.colours import sign_colour, tinted
from playground.ui.panel import View
from playground.ui.tables import Table
from playground.ui.widgets import Choice, column, label, row


class MatrixView(View):
    """The weights of a layer as a matrix: a row for each unit, and a column for each source."""

    name, title, pane = "matrix", "Matrix", "below"
    needs_working_network = False
    training_interval = 200

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.choice = Choice("Layer", "Whose weights are shown", {}, lambda _: self.invalidate())
        self.choice.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToContents)
        self.caption = label(role="caption")
        self.grid = Table("Weights", "Double-click a weight, or just type, to change it")
        cells = self.grid.cells
        cells.digits, cells.shade = 4, self._shade
        cells.editable = lambda row, column: self._weight(row, column) is not None
        cells.edited = self._edit
        self.grid.clicked.connect(self._select)
        self._run: Sequence[Layer] = ()
        self._matrix: Array = np.empty((0, 0))
        self._followed: tuple[str, ...] = ()
        top = row(self.choice, self.caption)
        top.setStretch(1, 1)
        self.setLayout(column(top, self.grid, spacing=2))

    @staticmethod
    def suits(document: Document) -> bool:
        return any(isinstance(node.kind, Neurons) for node in document.graph.nodes)

    def draw(self, document: Document) -> None:
        layers = layers_of(document.plan)
        runs = {layer.units.nodes[0]: [layer] for layer in layers}
        runs |= {f"product {run[0].units.nodes[0]}": run for run in linear_runs(layers)}
        self.choice.offer({key: _title(run) for key, run in runs.items()})
        self._follow_selection(layers)
        if run := runs.get(self.choice.key):
            self.evaluate_if_new(
                (*document.substance, self.choice.key),
                partial(_numbers, document, run),
                partial(self._show, run),
            )

    def figure(self) -> QWidget:
        return self.grid

    def table(self) -> Iterator[Sequence[object]]:
        cells = self.grid.cells
        yield ["unit", *cells.columns]
        for name, values in zip(cells.row_names, cells.rows, strict=True):
            yield [name, *(None if value != value else value for value in values)]

    def _follow_selection(self, layers: Sequence[Layer]) -> None:
        focus, slots = self.bench.selection.focus, self.bench.document.plan.slots
        nodes = focus.nodes or tuple(slots[key].node for key, _ in focus.weights if key in slots)
        if nodes != self._followed:
            self._followed = nodes
            for layer in layers:
                if nodes and nodes[-1] in layer.units.nodes:
                    self.choice.select(layer.units.nodes[0])

    def _show(self, run: Sequence[Layer], matrix: Array) -> None:
        self._run, self._matrix = run, matrix
        units, sources = run[-1].units, run[0].sources
        self.grid.show_rows(run[0].headings, list(matrix), units)
        size = f"{len(units):,}×{len(sources):,}"
        self.caption.setText(
            f"sums = W · inputs + bias, where W is {size}. A blank is a missing link."
            if len(run) == 1
            else f"These {len(run)} layers compute the same sums as this one {size} layer."
        )

    def _weight(self, row: int, column: int) -> WeightRef | None:
        current = len(self._run) == 1 and self._run[0].plan is self.bench.document.plan
        return self._run[0].weight(row, column) if current else None

    def _shade(self, row: int, column: int) -> QColor | None:
        value = float(self._matrix[row, column])
        if not np.isfinite(value):
            return None
        return QColor(tinted(sign_colour(value), 0.6 * abs(value) / (abs(value) + 1)))

    def _select(self, index: QModelIndex) -> None:
        if weight := self._weight(index.row(), index.column()):
            self.bench.selection.update(nodes=(), unit=None, weights=(weight,))

    def _edit(self, row: int, column: int, text: str) -> None:
        if weight := self._weight(row, column):
            self.bench.apply(
                "Change weight",
                lambda document: with_weights(document, {weight: parse_number(text)}),
            )


def _numbers(document: Document, run: Sequence[Layer]) -> Array:
    if len(run) == 1:
        return run[0].matrix(document.weights, missing=np.nan)
    return product(run, document.weights)


def _title(run: Sequence[Layer]) -> str:
    return run[0].name if len(run) == 1 else f"Product: {run[0].name} to {run[-1].name}"
