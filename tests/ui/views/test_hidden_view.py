import numpy as np
import pytest
from PySide6.QtCore import QPointF

from tests.ui.driving import click, settle
from tests.ui.views.pointing import drag, pixel, shown, trained


def test_points_lie_at_the_outputs_of_the_chosen_layer(open_window):
    document = trained("circle", 10)
    window = open_window(document)
    view = shown(window, "hidden")
    outputs = document.model().read(document.dataset.inputs, ["h2"])["h2"]
    assert np.array([row[3:] for row in list(view.table())[1:]]) == pytest.approx(outputs)
    window.bench.selection.update(nodes=("h1",))
    settle(window)
    assert view.chart.caption.startswith("4 dimensions")
    assert len(view.picture.lines) == 2


def test_a_point_stands_for_its_picture(open_window):
    window = open_window("digits-mlp")
    view = shown(window, "hidden")
    click(view.show_sets)
    settle(window)
    space = view.picture.space
    outermost = space.points[:, 0].argmax()
    row, point = space.rows[outermost], space.points[outermost]
    assert "Showing 1,000 of 70,000" in view.chart.caption
    assert view.picture.tip(QPointF(pixel(view.chart, point))).startswith(f"Example {row + 1:,} ")
    drag(window, view.chart, point)
    assert window.bench.selection.focus.probe * 255 == pytest.approx(
        space.document.dataset.inputs[row]
    )


def test_other_sets_and_rings_come_on_request(open_window):
    window = open_window("circle")
    view, dataset = shown(window, "hidden"), window.bench.document.dataset
    assert set(view.picture.space.rows[view.picture.drawn]) == set(dataset.rows["train"])
    for toggle in (view.show_rings, view.show_sets):
        before = view.chart.grab(view.chart.axes.area.toRect()).toImage()
        click(toggle)
        settle(window)
        assert view.chart.grab(view.chart.axes.area.toRect()).toImage() != before
    assert len(view.picture.drawn) == len(dataset.answers)
