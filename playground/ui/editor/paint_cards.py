"""Nodes too large to show unit by unit: a card with a picture, a shape and a weight count."""

from math import ceil, sqrt

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QImage, QPainter

from playground.graph.model import Node
from playground.nn.activations import ACTIVATIONS
from playground.nn.layers import Convolution, Dropout, Input, Pooling, shape_text
from playground.numerals import count
from playground.ui.colours import signed_image, tinted
from playground.ui.editor import ink
from playground.ui.editor.bodies import CARD_HEIGHT, Body
from playground.ui.editor.frame import Frame
from playground.ui.theme import theme

WINDOW = 54.0  # the side of the picture on a card
WINDOW_AREA = QRectF(-WINDOW / 2, 8 - CARD_HEIGHT / 2, WINDOW, WINDOW)
BIAS_STRIP = QRectF(WINDOW_AREA.left(), WINDOW_AREA.bottom() + 2, WINDOW, 4)
_SMOOTH = QPainter.RenderHint.SmoothPixmapTransform


def paint_card(painter: QPainter, frame: Frame, body: Body) -> None:
    look, weights = theme(), frame.scene.has_weights(body.node.id)
    fill = QColor(tinted(look.accent, 0.09) if weights else look.field)
    ink.box(painter, body.rect, 8, fill, ink.pen(look.muted, 1.1, dashed=body.shape is None))


def paint_face(painter: QPainter, frame: Frame, body: Body) -> None:
    node = body.node
    if (image := frame.thumbnails.of_card(node, frame.values(node.id))) is not None:
        _paint_image(painter, WINDOW_AREA, image)
    else:
        _paint_sketch(painter, WINDOW_AREA, body)
    if frame.legible and (biases := frame.parameter(node.key("bias"))) is not None:
        strip = signed_image(biases.reshape(1, -1), float(np.abs(biases).max()))
        painter.drawImage(BIAS_STRIP, strip)


def paint_captions(painter: QPainter, frame: Frame, body: Body, caption: str = "") -> None:
    look, node, card, plan = theme(), body.node, body.rect, frame.scene.plan
    if node.key("bias") in plan.slots and not body.block:
        ink.box(painter, BIAS_STRIP, 0, None, ink.pen(look.line, 0.6))
    line = QRectF(card.left() + 1, WINDOW_AREA.bottom() + 8, card.width() - 2, 15)
    below = QRectF(card.left() - 10, card.bottom() + 5, card.width() + 20, 14)
    pixels = frame.pixels(10, most=17 if frame.distant else 13)

    def write(room: QRectF, text: str, colour: str, bold: bool = False) -> None:
        fitting = ink.fitting(text, pixels + bold, bold, room.width())
        ink.write(painter, room, text, colour, fitting, bold)

    shape = shape_text(body.shape) if body.shape else "?"
    if body.block and body.shape and len(body.shape) == 1:
        shape = count(body.shape[0], "value")  # a bare number might be that of its nodes
    if frame.distant:  # one fact that can be read is better than three that cannot
        maps, times, size = shape.partition("×")
        write(line.translated(0, -1 if size else 7), maps + times, look.text)
        write(line.translated(0, 16), size, look.text)
        return
    write(line, shape, look.text, bold=True)
    caption = caption or _caption(node)
    fits = ink.width_of(caption, ink.SMALLEST) <= line.width()
    write(line.translated(0, 16), caption if fits else caption.split()[-1], look.muted)
    if original := frame.shared_from(body):
        ink.clear_for(painter, below, text := f"shares {original}", pixels)
        write(below, text, look.good)
    elif weights := sum(plan.parameters[each] for each in frame.scene.folding.members([node.id])):
        exact = count(weights, "weight")
        fits = ink.width_of(exact, pixels) <= below.width()
        text = exact if fits else f"{_rounded(weights)} weights"
        ink.clear_for(painter, below, text, pixels)
        write(below, text, look.muted)
    elif isinstance(node.kind, Input) and frame.shows_example and not body.block:
        write(below, "an example", look.muted)


def _rounded(number: int) -> str:
    """`2.4k`, `48k`, `885k` or `38M`."""
    size, suffix = (number / 1e3, "k") if number < 999_500 else (number / 1e6, "M")
    return f"{size:.{int(size < 9.95)}f}{suffix}"


def _caption(node: Node) -> str:
    kind = node.kind
    activation = "" if node.activation == "identity" else ACTIVATIONS[node.activation].label
    window = shape_text(tuple(side.size for side in getattr(kind, "windows", ())))
    if isinstance(kind, Convolution):
        return f"{window} {activation or 'filters'}"
    if isinstance(kind, Pooling):
        return f"{window} {'max' if kind.method == 'max' else 'mean'}"
    if isinstance(kind, Dropout):
        return f"keep {kind.keep:g}"
    return activation or kind.label


def _paint_sketch(painter: QPainter, window: QRectF, body: Body) -> None:
    """A pile of maps, or a grid of units, until there are values to show."""
    look, shape = theme(), body.shape or (0,)
    sheet, edge = QColor(look.card), ink.pen(look.muted, 0.9)
    if len(shape) == 3:
        sheets = min(ceil(shape[0] ** 0.4), 5)
        side = min(16 + 4 * sqrt(shape[1]), WINDOW - 4 * sheets)
        for number in range(sheets):
            shift = 4 * (number - (sheets - 1) / 2)
            centre = window.center() + QPointF(-shift, shift)
            ink.box(painter, ink.around(centre, side, side), 2, sheet, edge)
        return
    across = min(ceil(sqrt(shape[0])), 4)
    for number in range(min(shape[0], 16)):
        row, column = (index - (across - 1) / 2 for index in divmod(number, across))
        ink.disc(painter, window.center() + QPointF(column, row) * 13, 4.5, sheet, edge)


def _paint_image(painter: QPainter, window: QRectF, image: QImage) -> None:
    size = image.size().toSizeF().scaled(window.size(), ink.KEEP_ASPECT)
    area = ink.around(window.center(), size.width(), size.height())
    painter.setRenderHint(_SMOOTH, False)
    painter.drawImage(area, image)
    painter.setRenderHint(_SMOOTH)
    painter.setPen(ink.pen(theme().line, 0))
    painter.setBrush(ink.NO_BRUSH)
    painter.drawRect(area)
