"""Controls that are used before the window has caught up, and text that was never entered."""

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton
from shiboken6 import isValid

import playground
from playground.document.options import with_options
from playground.formats import nnpg
from playground.formats.opening import open_source
from playground.ui.files import documents as files
from playground.ui.widgets.dialogs import Answer
from tests.ui.driving import click, settle, type_into


def rate_field(window):
    return window.desk.sidebar.show_panel("Training").form.controls["learning_rate"]


def press_save(window):
    QTest.keySequence(window.focusWidget(), QKeySequence(QKeySequence.StandardKey.Save))


def test_a_view_is_drawn_as_soon_as_it_is_shown(open_window):
    window = open_window("iris")
    window.switch_presenting()
    planes = window.desk.show_view("boundary").planes
    assert planes.across.count() == planes.up.count() == 4


def test_a_view_that_rests_during_training_follows_a_new_network_at_once(open_window):
    window = open_window("lenet5")
    sliding = window.desk.show_view("sliding")
    window.bench.train()
    sliding.draw_now()
    window.bench.apply("Widen", lambda document: with_options(document, {"conv1.filters": 9}))
    assert sliding.map.count() == 9


@pytest.mark.topic("digits")
def test_a_detector_can_be_painted_as_soon_as_it_is_shown(open_window):
    window = open_window("paint-a-detector")
    window.switch_theme()
    painting = window.desk.show_view("detectors").details[0]
    type_into(painting.bias, "3")
    node = window.bench.document.graph[painting.unit.node]
    assert window.bench.document.weights[node.key("bias")][painting.unit.number] == 3


@pytest.mark.parametrize("name", ["circle", "lenet5"])
def test_unentered_text_does_not_reach_the_next_network(open_window, name):
    window = open_window("lenet5")
    stride = window.desk.show_view("sliding").fields["stride"]
    type_into(stride, "2", enter=False)
    window.bench.open(opened := open_source(name))
    stride.clearFocus()
    settle(window)
    assert window.bench.document is opened


def test_saving_takes_a_number_that_was_not_entered(open_window, tmp_path):
    window = open_window()
    window.files.save_to(path := tmp_path / "work.nnpg")
    type_into(field := rate_field(window), "1/4", enter=False)
    press_save(window)
    assert nnpg.load(path).settings.learning_rate == 0.25
    assert field.hasFocus() and not window.bench.unsaved


def test_saving_takes_an_answer_that_was_not_entered(open_window, tmp_path):
    window = open_window("lesson-backprop")
    window.files.save_to(path := tmp_path / "work.nnpg")
    exercise = window.desk.show_view("exercise")
    exercise.grid.setFocus()
    exercise.grid.confirmed.emit()  # on to the first blank
    type_into(window.focusWidget(), "1/4", enter=False)
    press_save(window)
    assert list(nnpg.load(path).work.answers.values()) == ["1/4"]


def test_a_button_that_takes_no_focus_still_takes_the_number(open_window):
    window = open_window()
    type_into(rate_field(window), "1/4", enter=False)
    window.desk.transport.train.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # as on a Mac
    click(window.desk.transport.train)
    assert window.bench.runner.order.document.settings.learning_rate == 0.25


def test_closing_asks_about_a_number_that_was_not_entered(open_window, monkeypatch):
    monkeypatch.setattr(files, "ask", lambda *_: Answer.Cancel)
    window = open_window()
    type_into(rate_field(window), "1/4", enter=False)
    assert not window.close()
    assert window.bench.document.settings.learning_rate == 0.25


def test_a_slip_that_is_left_behind_is_pointed_out(open_window):
    window = open_window()
    type_into(rate_field(window), "abc", enter=False)
    window.gallery_button.setFocus()
    assert window.desk.notice.message.text().startswith("Learning rate was not changed. “abc”")


def test_an_answer_counts_as_soon_as_it_is_entered(open_window):
    window = open_window("lesson-backprop")
    grid = window.desk.show_view("exercise").grid
    grid.setFocus()
    grid.confirmed.emit()
    type_into(window.focusWidget(), "1/4")
    assert list(window.bench.document.work.answers.values()) == ["1/4"]


@pytest.mark.parametrize("example", ["or-learning", "iris", "lenet5"])
def test_every_control_works_while_results_are_still_on_their_way(open_window, example):
    network = playground.load(example, **({"train_size": 20} if example == "lenet5" else {}))
    network.train(1)
    window, used = open_window("sine"), 0
    window.bench.open(network.document)
    for pane in window.desk.panes.values():
        for kind in pane.offered:
            window.desk.show_view(kind.name)
            for control in pane.findChildren(QAbstractButton):
                if control.isCheckable() and control.isVisible():
                    control.click()
                    used += 1
            window.bench.open(network.document)
    assert used >= 3


def test_a_click_may_enter_a_number_that_replaces_what_was_clicked(open_window):
    window = open_window("lenet5")
    mosaic = window.desk.show_view("maps").mosaics["conv1"]
    window.bench.selection.update(nodes=("conv1",))
    settle(window)
    type_into(window.desk.sidebar.inspector.node.form.controls["filters"], "9", enter=False)
    click(mosaic)
    assert isValid(mosaic)  # Qt goes on using it until the click is over
    assert window.bench.document.graph["conv1"].kind.filters == 9
