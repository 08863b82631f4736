"""The confusion matrix, and the examples behind it."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import QModelIndex
from PySide6.QtWidgets import QSizePolicy, QStackedWidget, QWidget

from playground.analysis.confusion import Confusion, confusion_of
from playground.analysis.examples import affordable, example, held_out
from playground.data.dataset import SETS, SetName
from playground.data.sources import Gate, Rows
from playground.document.document import Document
from playground.live.evaluations import checkpoint
from playground.live.workbench import Workbench
from playground.nn.arrays import Array
from playground.numerals import count
from playground.ui.cell_grid import CellGrid
from playground.ui.mosaic import Mosaic
from playground.ui.panel import View
from playground.ui.readout import Readout
from playground.ui.tables import Table
from playground.ui.widgets import Choice, column, label, row, tool_button

BY_HAND = 16  # so few examples are taken in at a glance
MOST_WHILE_TRAINING = 3_000
MOST_LISTED = 200
MOST_COLUMNS = 50


class ConfusionView(View):
    """Which classes are taken for which. Click a cell to see its examples."""

    name, title, pane = "confusion", "Confusion", "below"
    training_interval = 700

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        sets = {"train": "Training set", "tuning": "Tuning set", "test": "Test set"}
        self.set = Choice("Set", "The examples that are counted", sets, self._choose_set)
        self.summary = Readout()
        self.matrix = CellGrid("Confusion matrix", "Click to see these examples.", widest=2.4)
        self.matrix.explain = self._cell_text
        self.matrix.moved.connect(lambda answer, guess: self._open((answer, guess)))
        key = Readout()
        key.say("Rows are true classes, and columns the answers.")
        self._figure = QWidget()
        self._figure.setLayout(column(self.matrix, key, spacing=1))
        self.heading = label(role="heading")
        self.heading.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.worst = tool_button(
            "close", "Go back to the worst mistakes", partial(self._open, None)
        )
        self.pictures = Mosaic("Examples", "Click one to show it to the network.", 32, 72)
        self.pictures.chosen.connect(self._try)
        self.rows = Table("Examples", "Click one to show it to the network.")
        self.rows.cells.digits = 4
        self.rows.selectionModel().currentRowChanged.connect(self._try_row)
        self._examples = QStackedWidget()
        self._examples.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self._examples.addWidget(self.pictures)
        self._examples.addWidget(self.rows)
        top = row(self.heading, self.worst)
        top.setStretch(0, 1)
        beside = column(top, self._examples, self.summary, spacing=1)
        beside.setStretch(1, 1)
        layout = row(self._figure, beside, spacing=12)
        layout.setStretch(0, 1)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self.confusion: Confusion | None = None
        self._set_name: SetName | None = None  # until the user chooses, the held-out one
        self._cell: tuple[int, int] | None = None
        self._listed: Array = np.zeros(0, int)  # rows of the data set
        self.listen(bench.opened, self._start_afresh)

    @staticmethod
    def suits(document: Document) -> bool:
        data = document.data
        by_hand = isinstance(data, Gate) or (
            isinstance(data, Rows) and len(data.answers) <= BY_HAND
        )
        return bool(data.has_sets and data.schema.classes) and (data.schema.pictures or not by_hand)

    def tools(self) -> QWidget:
        return self.set

    def figure(self) -> QWidget:
        return self._figure

    def draw(self, document: Document) -> None:
        name, most = self._set_name, affordable(document.plan, seconds=10)
        if self.bench.training:
            most = min(affordable(document.plan, seconds=0.2), MOST_WHILE_TRAINING)
        self.evaluate_if_new(
            (*document.substance, name, most),
            lambda: confusion_of(document, name or held_out(document.dataset), most, checkpoint),
            self._show,
        )

    def table(self) -> Iterator[Sequence[object]]:
        classes = self.confusion.dataset.schema.classes if self.confusion else ()
        yield ("true class", *(f"read as {name}" for name in classes))
        if self.confusion:
            for name, counts in zip(classes, self.confusion.counts.tolist(), strict=True):
                yield (name, *counts)

    def _start_afresh(self) -> None:
        self._set_name = self._cell = None

    def _choose_set(self, key: str) -> None:
        self._set_name = next(name for name in SETS if name == key)
        self.cancel()
        self.summary.say("Counting…")
        self.invalidate()

    def _show(self, confusion: Confusion) -> None:
        self.confusion, counts = confusion, confusion.counts
        self.set.select(confusion.set_name)
        judged, right = len(confusion.rows), int(counts.trace())
        text = (
            f"{right:,} of {judged:,} right: {right / judged:.2%}"
            if judged
            else "This set is empty."
        )
        sampled = judged < len(confusion.dataset.rows[confusion.set_name])
        self.summary.say(f"{text} (a sample)" if sampled else text)
        self.matrix.names = confusion.dataset.schema.classes
        self.matrix.show_numbers(np.where(counts, counts, np.nan), 1, _shades(counts))
        self._open(self._cell if self._cell and max(self._cell) < len(counts) else None)

    def _open(self, cell: tuple[int, int] | None) -> None:
        """List the examples of a cell or, given None, the worst mistakes."""
        if (confusion := self.confusion) is None:
            return
        if cell != self._cell:
            self.pictures.select(None)
        self._cell, schema = cell, confusion.dataset.schema
        found = confusion.in_cell(*cell) if cell else confusion.mistakes()
        worst = "Worst mistakes: true → answer" if len(found) else "No mistakes"
        self.heading.setText(self._cell_text(*cell) if cell else worst)
        self.worst.setVisible(cell is not None)
        self.rows.horizontalHeader().setVisible(len(found) > 0)
        self.matrix.outline(*(range(index, index + 1) for index in cell) if cell else ())
        found = found[:MOST_LISTED]
        self._listed = confusion.rows[found]
        inputs = confusion.dataset.inputs[self._listed]
        pairs = [
            (schema.classes[confusion.answers[each]], schema.classes[confusion.guesses[each]])
            for each in found
        ]
        self._examples.setCurrentWidget(self.pictures if schema.pictures else self.rows)
        if schema.pictures:
            self.pictures.show_pictures(inputs, [] if cell else ["→".join(pair) for pair in pairs])
            return
        if scaling := schema.input_scaling:
            inputs = inputs * scaling.deviations + scaling.means
        parts = zip(pairs, confusion.losses[found], inputs[:, :MOST_COLUMNS], strict=True)
        self.rows.show_rows(
            ("true", "answer", "loss", *schema.input_names[:MOST_COLUMNS]),
            [(*pair, loss, *values) for pair, loss, values in parts],
            [str(number + 1) for number in self._listed],
        )

    def _cell_text(self, answer: int, guess: int) -> str:
        if self.confusion is None:
            return ""
        classes, counts = self.confusion.dataset.schema.classes, self.confusion.counts
        return (
            f"{counts[answer, guess]:,} of {count(counts[answer].sum(), 'example')} of "
            f"“{classes[answer]}” read as “{classes[guess]}”"
        )

    def _try_row(self, index: QModelIndex) -> None:
        if index.isValid():
            self._try(index.row())

    def _try(self, number: int) -> None:
        if (
            self.confusion
            and self.confusion.dataset.schema.shape == self.bench.document.data.schema.shape
        ):
            self.pictures.select(number)
            self.bench.selection.update(
                probe=example(self.confusion.dataset.inputs, self._listed[number])
            )


def _shades(counts: Array) -> Array:
    """From -1 to 1. Mistakes have a scale of their own, or a good network's would not show."""
    right = np.diag(np.diag(counts))
    wrong = counts - right
    shades: Array = 0.6 * right / max(right.max(), 1) - 0.9 * wrong / max(wrong.max(), 1)
    return shades
