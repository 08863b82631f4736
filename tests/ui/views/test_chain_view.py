import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from playground.document.options import with_options
from playground.formats.opening import open_source
from playground.graph.model import WeightRef
from tests.ui.driving import settle


def chain_view(window):
    view = window.desk.show_view("chain-rule")
    settle(window)
    view.grab()
    return view


def test_a_click_on_a_link_follows_its_weight_everywhere(open_window):
    window = open_window("backprop-by-hand")
    view = chain_view(window)
    at = view.drawing.middle_of(view.drawing.chain.paths[1].edges[3])
    assert "O_y2·(1 − O_y2)\n= 0.773 × (1 − 0.773)\n= 0.176" in view.drawing.tip(at)
    weight = WeightRef("h1->y1", (0, 0))
    at = view.drawing.middle_of(next(e for e in view.drawing.chain.edges if e.weight == weight))
    QTest.mouseClick(view.chart.viewport(), Qt.MouseButton.LeftButton, pos=at.toPoint())
    settle(window)
    assert window.bench.selection.focus.weights == (weight,)
    heading, *factors, total = view.table()
    assert [row[3] for row in factors] == ["a_h1", "O_y1·(1 − O_y1)", "O_y1 − T_y1"]
    assert total[heading.index("value")] == pytest.approx(0.082167041)
    assert view.choice.currentText() == "h1 → y1"


def test_the_keys_choose_a_weight_and_stepping_changes_the_example(open_window):
    window = open_window("xor-by-hand")
    view = chain_view(window)
    QTest.keyClick(view.choice, Qt.Key.Key_Down)
    for _ in range(2):
        window.bench.step("example")
        settle(window)
    assert window.bench.selection.focus.weights == (view.drawing.chain.followed,)
    assert view.choice.currentText() == "x2 → or"
    assert "example 2 of 4" in view.heading.text()
    assert view.drawing.chain.paths[0].edges[0].slope == 1
    assert "A step is flat" in view.caption.text()


def test_a_large_network_is_told_so(open_window):
    view = chain_view(open_window(with_options(open_source("circle"), {"hidden": 20})))
    assert not view.chart.isVisible() and "too large" in view.excuse.text()
