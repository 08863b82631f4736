import time

import numpy as np
import pytest
from PySide6.QtCore import QPoint

from playground import load
from playground.document.edits import with_weights
from playground.graph.model import WeightRef
from playground.ui.colours import LOSS_STOPS
from tests.ui.driving import click, settle
from tests.ui.views.pointing import choose, drag, pixel, shown, trained

PAIR = (WeightRef("x1->h1", (0, 2)), WeightRef("h2->y", (1, 0)))


def test_weights_picked_in_the_editor_become_the_axes_and_follow_a_click(open_window):
    window = open_window()
    view, bench = shown(window, "surface"), window.bench
    bench.selection.update(weights=PAIR)
    settle(window)
    assert view.chart.titles == ("x1→h1[3]", "h2[2]→y")
    ground, before = view.chart.survey.ground, bench.document.weights.vector
    drag(window, view.chart, (1, 1), (1, -0.5))
    weights = bench.document.weights
    assert [weights[key][cell] for key, cell in PAIR] == pytest.approx([1, -0.5], abs=0.02)
    assert np.count_nonzero(weights.vector != before) == 2
    assert view.chart.survey.ground is ground
    bench.apply("", lambda document: with_weights(document, {WeightRef("y.bias"): 1}))
    settle(window)
    assert view.chart.survey.ground.side == 64
    assert not np.allclose(view.chart.survey.ground.losses, ground.losses)


def test_the_valley_is_painted_where_it_is(open_window):
    window = open_window(load("sine", function="line", hidden=0).document)
    chart = shown(window, "surface").chart
    chart.layers = chart.layers[:1]
    image = chart.grab().toImage()
    lightness = [image.pixelColor(pixel(chart, each)).lightness()
                 for each in ((0.24, 0.17), (-0.24, 0.17), (0.24, -0.3))]  # fmt: skip
    assert lightness[0] > max(lightness[1:]) + 30
    assert chart.layers[0].legend()[0].colours == LOSS_STOPS


def test_the_solid_turns_with_a_drag_and_takes_a_click(open_window):
    window = open_window(trained("circle", 10))
    view = shown(window, "surface")
    click(view.controls.solid)
    settle(window)
    chart, document, camera = view.chart, window.bench.document, view.chart.camera
    drag(window, chart, QPoint(20, 20), QPoint(40, 90))
    assert chart.camera != camera
    assert window.bench.document is document
    bounds = chart.survey.ground.bounds
    point = np.array([bounds.left + 0.8 * bounds.width, bounds.bottom + 0.7 * bounds.height])
    (place,) = chart.pixels(point[None], np.array([chart.loss_at(point)]))
    drag(window, chart, QPoint(*place.round().astype(int).tolist()))
    assert view.walker.point == pytest.approx(point, abs=bounds.width / 20)


def test_a_race_starts_at_the_present_weights_and_changes_nothing(open_window):
    window = open_window()
    view, document = shown(window, "surface"), window.bench.document
    choose(window, view.controls.contest, "rates")
    assert [racer.name for racer in view.race.racers] == ["α 0.003", "α 0.03", "α 0.09", "α 0.3"]
    assert all(racer.points[0] == pytest.approx(view.walker.point) for racer in view.race.racers)
    assert window.bench.document is document


def test_the_path_grows_while_training(qtbot, open_window):
    window = open_window()
    chart = shown(window, "surface").chart
    assert "random" in chart.caption
    window.bench.train()
    qtbot.waitUntil(lambda: len(chart.survey.trail.points) > 3, timeout=20_000)
    assert chart.survey.mode == "path"


def test_a_slow_surface_shows_its_progress_and_can_be_stopped(qtbot, open_window, monkeypatch):
    def endless(found, watch, note):
        while True:
            note(0.25)
            watch()
            time.sleep(0.005)

    window = open_window("circle")
    monkeypatch.setattr("playground.ui.widgets.job.PATIENCE_SECONDS", 0)
    with monkeypatch.context() as slow:
        slow.setattr("playground.ui.views.surface.view.refined", endless)
        view = window.desk.show_view("surface")
        qtbot.waitUntil(lambda: view.job.isVisible() and view.job.bar.value() == 25)
        view.job.stop.click()
        view.invalidate()
        settle(window)
    assert view.chart.survey.ground.side < 64 and view.job.again.isVisible()
    view.job.again.click()
    settle(window)
    assert view.chart.survey.ground.side == 64
    qtbot.waitUntil(view.job.isHidden)


def test_a_log_scale_admits_to_losses_below_its_end(open_window):
    view = shown(open_window("or-learning"), "surface")
    view.bench.apply("", lambda document: with_weights(document, {WeightRef("y.bias"): -0.2}))
    settle(view.window())
    assert view.chart.survey.ground.losses.min() == 0
    assert view.chart.layers[0].legend()[0].low == "≤ 0.062"
