"""Units as tiles: what each responds to, its activation function and its bias."""

import math

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QImage, QPainter, QPainterPath

from playground.graph.kinds import Input, Neurons
from playground.graph.model import WeightRef
from playground.live.selection import UnitRef
from playground.ui.colours import class_colour, signed_image, signed_table
from playground.ui.editor import ink
from playground.ui.editor.bodies import Body
from playground.ui.editor.frame import Frame
from playground.ui.theme import theme

CORNER = 5.0


def bias_place(body: Body, unit: int) -> QPointF:
    """Under a tile, or on the corner of a small one; relative to the body's centre."""
    tile = body.tiles[unit]
    return tile.bottomLeft() + QPointF(0, -3) if body.compact else QPointF(0, tile.bottom() + 3)


def paint_plain_tiles(painter: QPainter, frame: Frame, body: Body) -> None:
    """From afar, where hundreds are in view, a tile is only its picture or its colour."""
    pictures, values = _pictures(frame, body), frame.values(body.node.id)
    for unit, tile in enumerate(body.tiles):
        if unit in body.node.off:
            painter.fillRect(tile, QColor(theme().line))
        elif values is not None:
            painter.fillRect(tile, _shade(values[unit]))
        elif pictures is not None:
            painter.drawImage(tile, pictures[unit])
        else:
            painter.fillRect(tile, QColor(theme().field))
        painter.drawRect(tile)


def paint_tiles(painter: QPainter, frame: Frame, body: Body) -> None:
    look, node = theme(), body.node
    pictures, values = _pictures(frame, body), frame.values(node.id)
    biases = None if frame.scene.bias_links else frame.block(node.key("bias"))
    for unit, tile in enumerate(body.tiles):
        if pictures is not None:
            painter.drawImage(tile.adjusted(1, 1, -1, -1), pictures[unit])
        else:
            fill = QColor(look.card) if values is None else _shade(values[unit])
            ink.box(painter, tile, CORNER, fill, None)
            _paint_response(painter, frame, body, unit)
        if unit in node.off:
            ink.box(painter, tile, CORNER, ink.faded(look.field, 0.85), None)
            ink.write(painter, tile, "off", look.muted, bold=True)
        picked = UnitRef(node.id, unit) in (frame.focus.unit, frame.focus.hovered)
        edge = ink.pen(look.accent, 2.4) if picked else ink.pen(look.muted, 1.4)
        ink.box(painter, tile, CORNER, None, edge)
        if isinstance(node.kind, Neurons) and not body.compact:
            corner = tile.topRight() + QPointF(-2, 2)
            ink.disc(painter, corner, 7.5, QColor(look.card), ink.pen(look.muted))
            ink.activation_symbol(painter, corner, node.activation, 9)
        if biases is not None:
            _paint_bias(painter, frame, body, unit, float(biases[unit]))
        if values is not None and not body.compact and unit not in node.off:
            ink.pill(painter, tile.center(), ink.short(float(values[unit])), look.text)


def _shade(value: float) -> QColor:
    level = 0 if math.isnan(value) else min(max(value, -1), 1)
    return QColor(*signed_table()[int(level * 127.5 + 127.5)].tolist())


def _pictures(frame: Frame, body: Body) -> list[QImage] | None:
    """For each unit its heat map or, if it looks straight at a picture, its weights."""
    graph, node = frame.scene.graph, body.node
    if len(maps := frame.thumbnails.get(node.id, [])) == body.units:
        return maps
    links = graph.links_into[node.id]
    if len(links) == 1 and isinstance(graph[links[0].source].kind, Input):
        block = frame.block(links[0].key)
        if block is not None and block.ndim == 4 and block.any() and frame.focus.probe is None:
            scale = 0.6 * float(np.abs(block).max())
            return [signed_image(block[..., n].mean(axis=0), scale) for n in range(body.units)]
    return None


def _paint_response(painter: QPainter, frame: Frame, body: Body, unit: int) -> None:
    """A curve along the one input, or a bar for each class."""
    look, node, inner = theme(), body.node.id, body.tiles[unit].adjusted(4, 6, -4, -6)
    curves, means = frame.responses.curves.get(node), frame.responses.class_means.get(node)
    rows = means if curves is None else curves
    if rows is None or len(rows) != body.units:
        return
    heights = np.nan_to_num(rows[unit], posinf=0, neginf=0)
    heights = heights / max(float(np.abs(heights).max()), 1)
    level = inner.center().y()
    axis = QPainterPath(QPointF(inner.left(), level))
    axis.lineTo(inner.right(), level)
    painter.strokePath(axis, ink.pen(look.line))
    if curves is not None:
        painter.strokePath(ink.polyline(heights, inner), ink.pen(look.text, 1.6))
        return
    width = inner.width() / len(heights)
    for number, height in enumerate(heights.tolist()):
        bar = QRectF(inner.left() + (number + 0.1) * width, level, 0.8 * width, 0)
        bar.setHeight(-height * inner.height() / 2)
        painter.fillRect(bar.normalized(), class_colour(number))


def _paint_bias(painter: QPainter, frame: Frame, body: Body, unit: int, bias: float) -> None:
    look, place = theme(), bias_place(body, unit)
    weight = WeightRef(body.node.key("bias"), (unit,))
    chosen = weight in frame.focus.weights
    plan = frame.scene.plan
    frozen = bool(plan.graph.frozen) and not plan.trainable[plan.position(weight)]
    if frame.numbered and not body.compact:
        if chosen:
            ink.box(painter, ink.around(place, 54, 20), 10, ink.faded(look.accent, 0.3), None)
        colour = look.muted if frozen else look.negative if bias < 0 else look.positive
        ink.pill(painter, place, f"b {ink.short(bias)}", colour, dashed=frozen)
        return
    edge = ink.pen(look.accent, 2) if chosen else ink.pen(look.muted, 1, dashed=frozen)
    fill = _shade(math.tanh(bias))
    ink.box(painter, ink.around(place, 7 if body.compact else 18, 7), 3.5, fill, edge)
