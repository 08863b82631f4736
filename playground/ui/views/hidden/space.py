"""The picture of a hidden space: examples, the bent grid, and what the next layer makes of it."""

from collections.abc import Sequence

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QImage, QPainter

from playground.data.dataset import as_numbers
from playground.explain.spaces.boundary import Decisions
from playground.explain.spaces.hidden import HiddenSpace
from playground.explain.spaces.unit_lines import UnitLine
from playground.explain.wording import answer_text, example_text
from playground.live.workbench import Workbench
from playground.numerals import on_screen
from playground.ui.chart.canvas import Chart, Layer
from playground.ui.chart.decisions import (
    decisions_image,
    decisions_scale,
    draw_decisions,
    draw_unit_lines,
    unit_line_keys,
)
from playground.ui.chart.examples import draw_examples, draw_mistakes, example_keys
from playground.ui.chart.legend import Entry, Key
from playground.ui.chart.marks import Mark
from playground.ui.chart.strokes import Cached, nearest, ring, stroke
from playground.ui.colours import picture_image, tinted
from playground.ui.theme import theme

PICTURE_SIDE = 84


class SpacePicture(Layer):
    def __init__(self, chart: Chart, bench: Workbench) -> None:
        super().__init__(chart, bench)
        self.space: HiddenSpace | None = None
        self.decisions: Decisions | None = None
        self.lines: list[UnitLine] = []
        self._image = QImage()
        self._legend: list[Entry] = []
        self._picture, self._version = Cached(), 0
        chart.clicked.connect(self._probe)

    def show(self, space: HiddenSpace, found: Decisions | None, lines: list[UnitLine]) -> None:
        self.space, self.decisions, self.lines = space, found, lines
        self._legend = [*example_keys(space.document.dataset)]
        if found:
            self._image = decisions_image(space.document, found)
            self._legend.insert(0, decisions_scale(space.document))
        if len(space.grid):
            self._legend.append(Key("input grid", Mark(_grid_colour(), "line")))
        self._legend += unit_line_keys() if lines else []
        self._version += 1
        self.chart.update()

    def clear(self) -> None:
        self.space, self._legend = None, []
        self._version += 1

    def legend(self) -> Sequence[Entry]:
        return self._legend

    def paint(self, painter: QPainter) -> None:
        axes, mouse = self.chart.axes, self.chart.mouse
        self._picture.paint(painter, axes.area.toRect(), (axes, self._version), self._draw)
        if self.space is None or mouse is None or (index := self._index_at(mouse)) is None:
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
        if self.space is None or (index := self._index_at(at)) is None:
            return ""
        document, row = self.space.document, self.space.rows[index]
        place = ", ".join(on_screen(each, 3) for each in self.space.points[index])
        answer = answer_text(document, document.dataset.inputs[row])
        return f"{example_text(document.dataset, row)}\nSeen at ({place})\n{answer}"

    def _index_at(self, at: QPointF) -> int | None:
        return nearest(self.chart.axes.to_pixels(self.space.points), at) if self.space else None

    def _probe(self, at: QPointF) -> None:
        if self.space and (index := self._index_at(at)) is not None:
            example = self.space.document.dataset.inputs[self.space.rows[[index]]]
            self.bench.selection.update(probe=as_numbers(example, float)[0])

    def _draw(self, painter: QPainter) -> None:
        if (space := self.space) is None:
            return
        axes = self.chart.axes
        if self.decisions:
            draw_decisions(painter, axes, self.decisions, self._image)
        stroke(painter, axes.to_pixels(space.grid), _grid_colour(), 0.8)
        draw_unit_lines(painter, axes, self.lines)
        pixels = axes.to_pixels(space.points)
        draw_mistakes(painter, pixels[space.wrong], len(pixels))
        draw_examples(painter, space.document.dataset, space.rows, pixels)


def _grid_colour() -> str:
    return tinted(theme().muted, 0.75)
