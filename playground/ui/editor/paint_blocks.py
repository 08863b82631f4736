"""Nodes too large to show unit by unit: a card with a picture, a shape and a weight count."""

from math import ceil, sqrt

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QImage, QPainter

from playground.graph.kinds import Convolution, Dropout, Input, Pooling, shape_text
from playground.graph.model import Node
from playground.nn.activations import ACTIVATIONS
from playground.nn.arrays import Array
from playground.ui.colours import picture_image, signed_image, tinted
from playground.ui.editor import ink
from playground.ui.editor.bodies import Body
from playground.ui.editor.frame import Frame
from playground.ui.theme import theme

WINDOW = 54.0  # the side of the picture on a card
MOST_MAPS = 16
MOST_MAP_SIDE = 64


def paint_block(painter: QPainter, frame: Frame, body: Body) -> None:
    look, node, card = theme(), body.node, body.rect
    weights = frame.scene.plan.parameters[node.id]
    fill = QColor(tinted(look.accent, 0.09) if weights else look.field)
    ink.box(painter, card, 8, fill, ink.pen(look.muted, 1.1, dashed=body.shape is None))
    window = QRectF(-WINDOW / 2, card.top() + 8, WINDOW, WINDOW)
    if (values := frame.values(node.id)) is not None:
        _paint_values(painter, window, node, values)
    elif (maps := frame.responses.maps.get(node.id)) is not None:
        _paint_values(painter, window, node, maps)
    else:
        _paint_sketch(painter, window, body)
    if not frame.legible:
        return
    if (biases := frame.block(node.key("bias"))) is not None:
        strip = QRectF(window.left(), window.bottom() + 2, WINDOW, 4)
        painter.drawImage(strip, signed_image(biases.reshape(1, -1), float(np.abs(biases).max())))
        ink.box(painter, strip, 0, None, ink.pen(look.line, 0.6))
    line = QRectF(card.left() + 1, window.bottom() + 8, card.width() - 2, 15)
    shape = shape_text(body.shape) if body.shape else "?"
    ink.write(painter, line, shape, look.text, 11 if len(shape) < 10 else 10, bold=True)
    ink.write(painter, line.translated(0, 15), _caption(node), look.muted, 10)
    if weights:
        below = QRectF(card.left() - 12, card.bottom() + 4, card.width() + 24, 14)
        ink.write(painter, below, f"{_rounded(weights)} weights", look.muted, 10)


def _rounded(number: int) -> str:
    return f"{number:,}" if number < 1e6 else f"{number / 1e6:.3g}M"


def _caption(node: Node) -> str:
    kind = node.kind
    activation = "" if node.activation == "identity" else ACTIVATIONS[node.activation].label
    if isinstance(kind, Convolution):
        return f"{kind.size}×{kind.size} {activation or 'filters'}"
    if isinstance(kind, Pooling):
        return f"{kind.size}×{kind.size} {'max' if kind.method == 'max' else 'mean'}"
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


def _paint_values(painter: QPainter, window: QRectF, node: Node, values: Array) -> None:
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, False)
    image = _image(node, values)
    size = image.size().toSizeF().scaled(window.size(), ink.KEEP_ASPECT)
    area = ink.around(window.center(), size.width(), size.height())
    painter.drawImage(area, image)
    painter.restore()
    ink.box(painter, area, 0, None, ink.pen(theme().line))


def _image(node: Node, values: Array) -> QImage:
    """Every unit of a layer as a square of a grid, or the first maps side by side."""
    if values.ndim == 3:
        step = ceil(max(values.shape[1:]) / MOST_MAP_SIDE)
        values = values[:MOST_MAPS, ::step, ::step]
        if isinstance(node.kind, Input):
            return picture_image(values)
        maps = np.pad(values, ((0, 0), (0, 1), (0, 1)))
    else:
        maps = values[:, None, None]
    number, height, width = maps.shape
    across = ceil(sqrt(number))
    down = ceil(number / across)
    grid = np.pad(maps, ((0, across * down - number), (0, 0), (0, 0)))
    mosaic = grid.reshape(down, across, height, width).swapaxes(1, 2).reshape(down * height, -1)
    return signed_image(mosaic, float(np.abs(mosaic).max()))
