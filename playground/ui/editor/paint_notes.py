"""Words and marks over the network, in pixels on screen: mistakes, hints and the legend."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFontMetricsF, QPainter

from playground.graph.checks import Problem
from playground.ui.editor import ink
from playground.ui.editor.camera import Camera
from playground.ui.editor.frame import Frame
from playground.ui.editor.paint_wires import LEGEND_WEIGHTS, levels_of, wire_pens
from playground.ui.theme import theme

CALLOUT_WIDTH = 250
MOST_BADGES = 60
_WRAPPED = int(Qt.TextFlag.TextWordWrap)
_PADDING = 7


def problem_colour(problem: Problem) -> str:
    return theme().danger if problem.fatal else theme().warning


def paint_badges(painter: QPainter, frame: Frame, camera: Camera, found: Sequence[Problem]) -> None:
    for problem in reversed(found[:MOST_BADGES]):  # the gravest of a node's problems on top
        if problem.node:
            corner = camera.to_screen(frame.scene.node_rect(problem.node).topLeft())
            ink.disc(
                painter, corner, 7, QColor(problem_colour(problem)), ink.pen(theme().card, 1.5)
            )
            ink.write(painter, ink.around(corner, 14, 14), "!", theme().card, 10, bold=True)


def paint_callout(painter: QPainter, screen: QRectF, node: QRectF, problem: Problem) -> None:
    """Under a node or, where there is no room, over it."""
    if not screen.intersects(node):
        return
    card, colour = _sized(problem.message, CALLOUT_WIDTH), problem_colour(problem)
    x = node.center().x()
    card.moveLeft(max(min(x - card.width() / 2, screen.right() - card.width() - 4), 4))
    card.moveTop(node.bottom() + 40)
    ends = QPointF(x, node.bottom()), QPointF(x, card.top())
    if card.bottom() > screen.bottom():
        card.moveBottom(max(node.top() - 30, card.height() + 2))
        ends = QPointF(x, node.top()), QPointF(x, card.bottom())
    painter.setPen(ink.pen(colour, 1, dashed=True))
    painter.drawLine(*ends)
    _paint_card(painter, card, problem.message, colour)


def paint_note(painter: QPainter, screen: QRectF, text: str, edge: str, at_top: bool) -> None:
    """A card along the top or the bottom edge, out of the network's way."""
    card = _sized(text, screen.width() - 24)
    card.moveCenter(screen.center())
    card.moveTop(4 if at_top else screen.bottom() - card.height() - 4)
    _paint_card(painter, card, text, edge)


def paint_invitation(painter: QPainter, screen: QRectF) -> None:
    line = ink.around(screen.center() - QPointF(0, 12), screen.width(), 22)
    ink.box(painter, screen.adjusted(24, 24, -24, -24), 14, None, ink.pen(theme().line, 1.5, True))
    ink.write(painter, line, "Drag an input here from the Build tab", theme().text, 15, bold=True)
    ink.write(painter, line.translated(0, 24), "or double-click to add by name", theme().muted, 13)


def paint_legend(painter: QPainter, screen: QRectF) -> None:
    look = theme()
    cell = QRectF(screen.left() + 4, screen.bottom() - 14, 38, 13)
    ink.write(painter, cell, "weight", look.muted, 10, align=ink.LEFT)
    cell = QRectF(cell.right(), cell.top(), 24, 13)
    for weight, level in zip(LEGEND_WEIGHTS, levels_of(LEGEND_WEIGHTS), strict=True):
        painter.setPen(wire_pens(look)[round(level)])
        painter.drawLine(cell.topLeft() + QPointF(2, -4), cell.topRight() + QPointF(-2, -4))
        ink.write(painter, cell, ink.short(weight), look.muted, 10)
        cell.translate(cell.width(), 0)


def _sized(text: str, most_width: float) -> QRectF:
    room = QRectF(0, 0, most_width - 2 * _PADDING, 1000)
    words = QFontMetricsF(ink.face(12)).boundingRect(room, _WRAPPED, text)
    return QRectF(0, 0, words.width() + 2 * _PADDING + 2, words.height() + 2 * _PADDING - 2)


def _paint_card(painter: QPainter, card: QRectF, text: str, edge: str) -> None:
    ink.box(painter, card, 6, ink.faded(theme().card, 0.96), ink.pen(edge, 1.2))
    painter.setFont(ink.face(12))
    painter.setPen(ink.pen(theme().text))
    painter.drawText(card.adjusted(_PADDING, _PADDING - 1, -_PADDING, 0), _WRAPPED, text)
