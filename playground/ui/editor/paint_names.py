"""The name over each node, and those of the inputs and the classes beside their tiles."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter

from playground.nn.activations import ACTIVATIONS
from playground.nn.layers import Dropout, Input
from playground.ui.editor import ink
from playground.ui.editor.bodies import CLASS_NAME_WIDTH, INPUT_NAME_WIDTH, Body
from playground.ui.editor.frame import Frame
from playground.ui.theme import theme


def paint_names(painter: QPainter, frame: Frame, body: Body) -> None:
    look, node, schema = theme(), body.node, frame.document.data.schema
    scale = frame.scene.lettering
    pixels, width = round(11 * scale), 130 * scale if body.units else 2 * body.reach + 22
    height = max(pixels, ink.SMALLEST / frame.zoom) + 4
    above = QRectF(-width / 2, body.rect.top() - (10 if body.block else 7) - height, width, height)
    name = _name(frame, body)
    full = f"{name} · {ACTIVATIONS[node.activation].label}"
    is_layer = body.units > 1 and not isinstance(node.kind, Input)
    if not (is_layer and ink.write(painter, above, [full], look.text, pixels, True, on_wires=True)):
        ink.write(painter, above, name, look.text, pixels, True, on_wires=True)
    if body.block:
        return
    if body.units and (original := frame.shared_from(body)):
        above.translate(0, 2 - height)
        ink.write(painter, above, f"shares {original}", look.good, pixels - 1)
    if node.keep < 1 and not isinstance(node.kind, Dropout):  # whose card says so
        above.translate(0, 2 - height)
        ink.write(painter, above, [f"keep {node.keep:g}"], look.muted, pixels - 1)
    if body.units < 2 or (body.pins[1] - body.pins[0]) * frame.zoom < ink.SMALLEST:
        return
    pixels = round(12 * scale)
    if isinstance(node.kind, Input):
        width = INPUT_NAME_WIDTH * scale
        for pin, name in zip(body.pins, schema.input_names[node.kind.column - 1 :], strict=False):
            beside = QRectF(body.rect.left() - width - 5, pin - 8, width, 16)
            ink.write(painter, beside, name, look.muted, pixels, align=ink.RIGHT)
    elif frame.scene.plan.outputs == [node] and body.units == len(schema.classes):
        for unit, (pin, name) in enumerate(zip(body.pins, schema.classes, strict=True)):
            beside = QRectF(body.rect.right() + 5, pin - 8, CLASS_NAME_WIDTH * scale, 16)
            won = unit == frame.winner
            ink.write(
                painter, beside, name, look.text if won else look.muted, pixels, won, ink.LEFT
            )


def _name(frame: Frame, body: Body) -> str:
    node = body.node
    if not isinstance(node.kind, Input):
        return node.name
    names, column = frame.document.data.schema.input_names, node.kind.column
    unnamed = body.units == 1 and node.name == f"x{column}"
    return names[column - 1] if unnamed and column <= len(names) else node.name
