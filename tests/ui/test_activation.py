import numpy as np
from pytest import approx

from playground.formats.opening import open_source
from playground.ui.views.activation import ActivationView
from tests.ui.driving import settle


def test_it_suits_only_networks_of_single_units():
    names = ("or", "backprop-by-hand", "circle", "relu-softmax-by-hand", "lenet5")
    assert [name for name in names if ActivationView.suits(open_source(name))] == list(names[:2])


def test_it_follows_the_selected_unit_and_the_input(open_window):
    window = open_window("backprop-by-hand")
    view = window.desk.show_view("activation")
    window.bench.selection.select_unit("h1", 0)
    window.bench.selection.update(probe=np.array([0.05, 0.1]))
    settle(window)
    view.grab()
    assert view.chart.titles[0] == "Sum of h1"
    assert view.graphs.marked == approx(0.3775)
    assert [key.value for key in view.graphs.legend()[2:]] == ["0.593", "0.241"]
    _, *rows = view.table()
    assert rows[len(rows) // 2] == approx([0, 0.5, 0.25])


def test_it_marks_the_example_in_hand_once_the_unit_has_its_sum(open_window, qtbot):
    window = open_window("backprop-by-hand")
    view, marks = window.desk.show_view("activation"), []
    for _ in range(3):  # the example, the hidden units, the outputs
        window.desk.transport.step.click()
        qtbot.waitUntil(lambda: not window.bench.stepper.moving)
        settle(window)
        marks.append(view.graphs.marked)
    assert marks == [None, None, approx(1.10590597)]
