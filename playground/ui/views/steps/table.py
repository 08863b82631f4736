"""The textbook's table, growing a row at a time."""

from collections.abc import Iterable, Sequence
from functools import lru_cache, partial
from operator import itemgetter

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QApplication, QHeaderView, QWidget

from playground.document.document import Document
from playground.explain.steps.answer_key import (
    MOST_RECENT_ROWS,
    AnswerKey,
    Column,
    answer_key,
    recent_key,
)
from playground.explain.steps.single_unit import is_single_unit
from playground.formats.spreadsheet import as_csv
from playground.live.evaluations import checkpoint
from playground.live.pace import is_exercise
from playground.live.workbench import Workbench
from playground.numerals import format_number
from playground.ui.colours import sign_colour
from playground.ui.panel import View
from playground.ui.theme import font, zoomed
from playground.ui.widgets.controls import column, label, row, tool_button
from playground.ui.widgets.tables import Table

MOST_WEIGHTS = 300
ROW_HEIGHT = 20
MEASURED_ROWS = 16  # for the widths of the columns
SHOWN_DIGITS = {"float64": 9, "float32": 4}
_LETTERS = {"target": "T", "sum": "in", "output": "O", "delta": "Δ", "change": "Δw", "weight": "w"}
OF_PERCEPTRON = ("input", "target", "sum", "output", "change", "weight")


class KeyTable(Table):
    """Copied whole, it has every column under its full name."""

    key = AnswerKey((), ())

    def copy_whole(self) -> None:
        QApplication.clipboard().setText(as_csv(self.key.as_table(), "\t"))


class TableView(View):
    """The answer key: a row for each recent example, with every sum, output, Δ, Δw and w."""

    name, title, pane = "table", "Table", "curves"
    training_interval = 400

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.grid = KeyTable("Answer key", "Rows are numbered epoch · example")
        self.grid.cells.shade = self._shade
        self.grid.setFont(font(12))
        self.grid.verticalHeader().setDefaultSectionSize(zoomed(ROW_HEIGHT))
        self.grid.horizontalHeader().setMinimumSectionSize(24)
        self.grid.setHorizontalScrollMode(QHeaderView.ScrollMode.ScrollPerPixel)
        self.grid.setStyleSheet(
            f"QHeaderView::section {{ padding: 1px 2px; font-size: {zoomed(11)}px; }}"
        )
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
        self.keep(self.everything)
        self._columns: list[Column] = []

    @staticmethod
    def suits(document: Document) -> bool:
        return max(document.plan.size, document.plan.activations) <= MOST_WEIGHTS

    @staticmethod
    def leads(document: Document) -> bool:
        return is_exercise(document)

    @staticmethod
    def is_empty(bench: Workbench) -> bool:
        return bench.document.run is None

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
        # Rows that have scrolled out of sight are not worth taking time from training for.
        in_sight = self.height() // ROW_HEIGHT + document.settings.batch_size
        rows = min(in_sight, MOST_RECENT_ROWS) if self.bench.runner.order else MOST_RECENT_ROWS
        compute = partial(recent_key, document, self.bench.timeline, checkpoint, rows)
        self.evaluate_if_new((document.run, document.graph, rows), compute, self._show)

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
        shown = _shown(columns, brief)
        self._columns = [columns[number] for number in shown]
        grid.cells.digits = SHOWN_DIGITS[document.settings.precision]
        across, headings = grid.horizontalScrollBar().value(), _headings(columns, brief, single)
        settled = headings is grid.cells.columns and self.bench.runner.order and grid.cells.rows
        cells = [*map(itemgetter(*shown), rows)] if rows else []
        grid.show_rows(headings, cells, _row_names(grid.key, document.data.schema.classes))
        if not settled:
            self._fit_columns()
        grid.scrollToBottom()
        grid.horizontalScrollBar().setValue(across)

    def _fit_columns(self) -> None:
        cells = self.grid.cells
        telling = [*cells.rows[:: len(cells.rows) // MEASURED_ROWS + 1], *cells.rows[-1:]]
        for number, heading in enumerate(cells.columns):
            letters = _letters((entries[number] for entries in telling), cells.digits)
            letters = max(letters, *map(len, heading.split("\n")))
            self.grid.setColumnWidth(number, max(zoomed(7 * letters + 12), 30))

    def _shade(self, row_number: int, column_number: int) -> QColor | None:
        """Changes of a weight stand out, in the colour of their sign."""
        value = self.grid.cells.rows[row_number][column_number]
        changed = self._columns[column_number].kind == "change" and value
        if not (changed and isinstance(value, float)):
            return None
        colour = sign_colour(value)
        colour.setAlpha(46)
        return colour


def _row_names(key: AnswerKey, classes: Sequence[str]) -> list[str]:
    """Epoch · example and, unless the targets are the classes' very names, the class."""
    places = [n for n, each in enumerate(key.columns) if each.kind == "target"]
    names = [f"{entries[0]} · {entries[1]}" for entries in key.rows]
    targets = [[entries[place] for place in places] for entries in key.rows]
    if not classes or (classes == ("0", "1") and all(each in ([0], [1]) for each in targets)):
        return names
    return [name + _class_note(each, classes) for name, each in zip(names, targets, strict=True)]


def _class_note(targets: Sequence[object], classes: Sequence[str]) -> str:
    """Empty for a row from before the data changed, whose targets stand for none of these."""
    if len(targets) == 1 and len(classes) == 2:
        return f" · class {classes[targets[0] == 1]}" if targets[0] in (-1, 0, 1) else ""
    fits = len(targets) == len(classes) and 1 in targets
    return f" · class {classes[targets.index(1)]}" if fits else ""


def _shown(columns: Sequence[Column], brief: bool) -> list[int]:
    kinds = enumerate(each.kind for each in columns)
    return [n for n, kind in kinds if (kind in OF_PERCEPTRON if brief else kind != "place")]


@lru_cache(maxsize=1)
def _headings(columns: tuple[Column, ...], brief: bool, single: bool) -> list[str]:
    return [column_heading(columns[number], single, columns) for number in _shown(columns, brief)]


def _letters(values: Iterable[object], digits: int) -> int:
    """How wide a column must be. One that uses all its digits gets room for any number."""
    longest = 1
    for value in (each for each in values if isinstance(each, float)):
        longest = max(longest, len(format_number(value, digits)))
        if longest > digits:
            return digits + len("−0.000")
    return longest


def column_heading(column: Column, single: bool, columns: Sequence[Column]) -> str:
    """Two short lines. A network of one unit need not repeat that unit's name."""
    if column.kind not in _LETTERS:
        return column.subject.replace("half ", "½ ")
    subject = column.subject.replace("->", "→")
    if single:
        subject = subject.rpartition("→")[0]
    hidden = column.kind == "output" and Column("target", column.subject) not in columns
    return f"{'a' if hidden else _LETTERS[column.kind]}\n{subject}".strip()
