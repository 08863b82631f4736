"""On the boundary: the example in hand and, of a single unit, its vector, margins and trace."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor, QPainter

from playground.arrays import Array
from playground.document.document import Document
from playground.explain.spaces.unit_lines import equation_of
from playground.explain.steps.single_unit import (
    MOST_TRACES,
    earlier_weights,
    is_single_unit,
    sum_lines,
)
from playground.live.workbench import Workbench
from playground.ui.chart.legend import Entry, Key
from playground.ui.chart.marks import Mark, draw_marks
from playground.ui.chart.strokes import Cached, arrow, ring, stroke
from playground.ui.theme import font, theme
from playground.ui.views.boundary.plane import PlaneChart, PlaneLayer
from playground.ui.views.steps.motion import Motion

MOST_RINGED = 100  # of a batch


class ExampleRing(PlaneLayer):
    def legend(self) -> Sequence[Entry]:
        rings = [("in hand", 6.5), ("its batch", 4)][: len(self.rows())]
        return [Key(name, Mark(theme().text, "ring", radius=radius)) for name, radius in rings]

    def paint(self, painter: QPainter) -> None:
        if rows := self.rows():
            current, *others = self.chart.example_pixels(self.bench.document, np.array(rows))
            if others:
                draw_marks(painter, Mark(theme().text, "ring", radius=6.5), np.array(others))
            ring(painter, current, 13, theme().card)
            ring(painter, current, 11, theme().text)

    def rows(self) -> list[int]:
        """The example on show, and then the rest of its batch."""
        moment, document = self.bench.stepper.in_hand, self.bench.document
        if moment is None or moment.update.before.data is not document.data:
            return []
        batch = moment.update.rows[:MOST_RINGED].tolist()
        return [moment.row, *(row for row in batch if row != moment.row)]


class UnitGeometry(PlaneLayer):
    def __init__(self, chart: PlaneChart, bench: Workbench) -> None:
        super().__init__(chart, bench)
        self.motion = Motion(chart)
        self.document: Document | None = None  # while it is a single unit that classifies a map
        self.traces: list[Array] = []
        self._drawn = Cached()

    def follow(self, document: Document) -> None:
        suits = self.chart.is_map and document.data.schema.classes and is_single_unit(document.plan)
        self.document, moment = document if suits else None, self.bench.stepper.moment
        self.motion.follow(moment if suits and moment and moment.made else None)
        running = self.bench.runner.order is not None
        self.traces = (
            earlier_weights(document, self.bench.timeline) if suits and not running else []
        )

    def legend(self) -> Sequence[Entry]:
        if self.document is None:
            return ()
        keys = [Key("Unit"), Key("vector w", Mark(theme().text, "line"))]
        keys += [Key("margins", Mark(theme().text, "dashes"))] * self._has_margins()
        return keys + [Key("earlier", Mark(theme().muted, "line"))] * bool(self.traces)

    def paint(self, painter: QPainter) -> None:
        if (document := self.document) is None:
            return
        if self.traces:  # they stand still while the line swings
            key = (document, self.chart.axes, self.chart.plane)
            self._drawn.paint(
                painter, self.chart.rect(), key, partial(self._paint_traces, document)
            )
        weights, vector = document.answering_weights.vector, self._vector(document)
        moment, behind = self.bench.stepper.moment, 1 - self.motion.share
        if moment and behind and moment.update.plan is document.plan:  # still swinging into place
            before = moment.update.before
            weights = weights + behind * (before.answering_weights.vector - weights)
            vector = vector + behind * (self._vector(before) - vector)
            stroke(painter, self._lines(document, weights), theme().accent, 2.5)
        if self._has_margins():
            stroke(painter, self._lines(document, weights, (-1, 1)), theme().text, 1.2, dashed=True)
        if vector.any():
            self._paint_vector(painter, vector)

    def _paint_traces(self, document: Document, painter: QPainter) -> None:
        for age, weights in enumerate(self.traces):
            colour = QColor(theme().text)
            colour.setAlphaF(0.38 * (1 - age / MOST_TRACES) ** 2 + 0.04)
            stroke(painter, self._lines(document, weights), colour, 1)

    def _has_margins(self) -> bool:
        return self.document is not None and self.document.settings.loss == "hinge"

    def _lines(
        self, document: Document, weights: Array, levels: Sequence[float] = (0,)
    ) -> list[Array]:
        axes = self.chart.axes
        lines = sum_lines(document.plan, weights, self.chart.plane, axes.bounds, levels)
        return [axes.to_pixels(line) for line in lines]

    def _vector(self, document: Document) -> Array:
        equation = equation_of(document, self.chart.plane, document.plan.outputs[0].id, 0)
        return equation.slopes if equation else np.zeros(2)

    def _paint_vector(self, painter: QPainter, vector: Array) -> None:
        """From the origin, and shortened if its tip would lie outside."""
        axes = self.chart.axes
        start, end = axes.to_pixels([np.zeros(2), vector])
        inner = axes.area.adjusted(16, 16, -16, -16)
        corners = np.array([(inner.left(), inner.top()), (inner.right(), inner.bottom())])
        with np.errstate(all="ignore"):
            room = np.nanmin(((corners - start) / (end - start)).max(axis=0), initial=1)
        shortened = 0 < room < 1
        end = start + (end - start) * (room if shortened else 1)
        stroke(painter, [np.array([start, end])], theme().card, 4)
        arrow(painter, start, end, theme().text)
        painter.setFont(font(12, bold=True))
        painter.setPen(theme().text)
        beyond = end + 9 * (end - start) / max(float(np.hypot(*(end - start))), 1)
        painter.drawText(
            QPointF(*beyond.clip(-1e5, 1e5)) + QPointF(-5, 4), "w…" if shortened else "w"
        )
