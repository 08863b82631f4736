"""A table that asks only for the cells on screen, and copies to a spreadsheet."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QColor, QKeyEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QTableView

from playground.formats.spreadsheet import as_csv
from playground.numerals import format_number
from playground.ui.widgets import describe

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
_ROOT = QModelIndex()
_CENTRED = int(Qt.AlignmentFlag.AlignCenter)
_DISPLAY, _EDIT, _ALIGNMENT, _BACKGROUND = map(
    int, (Role.DisplayRole, Role.EditRole, Role.TextAlignmentRole, Role.BackgroundRole)
)


class Cells(QAbstractTableModel):
    """The optional hooks take a row and a column: `edited` also gets the text that was typed."""

    def __init__(self, table: QTableView) -> None:
        super().__init__(table)
        self.columns: Sequence[str] = ()
        self.rows: Sequence[Sequence[object]] = ()
        self.row_names: Sequence[str] = ()
        self.digits = 6
        self.shade: Callable[[int, int], QColor | None] | None = None
        self.editable: Callable[[int, int], bool] | None = None
        self.edited: Callable[[int, int, str], object] | None = None

    def rowCount(self, parent: Index = _ROOT) -> int:
        return len(self.rows)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return len(self.columns)

    def data(self, index: Index, role: int = _DISPLAY) -> Any:
        if role in (_DISPLAY, _EDIT):
            value = self.rows[index.row()][index.column()]
            if isinstance(value, float | np.floating):
                return "" if np.isnan(value) else format_number(float(value), self.digits)
            return "" if value is None else str(value)
        if role == _BACKGROUND and self.shade:
            return self.shade(index.row(), index.column())
        return _CENTRED if role == _ALIGNMENT else None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY) -> Any:
        if role != _DISPLAY:
            return None
        names = self.columns if orientation == Qt.Orientation.Horizontal else self.row_names
        return names[section] if section < len(names) else str(section + 1)

    def flags(self, index: Index) -> Qt.ItemFlag:
        editable = index.isValid() and self.editable and self.editable(index.row(), index.column())
        flags = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
        return flags | Qt.ItemFlag.ItemIsEditable if editable else flags

    def setData(self, index: Index, value: Any, role: int = _EDIT) -> bool:
        if self.edited and value != self.data(index):  # the shown digits must not round the value
            self.edited(index.row(), index.column(), str(value))
        return True


class Table(QTableView):
    def __init__(self, name: str, tip: str = "") -> None:
        super().__init__()
        describe(self, name, tip)
        self.cells = Cells(self)
        self.setModel(self.cells)
        self.setTabKeyNavigation(False)
        self.verticalHeader().setDefaultSectionSize(22)
        self.horizontalHeader().setDefaultSectionSize(76)

    def show_rows(
        self, columns: Sequence[str], rows: Sequence[Sequence[object]], names: Sequence[str] = ()
    ) -> None:
        """`rows` may be lazy. While the size stays, so do the selection and an open editor."""
        cells = self.cells
        resized = (len(rows), len(columns)) != (len(cells.rows), len(cells.columns))
        renamed = len(names) > 0 and names is not cells.row_names
        if resized:
            cells.beginResetModel()
        cells.columns, cells.rows, cells.row_names = columns, rows, names
        if resized:
            cells.endResetModel()
        elif renamed:  # the new names may need more room than the old
            cells.headerDataChanged.emit(Qt.Orientation.Vertical, 0, len(rows) - 1)
            self.updateGeometries()
        for part in (self, self.horizontalHeader(), self.verticalHeader()):
            part.viewport().update()

    def copy(self) -> None:
        """Copy the selected cells or, with at most one selected, the whole table."""
        cells, chosen = self.cells, self.selectedIndexes()
        rows: list[Sequence[object]] = [cells.columns, *cells.rows]
        if len(chosen) > 1:
            columns = sorted({index.column() for index in chosen})
            numbers = sorted({index.row() for index in chosen})
            rows = [[cells.rows[number][column] for column in columns] for number in numbers]
        QApplication.clipboard().setText(as_csv(rows, "\t"))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.matches(QKeySequence.StandardKey.Copy):
            self.copy()
        else:
            super().keyPressEvent(event)
