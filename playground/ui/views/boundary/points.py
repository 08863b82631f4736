"""The examples on the plane, and on request a ring around each that the network gets wrong."""

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QPainter

from playground.arrays import Array
from playground.document.document import Document
from playground.explain.wording import example_text
from playground.ui.chart.examples import draw_examples, draw_mistakes, example_keys
from playground.ui.chart.legend import Legend
from playground.ui.chart.strokes import stroke
from playground.ui.theme import theme
from playground.ui.views.boundary.plane import PlaneLayer


class Points(PlaneLayer):
    wrong: Array = np.empty(0, int)  # rows of the data; the view hands them over
    _document: Document
    _keys: Legend = ()
    _shown: object = None

    def follow(self, document: Document) -> None:
        if self._shown != (shown := (document.dataset, self.chart.all_sets, self.chart.rings)):
            self._shown, self._keys, self.wrong = shown, example_keys(*shown), self.wrong[:0]
        self._document = document

    @property
    def cross(self) -> Array | None:
        """The pixel of the input that is being tried."""
        chart, probe = self.chart, self.bench.selection.focus.probe
        if probe is None or probe.shape != self._document.data.schema.shape:
            return None
        if chart.is_map:
            return chart.axes.to_pixels(probe[list(chart.plane.axes)])
        output = self._document.model().predict(probe[None]).outputs[0, chart.output]
        return chart.axes.to_pixels((probe[0], output))

    def paint(self, painter: QPainter) -> None:
        chart, document = self.chart, self._document
        if chart.rings and len(self.wrong):
            pixels = chart.example_pixels(document, self.wrong)
            draw_mistakes(painter, pixels, len(chart.rows(document)))
        heights = None if chart.is_map else document.plan  # on a curve, targets follow the outputs
        look = (heights, chart.plane.axes, chart.output, chart.all_sets)
        self.paint_still(painter, self._draw_examples, document.dataset, look)
        if (centre := self.cross) is not None:
            arms = np.array([(1, 0), (0, 1), (-1, 0), (0, -1)])[:, None] * [[4], [11]]
            stroke(painter, centre + arms, theme().text, 2)

    def legend(self) -> Legend:
        return self._keys

    def tip(self, at: QPointF) -> str:
        if (row := self.chart.row_at(self._document, at)) is None:
            return ""
        dataset = self._document.dataset
        heading = example_text(dataset, row, self.chart.output)
        return f"{heading}\n{self.chart.read_out(self._document, dataset.inputs[row])}"

    def _draw_examples(self, painter: QPainter) -> None:
        chart, dataset = self.chart, self._document.dataset
        rows = chart.rows(self._document)
        pixels = chart.example_pixels(self._document, rows)
        draw_examples(painter, dataset, rows, pixels, chart.output if chart.is_map else None)
