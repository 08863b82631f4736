"""What can be grabbed or pressed. It shows only while the pointer is on the canvas."""

from collections.abc import Iterable
from itertools import compress

from PySide6.QtCore import QMarginsF, QPointF, QRectF
from PySide6.QtGui import QColor, QPainter

from playground.arrays import Array
from playground.graph.blocks import Block
from playground.nn.layers import Dropout
from playground.ui.editor import ink
from playground.ui.editor.frame import Frame
from playground.ui.editor.hits import BUTTON_RADIUS, Hit, buttons, ports_of
from playground.ui.editor.paint_cards import cells
from playground.ui.editor.scene import Scene
from playground.ui.theme import theme

MOST_PORTS = 60  # a larger network shows only those of the node under the pointer


def paint_handles(painter: QPainter, frame: Frame, hit: Hit) -> None:
    look, scene = theme(), frame.scene
    card, accent = QColor(look.card), QColor(look.accent)
    few = frame.legible and len(scene.bodies) <= MOST_PORTS
    enlarged = min(max(1 / frame.zoom, 1), 1.6)
    for node in scene.bodies if few else {hit.node} & scene.bodies.keys():
        if not scene.bodies[node].node.output:
            for unit in ports_of(scene, node):
                aimed = hit[:3] == ("port", node, unit)
                radius = enlarged * (6 if aimed else 4.5 if node == hit.node else 3)
                edge = ink.pen(look.accent if node == hit.node else look.muted, 1.3)
                ink.disc(painter, scene.port(node, unit), radius, accent if aimed else card, edge)
    for button in buttons(frame):
        aimed, centre = button == hit.button, button.centre
        fill, sign = (accent, look.on_accent) if aimed else (QColor(look.field), look.text)
        ink.disc(painter, centre, BUTTON_RADIUS, fill, ink.pen(look.line))
        painter.setPen(ink.pen(sign, 1.4))
        if isinstance(button.subject, Block):  # two corners, which point apart or together
            for way in (1, -1):
                tip = centre + QPointF(way, -way) * (3.3 if button.step > 0 else 1)
                arm = 3.3 * way * button.step
                painter.drawPolyline([tip - QPointF(arm, 0), tip, tip + QPointF(0, arm)])
        else:
            for stroke in (QPointF(3.5, 0), QPointF(0, 3.5))[: 2 if button.step > 0 else 1]:
                painter.drawLine(centre - stroke, centre + stroke)


def paint_marked(painter: QPainter, scene: Scene, nodes: Iterable[str]) -> None:
    """The nodes that wait to be linked to the next selection."""
    for node in scene.bodies.keys() & nodes:
        ring = scene.node_rect(node).adjusted(-5, -5, 5, 5)
        ink.box(painter, ring, 11, None, ink.pen(theme().accent, 1.6, dashed=True))


def paint_dropped(painter: QPainter, scene: Scene, node: str, silent: Array) -> None:
    """Crosses on the units that dropout silences: a Dropout node's, and those that feed only it."""
    look, graph, crossed = theme(), scene.graph, [node]
    if isinstance(graph[node].kind, Dropout):
        sources = (link.source for link in graph.links_into[node])
        crossed += [source for source in sources if len(graph.links_from[source]) == 1]
    for each in (each for each in crossed if each not in scene.folding.hidden):
        for cell in compress(cells(scene.bodies[each]), silent.flat):
            cell = cell.translated(*scene.places[each])
            ink.box(painter, cell, cell.width() / 9, ink.faded(look.card, 0.75), None)
            painter.setPen(ink.pen(look.text, min(cell.width() / 7, 2)))
            cell -= QMarginsF() + cell.width() / 6
            painter.drawLine(cell.topLeft(), cell.bottomRight())
            painter.drawLine(cell.topRight(), cell.bottomLeft())
    rect = scene.node_rect(node)
    below = QPointF(rect.center().x(), rect.bottom() + (32 if scene.has_weights(node) else 16))
    ink.pill(painter, below, f"{silent.sum():,} of {silent.size:,} dropped", look.text)


def paint_slot(painter: QPainter, area: QRectF) -> None:
    """The place in the chain that a dragged layer would take."""
    slot = ink.around(area.center(), min(area.width() - 6, 34), area.height() + 16)
    ink.box(painter, slot, 8, ink.faded(theme().accent, 0.2), ink.pen(theme().accent, 1.5, True))
