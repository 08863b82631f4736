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
    pixels = frame.pixels(11 * scale, most=22 if frame.distant else 16)
    width = 130 * scale if body.units else 2 * body.reach + 22
    above = QRectF(
        -width / 2, body.rect.top() - (14 if body.block else 11) - pixels, width, pixels + 4
    )
    title = _title(frame, body)
    size = ink.fitting(title, pixels, True, width)
    ink.clear_for(painter, above, title, size, bold=True)
    ink.write(painter, above, title, look.text, size, bold=True)
    if body.block:
        return
    if body.units and (original := frame.shared_from(body)):
        above.translate(0, -pixels - 2)
        ink.write(painter, above, f"shares {original}", look.good, pixels - 1)
    if node.keep < 1 and (body.units or not isinstance(node.kind, Dropout)):  # or its card says so
        above.translate(0, -pixels - 2)
        ink.write(painter, above, f"keep {node.keep:g}", look.muted, pixels - 1)
    pixels = frame.pixels(12 * scale, most=14 if body.compact else 0)
    if isinstance(node.kind, Input) and body.units > 1:
        width = INPUT_NAME_WIDTH * scale
        for pin, name in zip(body.pins, schema.input_names[node.kind.column - 1 :], strict=False):
            beside = QRectF(body.rect.left() - width - 5, pin - 8, width, 16)
            ink.write(painter, beside, name, look.muted, pixels, align=ink.RIGHT)
    elif frame.scene.plan.outputs == [node] and body.units == len(schema.classes) > 1:
        for unit, (pin, name) in enumerate(zip(body.pins, schema.classes, strict=True)):
            beside = QRectF(body.rect.right() + 5, pin - 8, CLASS_NAME_WIDTH * scale, 16)
            won = unit == frame.winner
            ink.write(
                painter, beside, name, look.text if won else look.muted, pixels, won, ink.LEFT
            )


def _title(frame: Frame, body: Body) -> str:
    node = body.node
    if not isinstance(node.kind, Input):
        return node.name + f" · {ACTIVATIONS[node.activation].label}" * (body.units > 1)
    names, column = frame.document.data.schema.input_names, node.kind.column
    unnamed = body.units == 1 and node.name == f"x{column}"
    return names[column - 1] if unnamed and column <= len(names) else node.name
