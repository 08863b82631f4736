from functools import partial

from playground.document.edits import with_weights
from playground.graph.model import WeightRef
from playground.live.selection import UnitRef
from playground.ui.editor.paint_network import NetworkPainter
from tests.ui.driving import settle, wait_for_training


def is_up_to_date(window):
    """Whether the pixels that the canvas has kept equal a painting from scratch."""
    settle(window)
    canvas = window.desk.show_view("network").canvas
    kept = canvas.grab().toImage()
    canvas._network = NetworkPainter(canvas.camera)
    return kept == canvas.grab().toImage()


def test_kept_pixels_follow_every_change(open_window, qtbot):
    window = open_window("iris")
    bench, canvas = window.bench, window.desk.show_view("network").canvas
    link = bench.document.graph.links[0]
    weight, unit = WeightRef(link.key, (0, 0)), UnitRef(link.target, 1)
    for change in (
        partial(bench.apply, "", partial(with_weights, values={weight: 3.0})),
        partial(bench.selection.update, hovered=unit),
        partial(bench.selection.update, hovered=None, weights=(WeightRef(link.key),)),
        canvas.commands.toggle_frozen,
        partial(bench.selection.select_unit, *unit),
        canvas.commands.toggle_off,
        partial(canvas.zoom, 1),
        partial(bench.selection.update, probe=bench.document.dataset.inputs[0].astype(float)),
        partial(bench.selection.update, probe=bench.document.dataset.inputs[-1].astype(float)),
        lambda: (bench.train(5), wait_for_training(qtbot, window)),
    ):
        before = canvas.grab().toImage()
        change()
        assert is_up_to_date(window)
        assert canvas.grab().toImage() != before


def test_a_skip_link_goes_round_the_layers_that_it_skips(open_window):
    canvas = open_window("lesson-residual").desk.show_view("network").canvas
    canvas.commands.link(["add1"], ["add2"])
    (path,) = canvas.scene.link_paths(WeightRef("add1->add2"))
    points = [path.pointAtPercent(step / 100) for step in range(101)]
    for node in ("h5", "h6", "h7"):
        assert not any(map(canvas.scene.node_rect(node).contains, points))
