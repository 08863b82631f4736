"""The picture of a hidden space: examples, the bent grid, and what the next layer makes of it."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter

from playground.data.dataset import TRAIN, as_numbers
from playground.explain.spaces.boundary import Decisions
from playground.explain.spaces.hidden import HiddenSpace
from playground.explain.spaces.plane import Bounds
from playground.explain.spaces.unit_lines import UnitLine
from playground.explain.wording import answer_text, example_text
from playground.live.workbench import Workbench
from playground.numerals import on_screen
from playground.ui.chart.canvas import Chart, Layer
from playground.ui.chart.decisions import draw_unit_lines, shades_of, unit_line_keys
from playground.ui.chart.examples import draw_examples, draw_mistakes, example_keys
from playground.ui.chart.legend import Entry, Key, Legend
from playground.ui.chart.marks import Mark
from playground.ui.chart.strokes import nearest, ring, stroke
from playground.ui.colours import picture_image, tinted
from playground.ui.theme import theme

PICTURE_SIDE = 84

Found = tuple[HiddenSpace, Bounds, Decisions | None, list[UnitLine]]


class SpacePicture(Layer):
    def __init__(
        self, chart: Chart, bench: Workbench, found: Found, all_sets: bool, rings: bool
    ) -> None:
        super().__init__(chart, bench)
        self.space, _, decided, self.lines = found
        self.decisions = shades_of(self.space.document, decided) if decided else None
        self._all_sets, self._rings = all_sets, rings
        sets = self.space.document.dataset.membership[self.space.rows]
        self.drawn = np.flatnonzero((sets == TRAIN) | all_sets)  # places among the space's rows

    def legend(self) -> Legend:
        keys: list[Entry] = [self.decisions.scale] if self.decisions else []
        keys += example_keys(self.space.document.dataset, self._all_sets, self._rings)
        if len(self.space.grid):
            keys.append(Key("input grid", Mark(_grid_colour(), "line")))
        return keys + unit_line_keys() if self.lines else keys

    def paint(self, painter: QPainter) -> None:
        axes, mouse = self.chart.axes, self.chart.mouse
        self.paint_still(painter, self._draw, self.space, look=None)
        if mouse is None or (index := self._index_at(mouse)) is None:
            return
        ring(painter, axes.to_pixels(self.space.points[index]), 7, theme().text)
        dataset = self.space.document.dataset
        if dataset.schema.pictures:
            image = picture_image(dataset.inputs[self.space.rows[index]])
            side = PICTURE_SIDE
            box = QRectF(image.scaled(side, side, Qt.AspectRatioMode.KeepAspectRatio).rect())
            corner = axes.area.adjusted(4, 4, -4, -4)  # the one that is furthest from the mouse
            box.moveTo(
                corner.left() if mouse.x() > corner.center().x() else corner.right() - box.width(),
                corner.top() if mouse.y() > corner.center().y() else corner.bottom() - box.height(),
            )
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, image.width() > side)
            painter.drawImage(box, image)

    def tip(self, at: QPointF) -> str:
        if (index := self._index_at(at)) is None:
            return ""
        document, row = self.space.document, self.space.rows[index]
        place = ", ".join(on_screen(each, 3) for each in self.space.points[index])
        answer = answer_text(document, document.dataset.inputs[row])
        return f"{example_text(document.dataset, row)}\nSeen at ({place})\n{answer}"

    def _index_at(self, at: QPointF) -> int | None:
        found = nearest(self.chart.axes.to_pixels(self.space.points[self.drawn]), at)
        return None if found is None else int(self.drawn[found])

    def probe(self, at: QPointF) -> None:
        if (index := self._index_at(at)) is not None:
            example = self.space.document.dataset.inputs[self.space.rows[[index]]]
            self.bench.selection.update(probe=as_numbers(example, float)[0])

    def _draw(self, painter: QPainter) -> None:
        space, axes = self.space, self.chart.axes
        if self.decisions:
            self.decisions.draw(painter, axes)
        stroke(painter, axes.to_pixels(space.grid), _grid_colour(), 0.8)
        draw_unit_lines(painter, axes, self.lines)
        pixels = axes.to_pixels(space.points[self.drawn])
        if self._rings:
            draw_mistakes(painter, pixels[space.wrong[self.drawn]], len(pixels))
        draw_examples(painter, space.document.dataset, space.rows[self.drawn], pixels)


def _grid_colour() -> str:
    return tinted(theme().muted, 0.75)
