"""The textbook's table, growing a row at a time."""

from collections.abc import Iterable, Sequence
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QApplication, QHeaderView, QWidget

from playground.analysis.answer_key import AnswerKey, Column, answer_key, recent_key
from playground.analysis.single_unit import is_single_unit
from playground.document.document import Document
from playground.formats.spreadsheet import as_csv
from playground.live.evaluations import checkpoint
from playground.live.pace import is_exercise
from playground.live.workbench import Workbench
from playground.numerals import format_number
from playground.ui.panel import View
from playground.ui.tables import Table
from playground.ui.theme import font, theme
from playground.ui.widgets import column, label, row, tool_button

MOST_WEIGHTS = 300
MEASURED_ROWS = 16  # for the widths of the columns
SHOWN_DIGITS = {"float64": 9, "float32": 4}
_LETTERS = {"target": "T", "sum": "in", "output": "O", "delta": "Δ", "change": "Δw", "weight": "w"}
OF_PERCEPTRON = ("input", "target", "sum", "output", "change", "weight")


class KeyTable(Table):
    """Copied whole, it has every column under its full name."""

    key = AnswerKey((), ())

    def copy(self) -> None:
        if len(self.selectedIndexes()) > 1:
            super().copy()
        else:
            self.copy_whole()

    def copy_whole(self) -> None:
        QApplication.clipboard().setText(as_csv(self.key.as_table(), "\t"))


class TableView(View):
    """The answer key: a row for each recent example, with every sum, output, Δ, Δw and w."""

    name, title, pane = "table", "Table", "curves"
    training_interval = 400

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.grid = KeyTable("Answer key", "Rows are numbered epoch · example. Ctrl+C copies.")
        self.grid.cells.shade = self._shade
        self.grid.setFont(font(12))
        self.grid.verticalHeader().setDefaultSectionSize(20)
        self.grid.horizontalHeader().setMinimumSectionSize(24)
        self.grid.setHorizontalScrollMode(QHeaderView.ScrollMode.ScrollPerPixel)
        self.grid.setStyleSheet("QHeaderView::section { padding: 1px 2px; font-size: 11px; }")
        self.empty = label("Step or train, and the table grows a row at a time.", "muted")
        self.empty.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.everything = tool_button(
            "table-column-plus-after", "Also show the errors and Δ", self._arrange, checkable=True
        )
        self.copy = tool_button(
            "content-copy", "Copy the table for a spreadsheet", self.grid.copy_whole
        )
        self._tools = QWidget(self)
        self._tools.setLayout(row(self.everything, self.copy, spacing=2))
        self._tools.hide()
        self.setLayout(column(self.grid, self.empty, spacing=0))
        self._columns: list[Column] = []

    @staticmethod
    def suits(document: Document) -> bool:
        return max(document.plan.size, document.plan.activations) <= MOST_WEIGHTS

    @staticmethod
    def leads(document: Document) -> bool:
        return is_exercise(document)

    def tools(self) -> QWidget:
        return self._tools

    def figure(self) -> QWidget:
        return self.grid

    def table(self) -> Iterable[Sequence[object]]:
        return self.grid.key.as_table()

    def draw(self, document: Document) -> None:
        if document.run is None:
            self.cancel()
            self._show(answer_key(document.plan, ()))
            return
        compute = partial(recent_key, document, self.bench.timeline, checkpoint)
        self.evaluate_if_new((document.run, document.graph), compute, self._show)

    def _show(self, key: AnswerKey) -> None:
        if key != self.grid.key:
            self.grid.key = key
            self._arrange()

    def _arrange(self) -> None:
        document, grid, (columns, rows) = self.bench.document, self.grid, self.grid.key
        single = is_single_unit(document.plan)
        brief = single and not self.everything.isChecked()
        self.everything.setVisible(single)
        self.empty.setVisible(not rows)
        shown = [
            number
            for number, each in enumerate(columns)
            if (each.kind in OF_PERCEPTRON if brief else each.kind != "place")
        ]
        self._columns = [columns[number] for number in shown]
        grid.cells.digits = SHOWN_DIGITS[document.settings.precision]
        across = grid.horizontalScrollBar().value()
        headings = [column_heading(each, single, columns) for each in self._columns]
        cells = [[entries[number] for number in shown] for entries in rows]
        grid.show_rows(headings, cells, [f"{entries[0]} · {entries[1]}" for entries in rows])
        telling = cells[:: len(cells) // MEASURED_ROWS + 1] + cells[-1:]
        for number, heading in enumerate(headings):
            texts = [format_number(entries[number] or 0, grid.cells.digits) for entries in telling]
            letters = max(map(len, [*heading.split("\n"), *texts]))
            spare = letters > grid.cells.digits  # a row that was not measured may be longer
            grid.setColumnWidth(number, max(7 * (letters + 2 * spare) + 12, 30))
        grid.scrollToBottom()
        grid.horizontalScrollBar().setValue(across)

    def _shade(self, row_number: int, column_number: int) -> QColor | None:
        """Changes of a weight stand out, in the colour of their sign."""
        value = self.grid.cells.rows[row_number][column_number]
        if (
            self._columns[column_number].kind != "change"
            or not isinstance(value, float)
            or not value
        ):
            return None
        colour = QColor(theme().negative if value < 0 else theme().positive)
        colour.setAlpha(46)
        return colour


def column_heading(column: Column, single: bool, columns: Sequence[Column]) -> str:
    """Two short lines. A network of one unit need not repeat that unit's name."""
    if column.kind not in _LETTERS:
        return column.subject.replace("half ", "½ ")
    subject = column.subject.replace("->", "→")
    if single:
        subject = subject.rpartition("→")[0]
    hidden = column.kind == "output" and Column("target", column.subject) not in columns
    return f"{'a' if hidden else _LETTERS[column.kind]}\n{subject}".strip()
