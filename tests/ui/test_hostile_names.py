"""Names that look like code, markup or formulas stay text in everything that a view gives out."""

import csv
from xml.etree import ElementTree

import numpy as np
import pytest
from msgspec.structs import replace
from PySide6.QtCore import QPoint
from PySide6.QtGui import QHelpEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QToolTip, QWidget

import playground
from playground.data.sources import Rows
from playground.ui.offscreen import offscreen_view
from playground.ui.saving import save_view
from playground.ui.views.catalogue import VIEWS
from tests.formats.networks import HOSTILE

NAMES = HOSTILE[:3]


def with_hostile_names(network):
    network.train(2)
    plain = network.document
    nodes = plain.graph.nodes
    renamed = (replace(node, name=name) for node, name in zip(nodes[-3:], NAMES, strict=True))
    columns = replace(plain.data.schema, classes=NAMES[: len(plain.data.schema.classes)])
    if not columns.pictures:
        columns = replace(columns, input_names=NAMES[1:])
    return replace(
        plain,
        title=NAMES[1],
        graph=replace(plain.graph, nodes=(*nodes[:-3], *renamed)),
        data=replace(Rows.of(plain.dataset), columns=columns),
    )


@pytest.fixture(scope="module")
def documents():
    pictures = np.random.default_rng(0).random((12, 1, 8, 8))
    networks = (
        playground.load("circle", classes=3, size=60, hidden="2x2"),
        playground.build(pictures, np.arange(12) % 3, [playground.Convolution(2, 3), 4]),
        *map(playground.load, ("xor-by-hand", "kohonen")),
    )
    return [with_hostile_names(network) for network in networks]


def tooltips(view):
    """Those of its controls, and those that appear over a grid of places."""
    for widget in (view, *view.findChildren(QWidget)):
        yield widget.toolTip()
    for column in range(1, 16):
        for row in range(1, 10):
            place = QPoint(view.width() * column // 16, view.height() * row // 10)
            widget = view.childAt(place) or view
            inside = widget.mapFrom(view, place)
            QTest.mouseMove(widget, inside)
            asking = QHelpEvent(QHelpEvent.Type.ToolTip, inside, widget.mapToGlobal(inside))
            QApplication.sendEvent(widget, asking)
            yield QToolTip.text()
    QToolTip.hideText()


@pytest.mark.parametrize("kind", VIEWS, ids=lambda kind: kind.name)
def test_names_stay_text(kind, documents, tmp_path):
    if (document := next(filter(kind.suits, documents), None)) is None:
        pytest.skip("offered for none of these networks")
    with offscreen_view(document, kind.name) as view:
        save_view(view, drawing := tmp_path / "view.svg")
        save_view(view, table := tmp_path / "view.csv")
        tips = "".join(tooltips(view))
    assert "<b>x" not in tips
    assert kind.name != "confusion" or "&lt;b&gt;x" in tips
    svg = ElementTree.parse(drawing).getroot()
    assert not svg.findall(".//{*}b")
    if kind.name == "network":  # it shows them all, and as text rather than as pixels
        assert all(name in "".join(svg.itertext()) for name in NAMES)
    with table.open(encoding="utf-8-sig", newline="") as file:
        assert not [cell for row in csv.reader(file) for cell in row if cell.startswith("=")]
