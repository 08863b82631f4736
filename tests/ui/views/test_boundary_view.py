import numpy as np
import pytest
from msgspec.structs import replace
from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest

from playground import load
from playground.data.dataset import TEST, Schema
from playground.data.sources import Rows
from playground.document.building import with_data
from playground.document.edits import with_weights
from playground.document.lesson import Lesson
from playground.explain.spaces.plane import data_bounds, unit_maps
from playground.formats.opening import open_source
from playground.graph.model import WeightRef
from playground.live.selection import UnitRef
from playground.ui.colours import class_colour
from tests.ui.driving import click, settle
from tests.ui.views.pointing import choose, drag, pixel, shown, trained


def painted_class(image, chart, point, classes):
    """The class whose hue is closest to that of the shading."""
    hue = image.pixelColor(pixel(chart, point)).hueF()
    gaps = np.abs([class_colour(number).hueF() - hue for number in range(classes)])
    return np.minimum(gaps, 1 - gaps).argmin()


def shading(view):
    view.chart.layers = [view.shading]
    return view.chart.grab().toImage()


@pytest.mark.parametrize(("name", "classes"), [("moons", 2), ("blobs", 5)])
def test_the_colour_under_a_point_is_that_of_its_predicted_class(open_window, name, classes):
    document = trained(name, 30, classes=classes)
    view = shown(open_window(document), "boundary")
    points = document.dataset.inputs
    predicted = document.model().predict(points).classes
    wrong = set(np.flatnonzero(predicted != document.dataset.answers))
    for toggle, ringed in (
        (view.show_rings, wrong & set(document.dataset.rows["train"])),
        (view.show_sets, wrong),
    ):
        assert set(view.points.wrong) < ringed
        toggle.click()
        settle(view)
        assert set(view.points.wrong) == ringed
    around = [document.model().predict(points + 0.1 * np.array(way)).classes
              for way in ((1, 1), (1, -1), (-1, 1), (-1, -1))]  # fmt: skip
    clear = (around == predicted).all(axis=0)  # of the boundary's own line
    image = shading(view)
    painted = [painted_class(image, view.chart, point, classes) for point in points[clear]]
    assert len(painted) > 400
    assert painted == predicted[clear].tolist()


def test_the_line_lies_where_the_output_changes_sides(open_window):
    document = trained("moons", 30)
    lines = shown(open_window(document), "boundary").shading.decisions.lines
    assert document.model().predict(np.concatenate(lines)).outputs == pytest.approx(0.5, abs=0.01)


def test_a_thumbnail_and_the_hovered_map_face_the_same_way(open_window):
    weights = {WeightRef("x1->h1", (0, 1)): 2, WeightRef("x2->h1", (0, 1)): -6}
    document = with_weights(load("circle").document, weights | {WeightRef("h1.bias", (1,)): -9})
    thumbnail = unit_maps(document)["h1"][1]  # on in the bottom right, and in part bottom left
    assert np.sign(thumbnail[[0, 0, -1, -1], [0, -1, 0, -1]]).tolist() == [-1, -1, 1, 1]
    assert (thumbnail[:, -1] > 0).sum() > (thumbnail[:, 0] > 0).sum()
    window = open_window(document)
    window.bench.selection.update(hovered=UnitRef("h1", 1))
    view = shown(window, "boundary")
    image, (left, right, bottom, top) = shading(view), data_bounds(document.dataset)
    for row, column in np.argwhere(np.abs(thumbnail) > 0.5)[::7]:
        across, down = (np.array([column, row]) + 0.5) / len(thumbnail)
        point = (left + across * (right - left), top - down * (top - bottom))
        assert painted_class(image, view.chart, point, 2) == (thumbnail[row, column] > 0)


def test_zooming_samples_the_new_range(open_window):
    window = open_window()
    view = shown(window, "boundary")
    width = view.chart.axes.bounds.width
    QTest.keyClick(view.chart, Qt.Key.Key_Plus)
    settle(window)
    drag(window, view.chart, (1, 0), (0, 0))
    bounds = view.shading.decisions.bounds
    assert bounds.width == pytest.approx(width / 1.25)
    assert (bounds.left + bounds.right) / 2 == pytest.approx(1, abs=0.1)


def test_points_are_painted_moved_and_erased_a_stroke_to_an_undo(open_window):
    window = open_window("and")
    view, bench = shown(window, "boundary"), window.bench
    before, bounds = bench.document, view.chart.axes.bounds
    click(view.brushes.tools["paint"])
    choose(window, view.brushes.answer, "1")
    choose(window, view.brushes.into, str(TEST))
    drag(window, view.chart, (0.2, 0.3), (0.4, 0.3), (0.6, 0.3))
    dataset = bench.document.dataset
    assert dataset.inputs[4:].ravel() == pytest.approx([0.2, 0.3, 0.4, 0.3, 0.6, 0.3], abs=0.01)
    assert (dataset.answers[4:].tolist(), dataset.rows["test"].tolist()) == ([1] * 3, [4, 5, 6])
    click(view.brushes.tools["move"])
    drag(window, view.chart, (0, 0), (0.1, 0.7))
    assert bench.document.dataset.inputs[0] == pytest.approx([0.1, 0.7], abs=0.01)
    click(view.brushes.tools["erase"])
    drag(window, view.chart, (0.4, 0.3))
    assert bench.document.dataset.rows["test"].tolist() == [4, 5]
    assert view.chart.axes.bounds == bounds
    for _ in range(3):
        bench.undo()
    assert bench.document is before


def test_painting_goes_on_during_training_and_can_add_a_class(qtbot, open_window):
    window = open_window()
    view, bench = shown(window, "boundary"), window.bench
    click(view.brushes.tools["paint"])
    choose(window, view.brushes.answer, "new")
    bench.train()
    QTest.mouseClick(
        view.chart.viewport(), Qt.MouseButton.LeftButton, pos=pixel(view.chart, (3, 3))
    )
    epoch = bench.document.epoch
    qtbot.waitUntil(lambda: bench.document.epoch > epoch)
    assert (bench.document.dataset.answers[-1], bench.document.plan.output_size) == (2, 3)


def test_every_view_copes_with_an_empty_plane(open_window):
    window = open_window(trained("circle", 2))
    view = shown(window, "boundary")
    click(view.brushes.tools["erase"])
    settle(window)
    click(view.brushes.erase_all)
    assert list(shown(window, "hidden").table())[1:] == []
    assert "no training examples" in shown(window, "surface").chart.caption
    drag(window, shown(window, "boundary").chart, (1, 1))
    assert len(window.bench.document.dataset.answers) == 1
    assert shown(window, "surface").chart.survey.examples == 1


def test_dragging_a_single_units_line_sets_its_weights(open_window):
    window = open_window("and")
    view = shown(window, "boundary")
    assert view.chart.caption == "y: 0.5·x1 + 0.5·x2 − 0.75 = 0"
    drag(window, view.chart, (0.75, 0.75), (0.25, 0.25))  # AND becomes OR
    assert window.bench.document.weights.vector == pytest.approx([0.5, 0.5, -0.25], abs=0.01)
    handle, pivot = view.handles.ends
    drag(window, view.chart, handle, (0.3, 0.9))
    *slopes, bias = window.bench.document.weights.vector
    assert np.array([pivot, (0.3, 0.9)]) @ slopes + bias == pytest.approx(0, abs=0.01)
    assert np.hypot(*slopes) == pytest.approx(np.hypot(0.5, 0.5))


def test_dragging_a_regression_line_sets_slope_and_bias(open_window):
    window = open_window(load("sine", function="line", hidden=0).document)
    window.bench.apply("", lambda d: with_weights(d, {WeightRef("x1->y"): 0.1}))
    view = shown(window, "boundary")
    pivot, handle = view.handles.ends
    drag(window, view.chart, handle, (2, 0.7))
    outputs = window.bench.document.model().predict(np.array([[pivot[0]], [2]])).outputs
    assert outputs.ravel() == pytest.approx([pivot[1], 0.7], abs=0.02)


def test_each_first_layer_line_is_where_its_sum_is_zero(open_window):
    window = open_window(trained("circle", 20))
    view = shown(window, "boundary")
    click(view.extras.toggles[0])
    click(view.show_lines)
    settle(window)
    assert [unit.name for unit in view.lines.lines] == [f"h1[{n}]" for n in (1, 2, 3, 4)]
    for number, unit in enumerate(view.lines.lines):
        sums = window.bench.document.model().read(np.concatenate(unit.lines), ["h1"], "sums")
        assert sums["h1"][:, number] == pytest.approx(0, abs=0.05)


def test_squares_let_one_unit_learn_the_circle(open_window):
    window = open_window(load("circle", hidden=0).document)
    view, graph = shown(window, "boundary"), window.bench.document.graph
    for toggle in view.extras.toggles[:2]:
        click(toggle)
        settle(window)
    network = load("circle")
    network.document = window.bench.document
    assert [node.name for node in network.document.graph.nodes] == ["x1", "x2", "x1²", "x2²", "y"]
    network.train(30)
    assert network.evaluate()["train"].accuracy > 0.97
    for toggle in view.extras.toggles[:2]:
        click(toggle)
        settle(window)
    assert window.bench.document.graph == graph


def test_with_more_inputs_the_others_are_held_and_named(open_window):
    inputs = np.array([[0.0, 1, 5], [1, 3, 2], [2, 2, 2], [3, 6, 0]])
    rows = Rows(
        Schema((3,), ("a", "b"), ("p", "q", "r")), inputs, np.arange(4) % 2, np.zeros(4, int)
    )
    window = open_window(with_data(load("circle").document, rows))
    view = shown(window, "boundary")
    choose(window, view.planes.across, "0")
    choose(window, view.planes.up, "2")
    assert view.chart.titles == ("p", "r")
    assert "where q = 3" in view.chart.caption
    _, (p, r, output, _), *_ = view.table()
    expected = window.bench.document.model().predict(np.array([[p, 3, r]])).outputs
    assert output == pytest.approx(expected.item(), abs=1e-6)
    drag(window, view.chart, (3, 0))
    assert "where q = 6" in view.chart.caption
    assert view.points.tip(QPointF(pixel(view.chart, (3, 0)))).startswith("Example 4 (train)")
    drag(window, view.chart, (3, 0))
    assert window.bench.selection.focus.probe is None


def test_a_table_opens_on_telling_numbers_in_its_own_units(open_window):
    view = shown(open_window("penguins"), "boundary")
    header, *rows = view.table()
    assert all(name.endswith("_mm") for name in header[:2])
    assert "island = a mix" in view.chart.caption
    assert 20 < np.mean([row[0] for row in rows]) < 60  # a bill's length, not a scaled one


def test_with_one_input_the_network_and_a_hovered_unit_are_curves(open_window):
    window = open_window(load("blobs", classes=3).document)
    window.bench.apply("", lambda document: with_data(document, load("sine").document.data))
    window.bench.selection.update(hovered=UnitRef("x1"))
    (_, _, network), (name, _, unit) = shown(window, "boundary").curve.curves
    assert network[:, 1:] == pytest.approx(window.bench.document.model().predict(network[:, :1])[0])
    assert (name, unit[:, 1]) == ("x1", pytest.approx(unit[:, 0]))


def test_a_chart_with_no_room_for_its_legend_still_paints(open_window):
    chart = shown(open_window("wine"), "boundary").chart
    chart.setFixedSize(120, 20)
    assert chart.grab().size() == chart.size()


def test_a_lone_target_does_not_set_the_colour_scale(open_window):
    window = open_window("backprop-by-hand")
    assert window.desk.panes["main"].current.name == "surface"
    view = window.desk.show_view("boundary")
    settle(window)
    assert view.shading.legend()[0][:3] == ("y1", "−1", "1")


@pytest.mark.parametrize("lock", ["data", "network", "weights"])
def test_what_a_lesson_locks_is_not_offered(open_window, lock):
    document = open_source("and")
    window = open_window(replace(document, lesson=Lesson(lock=(lock,))))
    view = shown(window, "boundary")
    offered = {
        "data": view.brushes.isVisible(),
        "network": view.extras.isVisible(),
        "weights": view.handles.ends is not None,
    }
    assert offered == {name: name != lock for name in offered}
