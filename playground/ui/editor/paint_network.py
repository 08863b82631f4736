"""The whole network, back to front, in the scene's coordinates."""

from collections.abc import Iterable

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter

from playground.graph.kinds import Input
from playground.graph.model import WeightRef
from playground.nn.activations import ACTIVATIONS
from playground.ui.editor import ink
from playground.ui.editor.bodies import CLASS_NAME_WIDTH, INPUT_NAME_WIDTH, Body
from playground.ui.editor.frame import Frame
from playground.ui.editor.paint_blocks import paint_block
from playground.ui.editor.paint_tiles import paint_plain_tiles, paint_tiles
from playground.ui.editor.paint_wires import MOST_NUMBERS, paint_numbers, paint_wires
from playground.ui.theme import theme


def paint_network(
    painter: QPainter, frame: Frame, visible: QRectF, pointed: Iterable[WeightRef]
) -> None:
    """`pointed` are weights to pick out besides the selected ones."""
    scene, focus = frame.scene, frame.focus
    nodes = scene.nodes_in(visible.adjusted(-80, -40, 80, 40))
    for node in nodes:
        _paint_ground(painter, frame, node)
    hovered = focus.hovered if focus.hovered and focus.hovered.node in scene.bodies else None
    lit = scene.wires.touching(*hovered).tolist() if hovered else []
    chosen = {wire for weight in (*focus.weights, *pointed) for wire in scene.wires.of(weight)}
    paint_wires(painter, scene, frame.wire_weights, visible, lit, chosen)
    _paint_nodes(painter, frame, nodes)
    if frame.numbered and not lit:
        paint_numbers(painter, scene, frame.wire_weights, range(len(scene.wires)))
    elif frame.legible:
        few = [wires for wires in (lit, chosen) if len(wires) <= MOST_NUMBERS]
        paint_numbers(painter, scene, frame.wire_weights, {wire for each in few for wire in each})


def _paint_nodes(painter: QPainter, frame: Frame, nodes: list[str]) -> None:
    outline = ink.pen(theme().muted, 0)
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.Antialiasing, frame.legible or frame.scene.curved)
    for node in nodes:
        body, (x, y) = frame.scene.bodies[node], frame.scene.places[node]
        painter.translate(x, y)
        if frame.legible:
            (paint_tiles if body.units else paint_block)(painter, frame, body)
            _paint_names(painter, frame, body)
        elif body.units:
            painter.setPen(outline)
            painter.setBrush(ink.NO_BRUSH)
            paint_plain_tiles(painter, frame, body)
        else:
            paint_block(painter, frame, body)
        painter.translate(-x, -y)
    painter.restore()


def _paint_ground(painter: QPainter, frame: Frame, node: str) -> None:
    """What lies under the wires: the tray of a layer, and the glow of a selected node."""
    look, units, chosen = theme(), frame.scene.bodies[node].units, node in frame.focus.nodes
    if chosen:
        glow = frame.scene.outline(node)
        ink.box(painter, glow, 11, ink.faded(look.accent, 0.16), ink.pen(look.accent, 1.4))
    elif units > 1:
        ink.box(painter, frame.scene.node_rect(node), 10, QColor(look.field), ink.pen(look.line))


def _paint_names(painter: QPainter, frame: Frame, body: Body) -> None:
    look, node, schema = theme(), body.node, frame.document.data.schema
    title = node.name
    if body.units > 1 and not isinstance(node.kind, Input):
        title += f" · {ACTIVATIONS[node.activation].label}"
    elif isinstance(node.kind, Input) and body.units == 1:
        column = schema.input_names[node.kind.column - 1 : node.kind.column]
        title = column[0] if column and node.name == f"x{node.kind.column}" else title
    scale = frame.scene.lettering
    width = 130 * scale if body.units else 92
    above = QRectF(-width / 2, body.rect.top() - 7 - 15 * scale, width, 15 * scale)
    ink.write(painter, above, title, look.text, round(11 * scale), bold=True)
    if isinstance(node.kind, Input) and body.units > 1:
        width = INPUT_NAME_WIDTH * scale
        for pin, name in zip(body.pins, schema.input_names[node.kind.column - 1 :], strict=False):
            beside = QRectF(body.rect.left() - width - 5, pin - 8, width, 16)
            ink.write(painter, beside, name, look.muted, round(12 * scale), align=ink.RIGHT)
    elif frame.scene.plan.outputs == [node] and body.units == len(schema.classes) > 1:
        values = frame.values(node.id)
        winner = None if values is None else int(np.argmax(values))
        for unit, name in enumerate(schema.classes):
            beside = QRectF(
                body.rect.right() + 5, body.pins[unit] - 8, CLASS_NAME_WIDTH * scale, 16
            )
            colour = look.text if unit == winner else look.muted
            ink.write(painter, beside, name, colour, round(12 * scale), unit == winner, ink.LEFT)
