"""Whatever the mouse does on a chart can be done by keyboard."""

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from playground.ui.chart.keys import STRIDE
from tests.ui.driving import click, settle
from tests.ui.views.pointing import shown, trained

SHIFT = Qt.KeyboardModifier.ShiftModifier


def press(window, chart, *keys):
    chart.setFocus()
    for key in keys:
        name = key.removeprefix("Shift+")
        modifiers = SHIFT if name != key else Qt.KeyboardModifier.NoModifier
        QTest.keyClick(chart, getattr(Qt.Key, f"Key_{name}"), modifiers)
        settle(window)


def test_points_are_painted_at_the_pointer_and_a_held_stroke_is_one_undo(open_window):
    window = open_window("circle")
    view, before = shown(window, "boundary"), len(window.bench.document.dataset.inputs)
    click(view.brushes.tools["paint"])
    press(window, view.chart, "Shift+Right", "Shift+Up", "Return")
    pixel = view.chart.axes.to_pixels(window.bench.document.dataset.inputs[-1])
    middle = view.chart.axes.area.center()
    assert pixel == pytest.approx((middle.x(), middle.y() - STRIDE), abs=0.01)
    press(window, view.chart, "Shift+Return", *["Shift+Left"] * 4, "Return")
    assert len(window.bench.document.dataset.inputs) == before + 4
    window.bench.undo()
    assert len(window.bench.document.dataset.inputs) == before + 1


def test_enter_sets_the_weights_on_the_surface_once_the_pointer_shows(open_window):
    window = open_window("backprop-by-hand")
    view, before = shown(window, "surface"), window.bench.document
    press(window, view.chart, "Return")
    assert window.bench.document is before
    press(window, view.chart, "Shift+Left", "Shift+Left")
    wanted = view.chart.axes.to_data(view.chart.mouse)
    projection = view.chart.survey.slice.projection
    press(window, view.chart, "Return")
    assert np.allclose(window.bench.document.weights.vector, projection.inputs_at(wanted))


def test_plain_arrows_read_out_a_chart_that_cannot_be_panned(open_window):
    window = open_window(trained("circle", 20))
    chart = shown(window, "curves").loss
    assert chart.focusPolicy() & Qt.FocusPolicy.TabFocus
    bounds = chart.axes.bounds
    press(window, chart, "Left", "Left", "Left")
    assert chart.axes.bounds == bounds
    assert chart.layers[0].legend()[0].value == f"{chart.axes.to_data(chart.mouse)[0]:.0f}" != "20"
