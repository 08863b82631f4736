import re
import time
from functools import partial

import numpy as np
import pytest
from PySide6.QtCore import QPoint, Qt, QUrl
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from playground.document.classics import CLASSICS
from playground.document.edits import with_weights
from playground.document.options import with_options
from playground.formats.opening import open_source
from playground.graph.model import WeightRef
from playground.live.pace import FLAT_OUT
from playground.live.selection import UnitRef
from playground.training.scores import scores
from playground.training.timeline import Timeline
from playground.training.trainer import Trainer
from playground.ui.files.offscreen import offscreen_view
from playground.ui.views.steps.on_boundary import ExampleRing, UnitGeometry
from playground.ui.views.steps.on_network import HealthOverlay
from playground.ui.views.steps.table import _class_note
from tests.cli.test_trace import LEARNING_OR
from tests.ui.driving import click, settle, wait_for_training


def example(name, **options):
    return with_options(open_source(name), options)


def step(window, times=1):
    for _ in range(times):
        click(window.desk.transport.step)
    settle(window)


def page(window):
    view = window.desk.show_view("steps")
    settle(window)
    return re.sub(r"\s+", " ", view.page.toPlainText())


def layer_of(window, kind):
    return next(e for e in window.desk.show_view("boundary").chart.layers if isinstance(e, kind))


def test_the_perceptron_learns_or_a_row_at_a_time(open_window):
    window = open_window("or-learning")
    table, steps = (window.desk.panes[name].current for name in ("curves", "below"))
    step(window, 2)
    assert len(table.grid.cells.rows) == 2
    assert "0.1 × 0 + 0.5 × 1 + (−0.8) = −0.3" in page(window)
    assert "α·x2·(Ty − Oy) = 0.2 × 1 × (1 − 0) = 0.2 0.5 → 0.7" in page(window)
    assert layer_of(window, ExampleRing).rows() == [1]
    assert layer_of(window, UnitGeometry).traces[0].tolist() == [0.1, 0.5, -0.8]
    step(window, 9)
    assert steps.verdict.isHidden()
    step(window)
    assert [(row[4], *row[-3:]) for row in table.grid.cells.rows] == LEARNING_OR
    assert steps.verdict.text().startswith("Converged")
    click(table.copy)
    assert QApplication.clipboard().text().splitlines()[2].endswith("\t0.2\t0.2\t0.1\t0.7\t-0.6")
    click(window.desk.transport.back)
    settle(window)
    assert len(table.grid.cells.rows) == 11


@pytest.mark.parametrize(
    ("name", "numbers"),
    [
        (
            "backprop-by-hand",
            {2: "0.75136507 0.772928465", 3: "0.298371109", 6: "0.149780716 0.199561432 "
             "0.249751144 0.299502287 0.35891648 0.408666186 0.51130127 0.561370121"},
        ),
        ("relu-softmax-by-hand", {1: "−0.2", 2: "0.731058579", 3: "1.31326169", 6: "0.103788284"}),
    ],
)  # fmt: skip
def test_back_propagation_shows_its_numbers_phase_by_phase(open_window, name, numbers):
    window = open_window(name)
    start = window.bench.document
    for phase in range(7):
        assert window.bench.document is start
        step(window)
        assert set(numbers.get(phase, "").split()) <= set(page(window).split())
        window.grab()  # paints each overlay
    assert window.bench.document.run.updates == 1


def test_a_name_selects_its_weight_which_can_be_checked_numerically(open_window):
    window = open_window("backprop-by-hand")
    step(window, 7)
    view = window.desk.show_view("steps")
    number = [line.subject for line in view.shown.story.lines].index(WeightRef("h1->y1", (0, 0)))
    view.page.anchorClicked.emit(QUrl(str(number)))
    click(view.check)
    assert window.bench.selection.focus.weights == (WeightRef("h1->y1", (0, 0)),)
    assert page(window).count("= 0.08216704") == 2


def test_a_newcomer_is_invited_before_any_formula_shows(open_window):
    window = open_window("circle")
    view = window.desk.show_view("steps")
    assert (view.invitation.isVisible(), view.page.isVisible()) == (True, False)
    click(view.invitation.begin)
    settle(window)
    assert (view.invitation.isVisible(), view.page.isVisible()) == (False, True)
    assert window.desk.transport.unit.key == "phase"


def test_an_exported_picture_has_the_formulas_rather_than_the_invitation():
    with offscreen_view(open_source("circle"), "steps") as view:
        assert view.invitation.isHidden()
        assert "tanh(iny)" in view.page.toPlainText()


def test_one_unit_of_a_large_layer_is_worked_out(open_window):
    window = open_window(example("blobs", hidden="400x3"))
    window.bench.selection.update(nodes=("h2",), unit=UnitRef("h2", 1))
    assert "the 4 largest of 400 terms" in page(window)


def test_a_single_unit_becomes_each_classic_model(open_window):
    window = open_window("or-learning")
    view, weights = window.desk.show_view("steps"), window.bench.document.weights.vector
    for number, name in enumerate(CLASSICS):
        view.classic.setCurrentIndex(number)
        view.classic.activated.emit(number)
        settle(window)
        assert view.classic.key == name
        np.testing.assert_array_equal(window.bench.document.weights.vector, weights)
        legend = [key.text for key in layer_of(window, UnitGeometry).legend()]
        assert ("margins" in legend) == (name == "svm")


def test_dragging_along_the_curves_goes_back_in_time(qtbot, open_window):
    window = open_window()
    start = window.bench.document
    window.bench.train(20)
    wait_for_training(qtbot, window)
    chart = window.desk.show_view("curves").loss
    x, y = chart.axes.to_pixels((7, chart.axes.bounds.top / 2))
    QTest.mouseClick(chart.viewport(), Qt.MouseButton.LeftButton, pos=QPoint(round(x), round(y)))
    settle(window)
    expected = Trainer(start, 7).finish()
    np.testing.assert_array_equal(window.bench.document.weights.vector, expected.weights.vector)
    assert window.desk.transport.figures.epoch.value.text() == "7"
    assert chart.axes.bounds.right >= 20


def test_divergence_is_explained_and_put_right_in_one_click(qtbot, open_window):
    window = open_window(example("circle", learning_rate=0.3, l2=10, epochs=10))
    window.bench.set_speed(FLAT_OUT)
    click(window.desk.transport.train)
    wait_for_training(qtbot, window)
    assert "penalty × rate above 2" in window.desk.notice.message.text()
    click(window.desk.notice.remedy)
    wait_for_training(qtbot, window)
    assert window.bench.document.epoch == 10
    assert scores(window.bench.document)["train"].accuracy > 0.9


def test_the_figures_and_the_dead_units_follow_a_weight_edit(open_window):
    window = open_window(example("circle", activation="relu"))
    for bias in (1, -50):
        window.bench.apply("Bias", partial(with_weights, values={WeightRef("h1.bias", (2,)): bias}))
        settle(window)
    gradients = window.desk.show_view("gradients")
    window.grab()
    settle(window)
    found, figures = scores(window.bench.document), window.desk.transport.figures
    for name in ("train", "tuning"):
        assert figures.scores[name].remark.text() == f"loss {found[name].loss:.3g}"
        assert figures.scores[name].value.text() == f"{found[name].accuracy:.1%}"
    overlays = window.desk.show_view("network").canvas.overlays
    _, health = next(each for each in overlays if isinstance(each, HealthOverlay)).found
    assert health.dead["h1"].tolist() == [2]
    assert "1 dead unit" in gradients.chart.titles[0]
    assert window.minimumSizeHint().width() <= 1366


def test_a_long_step_back_shows_itself_and_can_be_given_up(qtbot, open_window, monkeypatch):
    def endless(_, epoch, watch):
        while True:
            watch()
            time.sleep(0.001)

    window = open_window("xor")
    window.bench.train(3)
    wait_for_training(qtbot, window)
    monkeypatch.setattr("playground.ui.shell.long_step.PATIENCE_SECONDS", 0)
    monkeypatch.setattr(Timeline, "replay", endless)
    window.bench.step_back("epoch")
    qtbot.waitUntil(window.desk.long_step.isVisible)
    click(window.desk.long_step.remedy)
    qtbot.waitUntil(lambda: not window.bench.busy)
    assert (window.bench.document.epoch, window.desk.long_step.isVisible()) == (3, False)


def hover(window, unit):
    window.bench.selection.update(hovered=unit)
    settle(window)
    return window.desk.show_view("network").canvas.formula


def test_the_tooltip_and_steps_speak_of_the_same_example(open_window):
    window = open_window("circle")
    bench, steps, unit = window.bench, window.desk.show_view("steps"), UnitRef("h1", 2)
    bench.selection.select_unit(*unit)
    steps.digits = 3
    for act, whose in (
        (lambda: None, "example 1 of 250"),
        (lambda: bench.step("batch"), "example 10 of 250"),
        (lambda: bench.selection.update(probe=np.array([1.0, 2.0])), "x1 = 1, x2 = 2"),
        (lambda: bench.step("example"), "example 11 of 250"),
    ):
        act()
        tip = hover(window, unit)
        total, output = (line.term for line in steps.shown.story.lines[:2])
        assert whose in steps.heading.text().replace("\N{NO-BREAK SPACE}", " ")
        assert total.numbers(3).replace(" × ", "×").split(" + ")[0] in tip
        assert f"= {output.numbers(3)} =" in tip
    assert bench.selection.focus.probe is None


def test_a_target_comes_with_its_class(open_window):
    window = open_window(example("circle", shuffle=False))
    steps, table = (window.desk.show_view(name) for name in ("steps", "table"))
    seen = set()
    for _ in range(8):
        window.bench.step("example")
        settle(window)
        seen.add(" ".join(steps.heading.text().rpartition(", ")[2].split()))
    assert seen <= {"T = −1 for class 0", "T = 1 for class 1"}
    window.bench.step("batch")
    settle(window)
    column = table.grid.cells.columns.index("T\ny")
    for name, entries in zip(table.grid.cells.row_names, table.grid.cells.rows, strict=True):
        assert name.endswith({-1: "class 0", 1: "class 1"}[entries[column]])


@pytest.mark.parametrize("name", ["backprop-by-hand", "circle", "lenet5"])
def test_lines_of_arithmetic_break_only_at_spaces(open_window, name):
    window = open_window(name)
    window.bench.step("batch")
    page(window)
    text, breaks = window.desk.show_view("steps").page.document().clone(), []
    for width in (120, 260, 400):
        text.setTextWidth(width)
        text.size()
        for block in map(text.findBlockByNumber, range(text.blockCount())):
            starts = [
                block.layout().lineAt(n).textStart() for n in range(1, block.layout().lineCount())
            ]
            breaks += [block.text()[start - 1] for start in starts]
    assert set(breaks) == {" "}


@pytest.mark.parametrize(
    ("targets", "classes", "note"),
    [
        ([-1], "ab", " · class a"),
        ([0, 0, 1], "abc", " · class c"),
        ([0.01, 0.99], "ab", ""),
        ([0, 0, 1], "ab", ""),
        ([1], "a", " · class a"),
        ([0.3], "ab", ""),
    ],
)
def test_a_row_from_other_data_is_given_no_class(targets, classes, note):
    assert _class_note(targets, classes) == note
