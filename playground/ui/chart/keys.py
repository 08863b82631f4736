"""All that the mouse does on a chart, by keyboard: a pointer takes its place."""

from typing import Any, Protocol

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QKeyEvent, QPainter

from playground.explain.spaces.plane import Bounds
from playground.ui.chart.axes import Axes
from playground.ui.chart.frame import Frame
from playground.ui.chart.strokes import ring, stroke
from playground.ui.theme import theme
from playground.ui.widgets.pixels import ARROWS, ENTER, has_shift

PAN, ZOOM = 0.1, 1.25  # of the range
STRIDE = 8  # pixels: no further than the mouse may be from what it picks
HINT = "Shift+arrows move a pointer. Enter clicks.\nShift+Enter takes hold, and Enter lets go."


class Pointable(Protocol):
    """What the keys ask of a chart."""

    movable: bool
    frame: Frame
    mouse: QPointF | None
    clicked: Any  # a signal

    @property
    def axes(self) -> Axes: ...
    @property
    def dragging(self) -> bool: ...
    def shift(self, across: float, up: float, /) -> None: ...
    def look_at(self, bounds: Bounds | None, /) -> None: ...
    def point_to(self, at: QPointF | None, /) -> None: ...
    def take_hold(self, at: QPointF, /) -> bool: ...
    def let_go(self) -> None: ...


class Keys:
    def __init__(self, chart: Pointable) -> None:
        self._chart = chart
        self.pointing = False  # the chart's `mouse` is the keyboard's pointer

    def handle(self, event: QKeyEvent) -> bool:
        """Whether the key meant anything here."""
        chart, key, shifted = self._chart, event.key(), has_shift(event)
        if key in ARROWS and (shifted or not chart.movable):
            self._point(QPointF(*ARROWS[key][::-1]) * STRIDE)
        elif key in ENTER:
            self._click(hold=shifted)
        elif not chart.movable:
            return False
        elif key in ARROWS:
            chart.shift(PAN * ARROWS[key][1], PAN * ARROWS[key][0])
        elif event.text() in ("+", "=", "-"):
            chart.frame.box.scaleBy([ZOOM if event.text() == "-" else 1 / ZOOM] * 2)
            chart.look_at(chart.frame.bounds)
        elif key in (Qt.Key.Key_Home, Qt.Key.Key_0):
            chart.look_at(None)
        else:
            return False
        return True

    def leave(self) -> None:
        if self.pointing:
            self.pointing = False
            self._chart.let_go()
            self._chart.point_to(None)

    def paint(self, painter: QPainter) -> None:
        if self.pointing and (at := self._chart.mouse) is not None:
            centre = np.array([at.x(), at.y()])
            arms = centre + np.array([*ARROWS.values()])[:, None] * [[6], [14]]
            stroke(painter, arms, theme().card, 4)
            stroke(painter, arms, theme().accent, 2)
            ring(painter, centre, 3 if self._chart.dragging else 6, theme().accent)

    def _point(self, step: QPointF) -> QPointF:
        chart, area = self._chart, self._chart.axes.area
        at = area.center() if chart.mouse is None else chart.mouse + step
        at.setX(min(max(at.x(), area.left()), area.right()))
        at.setY(min(max(at.y(), area.top()), area.bottom()))
        self.pointing = True
        chart.point_to(at)
        return at

    def _click(self, hold: bool) -> None:
        chart = self._chart
        if chart.mouse is None:  # show where a click would land before making one
            self._point(QPointF())
        elif chart.dragging:
            chart.let_go()
        elif not chart.take_hold(at := self._point(QPointF())):
            chart.clicked.emit(at)
        elif not hold:
            chart.let_go()
