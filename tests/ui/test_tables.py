from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from playground.ui.widgets.tables import Table


def table_of(qtbot, rows):
    table = Table("Numbers")
    qtbot.addWidget(table)
    table.show_rows(["a", "b"], rows)
    return table


def test_a_minus_is_typeset_on_screen_but_not_for_typing_or_copying(qtbot):
    table = table_of(qtbot, [[-0.5, -2]])
    cells, edits = table.cells, []
    assert [cells.index(0, place).data() for place in (0, 1)] == ["−0.5", "−2"]
    assert cells.index(0, 0).data(Qt.ItemDataRole.EditRole) == "-0.5"
    cells.edited = lambda *edit: edits.append(edit)
    cells.setData(cells.index(0, 0), "-0.5")
    assert not edits
    table.copy()
    assert QApplication.clipboard().text() == "a\tb\n-0.5\t-2\n"


def test_selecting_everything_looks_only_at_the_cells_on_screen(qtbot):
    table, asked = table_of(qtbot, [[1.0, 2.0]] * 10_000), set()
    table.cells.editable = lambda row, _: asked.add(row)
    table.selectAll()
    table.grab()
    assert tuple(map(len, table.chosen())) == (10_000, 2) and len(asked) < 100
