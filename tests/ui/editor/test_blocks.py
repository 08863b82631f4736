"""Folding, opening, repeating and sharing with mouse and keys."""

from itertools import combinations

import pytest
from msgspec.structs import replace
from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QApplication, QMenu

from playground.document.lesson import Lesson
from playground.document.nodes import with_node_settings
from playground.formats import nnpg
from playground.formats.examples import example_paths
from playground.ui.editor.paint_blocks import box_caption, title_area
from tests.document.test_blocks import RESIDUAL, members, residual_network
from tests.ui.driving import click, settle
from tests.ui.editor.hands import SHIFT, Hands
from tests.ui.editor.test_painting import is_up_to_date


@pytest.fixture
def hands(open_window):
    return Hands(open_window(residual_network()))


def title(hands, number=0):
    area = title_area(hands.canvas.scene, hands.bench.document.blocks[number])
    return hands.canvas.on_screen(area).center()


def assert_tidy(scene):
    """No two nodes overlap, and a frame holds only its own."""
    for one, other in combinations(map(scene.node_rect, scene.bodies), 2):
        assert not one.intersects(other)
    for block, area in scene.frames.items():
        assert set(scene.nodes_in(area)) == set(scene.folding.shown(block.nodes))


def test_folding_opening_and_undoing_leave_training_alone(open_window):
    hands = Hands(open_window("circle"))
    bench, graph = hands.bench, hands.bench.document.graph
    hands.click(hands.node("h1", 0))
    hands.click(hands.node("h2", 0), keys=SHIFT)
    bench.train()
    order = bench.runner.order
    hands.key("G")
    assert list(hands.canvas.scene.bodies) == ["x1", "x2", "h1", "y"]
    hands.double_click(hands.node("h1"))
    assert "h2" in hands.canvas.scene.bodies
    hands.double_click(title(hands))
    assert "h2" not in hands.canvas.scene.bodies
    assert bench.runner.order is order
    assert bench.document.graph is graph
    bench.pause()
    while bench.history.past:
        bench.undo()
    assert not bench.document.blocks


def test_the_keyboard_reaches_everything(hands):
    hands.canvas.setFocus()
    for _ in range(3):
        hands.key("Right")
    assert hands.canvas.commands.focus.nodes == RESIDUAL
    hands.key("F2")
    hands.type("residual")
    hands.key("R")
    hands.type("x3")
    assert list(members(hands.bench.document)) == ["residual", "residual 2", "residual 3"]
    hands.key("Return")
    assert [block.folded for block in hands.bench.document.blocks] == [False, True, True]
    hands.key("Shift+G")
    hands.key("E")
    assert [block.name for block in hands.canvas.scene.frames] == ["residual 2", "residual 3"]
    assert_tidy(hands.canvas.scene)
    assert is_up_to_date(hands.window)


def test_the_inspector_and_the_context_menu(hands):
    hands.click(hands.node("a"))
    settle(hands.window)
    assert hands.inspector.heading.text() == "block 1: 3 nodes"
    hands.type("<b>x", hands.inspector.block.name.line)
    hands.inspector.block.times.setValue(4)
    click(hands.inspector.block.repeat)
    assert list(members(hands.bench.document)) == ["<b>x", "<b>x 2", "<b>x 3", "<b>x 4"]
    hands.click(hands.node("a"), "Right")
    menu = hands.canvas.findChild(QMenu)
    assert menu.actions()[0].text() == "Open the bloc&k"
    menu.actions()[0].trigger()
    menu.close()
    assert "b" in hands.canvas.scene.bodies


def test_a_box_is_copied_linked_and_deleted_as_one(hands):
    links = hands.links
    hands.click(hands.node("a"))
    hands.key("Ctrl+C")
    hands.key("Ctrl+V")
    first, second, last = members(hands.bench.document)["block 2"]
    assert_tidy(hands.canvas.scene)
    hands.key("Esc")
    hands.drag(hands.port("a"), hands.node(first))
    assert hands.links - links == {
        f"sum->{first}", f"{first}->{second}", f"{second}->{last}", f"sum->{last}"
    }  # fmt: skip
    hands.click(hands.node(first))
    hands.key("Del")
    assert (hands.links, list(members(hands.bench.document))) == (links, ["block 1"])


@pytest.mark.topic("photos")
def test_an_arrow_into_a_box_stands_for_all_its_links(open_window):
    hands = Hands(open_window(replace(nnpg.load(example_paths()["resnet18"]), published=None)))
    hands.canvas.zoom(3, hands.node("layer1_1"))
    links = hands.links
    hands.click(hands.wire("layer1_0->layer1_1", along=0.6))
    hands.key("Del")
    assert links - hands.links == {"add1->conv1c", "add1->stage1"}


def test_a_layout_by_hand_makes_way_and_closes_up(hands):
    hands.drag(hands.node("a"), hands.node("a") + QPointF(0, 20))
    before = dict(hands.canvas.scene.places)
    hands.key("G")
    assert_tidy(hands.canvas.scene)
    inside = hands.canvas.scene.places["b"]
    hands.key("G")
    for node, place in before.items():
        assert hands.canvas.scene.places[node] == pytest.approx(place, abs=0.2)
    hands.key("Ctrl+Down")
    hands.key("G")
    assert hands.canvas.scene.places["b"] == pytest.approx((inside[0], inside[1] + 10), abs=0.2)
    hands.key("R")
    hands.type("3")
    assert len(hands.canvas.scene.frames) == 3
    assert_tidy(hands.canvas.scene)


def test_a_layer_that_is_put_into_an_open_block_joins_it(hands):
    hands.double_click(hands.node("a"))
    hands.drop("dropout", hands.wire("a->b", (2, 1), 0.5))
    assert members(hands.bench.document) == {"block 1": ("a", "drop1", "b", "sum")}


def test_a_box_shows_a_mistake_and_a_selection_inside_it(hands):
    hands.bench.selection.select_unit("b", 1)
    assert box_caption(hands.canvas.frame, hands.bench.document.blocks[0]) == "b"
    assert is_up_to_date(hands.window)
    hands.bench.selection.clear()
    hands.bench.apply("", lambda document: with_node_settings(document, ["b"], units=4))
    settle(hands.window)
    corner = hands.canvas.on_screen(hands.canvas.scene.node_rect("sum")).topLeft()
    assert hands.canvas.grab().toImage().pixelColor((corner - QPointF(4, 0)).toPoint()).name() == (
        "#c9333f"
    )


def test_a_locked_network_may_be_opened_but_not_repeated(open_window):
    hands = Hands(open_window(replace(residual_network(), lesson=Lesson(lock=("network",)))))
    graph = hands.bench.document.graph
    hands.click(hands.node("a"))
    for key in ("G", "R", "Return", "Shift+H"):
        hands.key(key)
    assert hands.bench.document.graph is graph
    assert not hands.bench.document.blocks[0].folded
    assert QApplication.focusWidget() is hands.canvas
