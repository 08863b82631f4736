import numpy as np
import pytest
from PySide6.QtCore import QPointF
from PySide6.QtGui import QImage, QPainter

import playground
from playground import load
from playground.document.options import with_options
from playground.explain.spaces.plane import Ruler
from playground.explain.spaces.thinning import envelope
from playground.ui.chart.frame import RuledAxis
from playground.ui.chart.strokes import stroke
from tests.ui.driving import click, settle, wait_for_training
from tests.ui.views.pointing import choose, pixel, shown, trained


def test_the_legend_reads_out_the_epoch_under_the_mouse(open_window):
    document = trained("circle", 20)
    window = open_window(document)
    view = shown(window, "curves")
    choose(window, view.measure, "accuracy")
    view.accuracy.mouse = QPointF(pixel(view.accuracy, (7, 80)))
    values = [key.value for key in view.accuracy.layers[0].legend()]
    assert values == ["7", *(f"{accuracy:.1%}" for accuracy in document.run.curves[7, 4:6])]


@pytest.mark.parametrize("name", ["circle", "and"])  # the gate's loss is zero throughout
def test_log_axes_hold_the_whole_curve(open_window, name):
    window = open_window(trained(name, 20))
    view = shown(window, "curves")
    click(view.log_loss)
    click(view.log_epochs)
    settle(window)
    points = view.loss.layers[0].curves["train"][1:]
    assert view.loss.axes.bounds.bottom > 0
    assert view.loss.axes.bounds.holds(points[points[:, 1] > 0])


def test_a_sample_is_declared(open_window):
    view = shown(open_window(trained("circle", 1, size=24_000, batch_size=0)), "curves")
    assert "samples of 5,000" in view.loss.titles[0]


def test_thinning_keeps_every_spike():
    points = np.column_stack([np.linspace(0, 99.9, 50_000), np.zeros(50_000)])
    points[[123, 40_000], 1] = 7, -3
    thinned = envelope(points)
    assert (len(thinned), thinned[:, 1].max(), thinned[:, 1].min()) == (200, 7, -3)


@pytest.mark.parametrize(
    ("low", "high", "ruler", "logarithmic", "labels"),
    [
        (-0.25, 0.35, Ruler(), False, "−0.2 0 0.2"),
        (0, 1e6, Ruler(), False, "0 200k 400k 600k 800k 1M"),
        (-6, 0.3, Ruler(), True, "1e−6 0.0001 0.01 1"),
        (-1, 1, Ruler(43.9, 5), False, "40 42 44 46 48"),
    ],
)
def test_ticks_are_round_in_the_users_units(low, high, ruler, logarithmic, labels):
    axis = RuledAxis("left", None)
    axis.dress("", ruler, logarithmic)
    ((spacing, values),) = axis.tickValues(low, high, 60)
    assert " ".join(axis.tickStrings(values, 1, spacing)) == labels


def test_long_labels_side_by_side_get_room():
    axis = RuledAxis("bottom", None)
    ((spacing, values),) = axis.tickValues(-0.0011, 0.0003, 260)
    assert axis.tickStrings(values, 1, spacing) == ["−0.001", "−0.0005", "0"]


def test_after_early_stopping_the_legend_reads_out_the_epoch_that_was_kept(open_window):
    network = load("circle", patience=3, learning_rate=1, noise=0.5)
    network.train()
    curves = network.document.run.curves
    kept = curves[1:, 2].argmin() + 1
    assert kept < network.document.epoch
    epoch, _, tuning = shown(open_window(network.document), "curves").loss.layers[0].legend()
    assert (epoch.text, epoch.value) == ("Kept epoch", str(kept))
    assert float(tuning.value) == pytest.approx(network.evaluate()["tuning"].loss, rel=0.01)


@pytest.mark.parametrize("points", [np.empty((0, 2)), np.full((3, 2), np.nan), np.ones((1, 2))])
@pytest.mark.parametrize("dashed", [False, True])
def test_a_line_without_two_points_draws_nothing(points, dashed):
    image = QImage(4, 4, QImage.Format.Format_RGB32)
    image.fill("white")
    with QPainter(image) as painter:
        stroke(painter, [envelope(points)], "black", dashed=dashed)
    assert image.pixelColor(3, 3).name() == "#ffffff"


@pytest.mark.parametrize("epochs", [10, 10_000])
def test_a_curve_has_a_gap_where_its_set_was_missing(epochs):
    points = np.column_stack([np.linspace(0, 40, epochs), np.full(epochs, 2.0)])
    points[epochs // 4 : 3 * epochs // 4, 1] = np.nan
    image = QImage(40, 4, QImage.Format.Format_RGB32)
    image.fill("white")
    with QPainter(image) as painter:
        stroke(painter, [envelope(points)], "black", 2)
    assert [image.pixelColor(x, 2).name() for x in (2, 20, 37)] == ["#000000", "#ffffff", "#000000"]


def test_the_legend_says_when_it_is_older_than_an_edit(qtbot, open_window):
    def heading():
        settle(window)
        return window.desk.show_view("curves").loss.layers[0].legend()[0].text

    (network := playground.load("circle")).train(3)
    window = open_window(network.document)
    assert heading() == "Epoch"
    window.bench.apply("Change data", lambda now: with_options(now, {"pattern": "moons"}))
    assert heading() == "Before the edit"
    window.bench.train(1)
    wait_for_training(qtbot, window)
    assert heading() == "Epoch"
