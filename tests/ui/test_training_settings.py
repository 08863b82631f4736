"""The window says what training does."""

from playground import Network, load
from playground.document.options import with_options
from playground.explain.scores.yardsticks import r_squared
from playground.explain.steps.formula import formula_of
from playground.live.pace import SPEEDS
from playground.ui.editor import ink
from playground.ui.editor.canvas import Canvas
from playground.ui.panels.training import TrainingPanel
from tests.tables import house_prices, trained_on_prices, write_lucky_tuning_table
from tests.ui.driving import click, settle, wait_for_training
from tests.ui.views.pointing import choose

SOMETIMES_IDLE = {"momentum", "schedule_epochs", "weight_range", "stop_accuracy", "patience"}


def form_of(window):
    window.desk.sidebar.pull_out("Training")
    form = window.findChild(TrainingPanel).form
    form.more.toggle.setChecked(True)
    settle(window)
    return form


def offered(form):
    return {name for name in SOMETIMES_IDLE if form.controls[name].isVisible()}


def train(qtbot, window):
    window.bench.set_speed(SPEEDS[-1])
    click(window.desk.transport.train)
    wait_for_training(qtbot, window)


def test_a_setting_is_offered_only_while_it_has_an_effect(open_window):
    window = open_window("circle")
    form = form_of(window)
    assert offered(form) == {"stop_accuracy", "patience"}
    choose(window, form.controls["optimizer"], "momentum")
    choose(window, form.controls["schedule"], "cosine")
    choose(window, form.controls["initialisation"], "uniform")
    assert offered(form) == SOMETIMES_IDLE
    window.bench.apply("No tuning", lambda document: with_options(document, {"tuning_share": 0}))
    settle(window)
    assert offered(form) == SOMETIMES_IDLE - {"patience"}
    window.bench.open(load("sine").document)
    settle(window)
    assert offered(form_of(window)) == {"patience"}


def test_an_edited_network_shows_its_whole_rate_and_learns(open_window, qtbot):
    window = open_window(trained_on_prices().document)
    caption, first = window.desk.transport.figures.epoch.caption, window.bench.document.epoch
    assert float(caption.text().split()[-1]) < 0.009
    window.bench.apply("Layer", lambda document: with_options(document, {"hidden": "16x8"}))
    settle(window)
    assert caption.text() == "Epoch · rate 0.01"
    train(qtbot, window)
    assert window.bench.document.epoch > first + 50
    assert r_squared(window.bench.document, "tuning") > 0.85


def test_the_line_of_the_best_weights_stands_at_their_epoch(open_window, qtbot):
    window = open_window(load("circle", patience=3, learning_rate=1, noise=0.5).document)
    train(qtbot, window)
    bench, last = window.bench, window.bench.document.epoch
    assert bench.timeline.marks == [(last - 3, "Best weights")]
    assert f"lowest at epoch {last - 3}," in window.desk.notice.message.text()
    bench.apply("Layer", lambda document: with_options(document, {"hidden": 5}))
    assert bench.timeline.marks == [(last - 3, "Best weights"), (last, "Layer")]


def test_stopping_too_early_is_diagnosed(open_window, qtbot, tmp_path):
    path = write_lucky_tuning_table(tmp_path / "line.csv")
    window = open_window(load(path, patience=50).document)
    train(qtbot, window)
    assert "stopped too early" in window.desk.notice.message.text()


def test_an_output_unit_shows_the_answer_in_the_users_units(open_window, monkeypatch):
    document, inputs = trained_on_prices().document, house_prices()[0][:1]
    (answer,) = Network(document).predict(inputs).labels
    window, probe, pills = open_window(document), document.data.schema.prepared(inputs[0]), []
    monkeypatch.setattr(ink, "pill", lambda painter, at, text, *rest, **more: pills.append(text))
    window.bench.selection.update(probe=probe)
    settle(window)
    window.findChild(Canvas).grab()
    assert f"{answer:.4g}" in pills
    assert formula_of(document, "y", 0, probe).lines()[-1].endswith(f"{answer:.4g} in your units")
