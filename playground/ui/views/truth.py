"""The whole truth table."""

import numpy as np
from PySide6.QtCore import QModelIndex
from PySide6.QtGui import QColor

from playground.document.document import Document
from playground.explain.steps.truth import truth_table, truth_values
from playground.explain.wording import input_names
from playground.live.workbench import Workbench
from playground.ui.colours import sign_colour, tinted
from playground.ui.panel import Numbers, View
from playground.ui.theme import theme
from playground.ui.widgets.controls import column
from playground.ui.widgets.tables import Table


class TruthView(View):
    """What every unit does for each combination of inputs. Click a row to see it on the canvas."""

    name, title, pane = "truth", "Truth table", "below"
    training_interval = 100

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.grid = Table("Truth table", "Click a row to set the inputs to it")
        self.grid.setSelectionBehavior(Table.SelectionBehavior.SelectRows)
        self.grid.stretch_columns(58)
        self.grid.verticalHeader().hide()
        self.grid.cells.digits, self.grid.cells.shade = 3, self._shade
        self.grid.clicked.connect(self._probe)
        self.grid.activated.connect(self._probe)
        self._inputs = 0
        self.setLayout(column(self.grid))

    @staticmethod
    def suits(document: Document) -> bool:
        return truth_values(document.data, document.seed) is not None

    def draw(self, document: Document) -> None:
        if not self.is_new(document.substance):
            return
        found, schema = truth_table(document), document.data.schema
        self._inputs = schema.size
        names = input_names(schema)
        rows = [
            [*inputs, *values, answer, target, target and ("yes" if answer == target else "no")]
            for inputs, values, answer, target in zip(
                found.inputs.tolist(), found.unit_values.tolist(), found.answers, found.targets,
                strict=True,
            )
        ]  # fmt: skip
        self.grid.show_rows([*names, *found.unit_names, "Answer", "Target", "Right?"], rows)

    def table(self) -> Numbers:
        return [self.grid.cells.columns, *self.grid.cells.rows]

    def _shade(self, row: int, column: int) -> QColor | None:
        cells, look = self.grid.cells, theme()
        value = cells.rows[row][column]
        if column == len(cells.columns) - 1 and value:
            return QColor(tinted(look.good if value == "yes" else look.danger, 0.22))
        if column >= self._inputs and isinstance(value, float) and abs(value) > 0:
            return QColor(tinted(sign_colour(value), 0.3 * min(abs(value), 1)))
        return None

    def _probe(self, index: QModelIndex) -> None:
        inputs = np.array(self.grid.cells.rows[index.row()][: self._inputs])
        self.bench.selection.update(probe=self.bench.document.data.schema.prepared(inputs))
