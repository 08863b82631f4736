"""Whole networks, built as a student would."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import QPointF
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from playground.data.sources import Gate, Mnist, Points
from playground.document.adding import Site
from playground.document.building import with_data
from playground.document.checks import problems
from playground.document.document import Document
from playground.formats.opening import open_source
from tests.ui.driving import click, settle
from tests.ui.editor.hands import Hands


def test_xor_from_an_empty_canvas(open_window):
    hands = Hands(open_window(Document(data=Gate("xor"))))
    for tag, x, y in [("input", 80, 120), ("input", 80, 260), ("unit", 280, 120)]:
        hands.drop(tag, QPointF(x, y))
    hands.double_click(QPointF(280, 260))
    hands.type("uni")
    hands.drop("unit", QPointF(470, 190))
    hands.drag(QPointF(20, 60), QPointF(140, 310))
    hands.key("L")
    hands.drag(QPointF(230, 60), QPointF(330, 310))
    hands.key("L")
    hands.drag(hands.port("h1"), hands.node("h3"))  # both hidden units are still selected
    assert hands.links == {"x1->h1", "x2->h1", "x1->h2", "x2->h2", "h1->h3", "h2->h3"}

    hands.drag(QPointF(230, 60), QPointF(540, 310))
    hands.inspector.node.form.controls["activation"].setFocus()
    QTest.keyClicks(QApplication.focusWidget(), "ste")
    hands.type("1/2", hands.inspector.weights.fields["All weights"])
    hands.type("-0,25", hands.inspector.weights.fields["All biases"])
    hands.click(hands.node("h2"))
    hands.type("-3/4", hands.inspector.weights.fields["Bias"])
    hands.double_click(hands.wire("h2->h3"))
    hands.type("-0.5")

    truth = hands.window.desk.show_view("truth")
    settle(hands.window)
    assert [row[-3:] for row in truth.table()][1:] == [[bit, bit, "yes"] for bit in "0110"]
    assert hands.view.total.text() == "9 parameters"


def test_lenet5_from_an_empty_canvas(open_window):
    hands = Hands(open_window(Document(data=Mnist())))
    hands.drop("input", QPointF(70, 190))
    for tag, settings in [
        ("convolution", {"padding": "2"}),
        ("pooling", {}),
        ("convolution", {"filters": "16"}),
        ("pooling", {}),
        ("neurons", {"units": "120"}),
        ("neurons", {"units": "84"}),
        ("output", {}),
    ]:
        hands.drop(tag, hands.port(*hands.bench.selection.focus.nodes) + QPointF(12, 0))
        for name, text in settings.items():
            hands.type(text, hands.inspector.node.form.controls[name])
    assert hands.gestures < 25
    assert hands.view.total.text() == "61,706 parameters"
    assert hands.bench.document.graph == open_source("lenet5").graph


def test_the_keyboard_alone_builds_a_network_whose_output_follows_the_classes(open_window):
    hands = Hands(open_window(Document(data=Points(classes=3))))
    hands.canvas.setFocus()
    for name in ("input", "input", None, "layer 5", "out"):
        hands.key("A" if name else "Esc")
        if name:
            hands.type(name)
    assert hands.links == {"x1->h1", "x2->h1", "h1->y"}
    assert hands.bench.document.plan.shapes["h1"] == (5,)
    assert hands.bench.document.plan.output_size == 3
    hands.bench.apply("Data", lambda document: with_data(document, Points(classes=4)))
    assert hands.bench.document.plan.output_size == 4
    assert not problems(hands.bench.document)


def test_parts_wire_themselves_where_they_land(open_window):
    hands = Hands(open_window("xor-by-hand"))
    hands.drop("unit", hands.wire("or->y"))
    assert {"or->h1", "h1->y", "and->y"} <= hands.links
    assert "or->y" not in hands.links
    hands.drop("neurons", (hands.node("x1") + hands.node("and")) / 2)
    assert {"x1->h2", "x2->h2", "h2->or", "h2->and"} <= hands.links
    assert "x1->or" not in hands.links
    hands.key("Del")
    assert {"x1->or", "x2->or", "x1->and", "x2->and"} <= hands.links
    hands.drop("unit", QPointF(40, 50))
    assert (hands.node("h2") - QPointF(40, 50)).manhattanLength() < 1
    assert not any("h2" in link for link in hands.links)


def test_plus_and_minus_on_a_layer_and_between_layers(open_window):
    hands = Hands(open_window("circle"))
    before = hands.bench.document.weights
    hands.click(hands.button("h1", 1))
    assert np.array_equal(hands.bench.document.weights["h1->h2"][:4], before["h1->h2"])
    assert hands.bench.document.plan.shapes["h1"] == (5,)
    hands.click(hands.button(Site(("h1",), ("h2",)), 1))
    assert {"h1->h3", "h3->h2"} <= hands.links
    hands.click(hands.button(Site(("h2",), ("y",)), -1))
    assert hands.links == {"x1->h1", "x2->h1", "h1->h3", "h3->y"}


def test_training_carries_on_with_a_part_clicked_in_the_palette(qtbot, open_window):
    hands = Hands(open_window("circle"))
    hands.bench.train()
    click(hands.window.desk.sidebar.panels["Build"].buttons["dropout"])
    assert {"h2->drop1", "drop1->y"} <= hands.links
    epoch, frame = hands.bench.document.epoch, hands.canvas.frame
    weights, maps = frame.wire_weights, frame.responses.maps["h1"]
    qtbot.waitUntil(lambda: hands.bench.document.epoch > epoch + 1)
    hands.bench.pause()
    settle(hands.window)
    assert (hands.canvas.frame.wire_weights != weights).sum() == 18
    assert not np.array_equal(hands.canvas.frame.responses.maps["h1"], maps)


@pytest.mark.skipif(
    not (shutil.which("Xvfb") and shutil.which("xdotool")), reason="needs Xvfb and xdotool"
)
def test_a_real_drag_from_the_palette(tmp_path):
    server_command = ["Xvfb", "-displayfd", "1", "-screen", "0", "1366x768x24", "-nolisten", "tcp"]
    with subprocess.Popen(server_command, stdout=subprocess.PIPE, text=True) as server:
        try:
            display = {"DISPLAY": f":{server.stdout.readline().strip()}", "QT_QPA_PLATFORM": "xcb"}
            run = subprocess.run(
                [sys.executable, "-m", "tests.ui.editor.real_drag"],
                cwd=Path(__file__).parents[3],
                env=os.environ | display | {"XDG_CONFIG_HOME": str(tmp_path)},
                capture_output=True,
                text=True,
                timeout=120,
            )
        finally:
            server.terminate()
    assert run.stdout.split() == ["h1->y", "x1->h1", "x2->h1", "x2->y"], run.stderr
