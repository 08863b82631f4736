"""From File > New to a network that learns, doing only what the screen says."""

import pytest
from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QApplication

from playground.data.sources import Points
from playground.document.checks import problems
from playground.document.document import Document
from playground.graph.checks import UNFINISHED
from playground.nn.activations import ACTIVATIONS
from playground.training.scores import scores
from playground.ui.editor import paint_notes
from tests.ui.driving import click, settle, wait_for_training
from tests.ui.editor.hands import Hands


@pytest.fixture
def hands(open_window):
    return Hands(open_window(Document()))


@pytest.fixture
def note(hands, monkeypatch):
    """Reads what the canvas says is still to do."""

    def read():
        said = []
        monkeypatch.setattr(paint_notes, "paint_note", lambda *how, **_: said.append(how[2]))
        hands.canvas.grab()
        return "\n".join(said).splitlines()

    return read


def panel(hands, name):
    return hands.window.desk.sidebar.panels[name]


def train(qtbot, hands, epochs):
    hands.bench.set_speed(hands.bench.speed._replace(per_second=1e6))
    hands.bench.train(epochs)
    wait_for_training(qtbot, hands.window)


def test_a_spiral_solver(hands, note, qtbot):
    click(panel(hands, "Data").tiles[Points, "spiral"])
    hands.drop("input", QPointF(90, 170))
    assert note() == ["x2 is unused. Add another Input.", UNFINISHED]
    hands.drop("neurons", QPointF(250, 170))
    hands.drop("input", QPointF(90, 290))
    assert note() == [UNFINISHED]
    hands.drop("neurons", QPointF(420, 170))
    hands.drop("output", QPointF(520, 170))
    assert hands.links == {"x1->h1", "x2->h1", "h1->h2", "h2->y"}
    assert not note()
    for layer in ("h1", "h2"):
        plus = hands.button(layer, 1)
        for _ in range(4):  # without following the button, which moves down
            hands.click(plus)
        assert hands.bench.document.plan.shapes[layer] == (8,)
    train(qtbot, hands, hands.bench.document.settings.epochs)
    assert scores(hands.bench.document)["tuning"].accuracy > 0.95


def test_a_network_that_reads_digits(hands, note, qtbot):
    click(panel(hands, "Data").real["digits"])
    assert not hands.bench.document.graph.nodes
    hands.drop("input", QPointF(90, 100))
    for tag in ("convolution", "pooling", "convolution", "pooling", "neurons"):
        hands.drop(tag, QPointF(30, hands.canvas.height() - 40))  # however badly aimed
        assert note() == [UNFINISHED]
    for tag in ("output", "input"):
        click(panel(hands, "Build").buttons[tag])
    assert "comes in through picture already" in hands.window.desk.notice.message.text()
    names = [node.name for node in hands.bench.document.graph.nodes]
    assert names == ["picture", "conv1", "pool1", "conv2", "pool2", "h1", "y"]
    assert not problems(hands.bench.document)
    train(qtbot, hands, 1)
    assert scores(hands.bench.document)["tuning"].accuracy > 0.9


def test_the_inputs_may_come_last(hands):
    for tag in ("neurons", "neurons", "output", "input", "input"):
        click(panel(hands, "Build").buttons[tag])
    assert hands.links == {"x1->h1", "x2->h1", "h1->h2", "h2->y"}
    assert not problems(hands.bench.document)


@pytest.mark.parametrize(("example", "node"), [("circle", "h2"), ("lenet5", "conv1")])
def test_a_badge_opens_the_activations(open_window, example, node):
    hands = Hands(open_window(example))
    before = hands.bench.document.graph
    hands.click(hands.badge(node))
    menu = QApplication.activePopupWidget()
    entries = {entry.text(): entry for entry in menu.actions()}
    usable = (each for each in ACTIVATIONS.values() if example == "circle" or not each.joint)
    assert [*entries] == [each.label for each in usable]
    assert not any(entry.icon().isNull() for entry in entries.values())
    in_use = [text for text, entry in entries.items() if entry.font().bold()]
    assert in_use == [ACTIVATIONS[before[node].activation].label]
    entries["Sigmoid"].trigger()
    menu.close()
    settle(hands.window)
    changed = set(hands.bench.document.graph.nodes) - set(before.nodes)
    assert [(each.id, each.activation) for each in changed] == [(node, "sigmoid")]


def test_the_end_of_an_unfinished_chain_is_not_ticked_as_an_output(hands, note):
    click(panel(hands, "Data").tiles[Points, "spiral"])
    for tag, x, y in (("input", 90, 170), ("input", 90, 290), ("neurons", 250, 170)):
        hands.drop(tag, QPointF(x, y))
    box = hands.window.desk.sidebar.inspector.output
    assert note() == [UNFINISHED] and box.isVisible() and not box.isChecked()
    box.click()
    settle(hands.window)
    assert box.isChecked() and hands.bench.document.graph["h1"].output
