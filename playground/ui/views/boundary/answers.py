"""The bottom layer: the network's answers, as shading with a boundary or as a curve."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QImage, QPainter

from playground.arrays import Array
from playground.document.document import Document
from playground.explain.spaces.boundary import Decisions, decisions
from playground.explain.spaces.plane import Bounds, Plane, Ruler, data_bounds
from playground.explain.wording import output_names
from playground.graph.names import unit_name
from playground.live.workbench import Workbench
from playground.numerals import on_screen
from playground.ui.chart.axes import Axes
from playground.ui.chart.decisions import (
    decisions_image,
    decisions_scale,
    draw_decisions,
    heat_stops,
)
from playground.ui.chart.legend import Entry, Key, Scale
from playground.ui.chart.marks import Mark
from playground.ui.chart.strokes import stroke
from playground.ui.colours import class_colour, ramp_image
from playground.ui.theme import theme
from playground.ui.views.boundary.plane import PlaneChart, PlaneLayer

CURVE_STEPS = 240


class Shading(PlaneLayer):
    """Shows the decisions that the view hands it."""

    def __init__(self, chart: PlaneChart, bench: Workbench) -> None:
        super().__init__(chart, bench)
        self.decisions: Decisions | None = None
        self._image = QImage()
        self._legend: Sequence[Entry] = ()
        self.unit: tuple[Bounds, QImage, Scale] | None = None  # shown in the network's place

    def show_unit(self, name: str, ruler: Ruler, bounds: Bounds, outputs: Array) -> None:
        most = float(np.nanmax(np.abs(outputs), initial=1))
        image = ramp_image(outputs / most / 2 + 0.5, heat_stops())
        scale = Scale(
            name, on_screen(ruler.of(-most), 3), on_screen(ruler.of(most), 3), heat_stops()
        )
        self.unit = bounds, image, scale
        self.chart.update()

    def show(self, document: Document, found: Decisions | None) -> None:
        self.decisions, self._legend = found, ()
        if found is not None:
            self._image = decisions_image(document, found, self.chart.output)
            self._legend = [decisions_scale(document, self.chart.output)]
        self.chart.update()

    def paint(self, painter: QPainter) -> None:
        if self.unit:
            painter.drawImage(self.chart.axes.rect_of(self.unit[0]), self.unit[1])
        elif self.decisions:
            draw_decisions(painter, self.chart.axes, self.decisions, self._image)

    def legend(self) -> Sequence[Entry]:
        return [self.unit[2]] if self.unit else self._legend

    def tip(self, at: QPointF) -> str:
        return self.chart.read_out(self.bench.document, self.chart.inputs_at(at))


class AnswerCurve(PlaneLayer):
    """For a single input: the outputs as curves, and the hovered unit's beside them."""

    def __init__(self, chart: PlaneChart, bench: Workbench) -> None:
        super().__init__(chart, bench)
        self.curves: list[tuple[str, str, Array]] = []  # name, colour and points

    def follow(self, document: Document) -> None:
        self.curves = []
        if self.chart.is_map:
            return
        bounds, model = self.chart.axes.bounds, document.model()
        inputs = np.linspace(bounds.left, bounds.right, CURVE_STEPS)[:, None]
        outputs = model.predict(inputs).outputs.T
        curves = [("network", theme().text, outputs[self.chart.output])]
        if len(outputs) > 1 and document.data.schema.classes:
            colours = (class_colour(number).name() for number in range(len(outputs)))
            curves = list(zip(output_names(document), colours, outputs, strict=True))
        if unit := self.bench.selection.focus.hovered:
            values = model.read(inputs, [unit.node])[unit.node][:, unit.number]
            curves.append((unit_name(document.graph, unit.node, unit[1:]), theme().good, values))
        self.curves = [(name, colour, np.c_[inputs, values]) for name, colour, values in curves]

    def paint(self, painter: QPainter) -> None:
        for _, colour, points in self.curves:
            stroke(painter, [self.chart.axes.to_pixels(points)], colour, 2)

    def legend(self) -> Sequence[Entry]:
        keys = [Key(name, Mark(colour, "line")) for name, colour, _ in self.curves]
        return [Key("Output"), *keys] if keys else ()


def boundary_picture(document: Document, side: int) -> QImage:
    """A small square picture of a working network with two inputs. Any thread may make one."""
    bounds = data_bounds(document.dataset)
    found = decisions(document, Plane(), bounds, 48)
    picture = QImage(side, side, QImage.Format.Format_RGB32)
    with QPainter(picture) as painter:
        painter.setRenderHints(
            QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform
        )
        axes = Axes(bounds, QRectF(picture.rect()))
        draw_decisions(painter, axes, found, decisions_image(document, found))
    return picture
