"""What can be grabbed or pressed. It shows only while the pointer is on the canvas."""

from collections.abc import Iterable

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QPainter

from playground.graph.blocks import Block
from playground.ui.editor import ink
from playground.ui.editor.frame import Frame
from playground.ui.editor.hits import BUTTON_RADIUS, Hit, buttons, ports_of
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


def paint_slot(painter: QPainter, area: QRectF) -> None:
    """The place in the chain that a dragged layer would take."""
    slot = ink.around(area.center(), min(area.width() - 6, 34), area.height() + 16)
    ink.box(painter, slot, 8, ink.faded(theme().accent, 0.2), ink.pen(theme().accent, 1.5, True))
