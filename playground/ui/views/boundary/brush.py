"""Painting, moving and erasing examples with the mouse."""

from functools import partial
from typing import Literal

import numpy as np
from PySide6.QtCore import QLineF, QPointF
from PySide6.QtGui import QPainter

from playground.data.dataset import TRAIN
from playground.document.painting import with_point, with_point_moved, without_points
from playground.ui.chart.strokes import ring
from playground.ui.theme import theme
from playground.ui.views.boundary.plane import PlaneLayer

Tool = Literal["look", "paint", "move", "erase"]
SPACING = 12  # pixels between the points of a stroke
ERASER = 14  # its radius in pixels


class Brush(PlaneLayer):
    tool: Tool = "look"
    answer = 0.0  # the class number, or the value, that new points get
    into = TRAIN
    _last = QPointF()
    _row: int | None = None

    def paint(self, painter: QPainter) -> None:
        if self.tool == "erase" and (mouse := self.chart.mouse) is not None:
            ring(painter, np.array([mouse.x(), mouse.y()]), ERASER, theme().muted)

    def press(self, at: QPointF) -> bool:
        if self.tool == "move":
            self._row = self.chart.row_at(self.bench.document, at)
            return self._row is not None
        if self.tool == "paint":
            self._add(at)
        elif self.tool == "erase":
            self._erase(at)
        return self.tool != "look"

    def drag(self, at: QPointF) -> None:
        if not self.chart.axes.area.contains(at):
            return
        if self.tool == "erase":
            self._erase(at)
        elif self.tool == "paint" and QLineF(self._last, at).length() >= SPACING:
            self._add(at)
        elif self.tool == "move" and self._row is not None:
            inputs, value = self.chart.inputs_at(at), self._height(at)
            move = partial(with_point_moved, row=self._row, inputs=inputs, value=value)
            self.bench.apply("Move a point", move, self)

    def release(self) -> None:
        self.bench.end_gesture()

    def _add(self, at: QPointF) -> None:
        self._last, height = at, self._height(at)
        answer = self.answer if height is None else height
        add = partial(with_point, inputs=self.chart.inputs_at(at), answer=answer, into=self.into)
        self.bench.apply("Paint points", add, self)

    def _erase(self, at: QPointF) -> None:
        document = self.bench.document
        rows = self.chart.rows(document)
        distances = np.hypot(*(self.chart.example_pixels(document, rows) - (at.x(), at.y())).T)
        erase = partial(without_points, erased=rows[distances <= ERASER])
        self.bench.apply("Erase points", erase, self)

    def _height(self, at: QPointF) -> float | None:
        """Where the chart shows a regression's curve, a point's height is its target."""
        if self.chart.is_map or self.bench.document.data.schema.classes:
            return None
        return float(self.chart.axes.to_data(at)[1])
