"""The boundary view: decides what the plane is, and when it is sampled."""

import time
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QTimer
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from playground import topic
from playground.arrays import Array
from playground.data.dataset import TRAIN, Dataset
from playground.data.sources import Rows
from playground.document.document import Document
from playground.document.locks import locks_of
from playground.explain.spaces import boundary
from playground.explain.spaces.boundary import Decisions
from playground.explain.spaces.plane import FEW_POINTS, Bounds, Plane, Ruler, bounds_around
from playground.explain.spaces.unit_lines import equation_of, first_units
from playground.explain.surface.landscape import cost_of
from playground.explain.wording import held_text, input_names, output_names, output_rulers
from playground.graph.names import unit_name
from playground.live.workbench import Workbench
from playground.ui.chart.examples import example_toggles
from playground.ui.chart.strokes import nearest
from playground.ui.keeping import Kept, attribute
from playground.ui.panel import Numbers, View
from playground.ui.views.boundary.answers import AnswerCurve, Shading
from playground.ui.views.boundary.brush import Brush
from playground.ui.views.boundary.controls import BrushControls, ExtraToggles, PlaneControls
from playground.ui.views.boundary.plane import PlaneChart
from playground.ui.views.boundary.points import Points
from playground.ui.views.boundary.units import LineHandles, UnitLines
from playground.ui.views.steps.on_boundary import ExampleRing, UnitGeometry
from playground.ui.widgets.controls import STRETCH, Grow, boxed, column, row, tool_button

LIVE_SIDE, FINE_SIDE = 56, 400
QUICK_WORK = 1_000  # for one example; up to here, a live grid takes about a millisecond
SLOW_STEP = 0.15  # seconds; training that is slower leaves time for the fine grid


class Boundary(View):
    """What the network answers for every point of the input plane."""

    name, title = "boundary", "Boundary"

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.chart = self.exhibit = chart = PlaneChart()
        self.shading, self.curve = Shading(chart, bench), AnswerCurve(chart, bench)
        self.lines, self.handles = UnitLines(chart, bench), LineHandles(chart, bench)
        self.points, self.brush = Points(chart, bench), Brush(chart, bench)
        chart.layers = [self.shading, self.points, self.lines, self.curve]
        chart.layers += [
            UnitGeometry(chart, bench),
            ExampleRing(chart, bench),
            self.handles,
            self.brush,
        ]
        chart.moved.connect(self.invalidate)
        chart.clicked.connect(self._probe)
        self.brushes = BrushControls(bench, self.brush, self.invalidate)
        self.extras, self.planes = ExtraToggles(bench), PlaneControls(self.invalidate)
        self.show_lines = tool_button(
            "vector-line", "Show each first-layer unit's line and half-plane", self.invalidate, True
        )
        self.show_sets, self.show_rings = example_toggles(self.invalidate)
        self.fit = tool_button("fit-to-screen-outline", "Show all the points (Home)", self._refit)
        self._tools = boxed(
            row(self.show_sets, self.show_rings, self.show_lines, self.fit, spacing=0)
        )
        self._tools.setParent(self)
        self._tools.hide()
        bar = row(self.brushes, self.planes.held, STRETCH, self.extras, spacing=2)
        self.trimmings = boxed(column(bar, self.planes, spacing=2))
        self.setLayout(column(self.trimmings, Grow(chart), spacing=2))
        self.keep(self.show_sets, self.show_rings, self.show_lines)
        self.keep(attribute(self.brush, "tool"), attribute(self.brush, "answer"))
        self.keep(self.planes.across, self.planes.up, self.planes.held, self.planes.target)
        self.keep(Kept(lambda: chart.chosen, chart.look_at))
        self.listen(bench.opened, self._start_afresh)
        self._framed: tuple[Dataset, object] | None = None
        self._sampled_at = 0.0

    @staticmethod
    def suits(document: Document) -> bool:
        return not document.data.schema.pictures and not topic.parts("sheets", document)

    def tools(self) -> QWidget:
        return self._tools

    def table(self) -> Numbers:
        plane, bounds = self.chart.plane, self.chart.axes.bounds
        return boundary.boundary_table(self.bench.document, plane, bounds)

    def draw(self, document: Document) -> None:
        chart = self.chart
        for overlay in topic.parts("overlays", document):
            if overlay not in map(type, chart.layers):
                chart.layers.insert(chart.layers.index(self.curve) + 1, overlay(chart, self.bench))
        chart.plane = self.planes.follow(document, self.bench.selection.focus.probe)
        chart.output = int(self.planes.target.key or 0)
        self.brushes.follow(document)
        self.extras.follow(document, chart.plane)
        room = self.brush.tool in ("look", "move")
        self.extras.setVisible(room and "network" not in locks_of(document))
        if self.brush.tool == "paint" and self.brush.into != TRAIN:  # or its points would vanish
            self.show_sets.setChecked(True)
        chart.all_sets, chart.rings = self.show_sets.isChecked(), self.show_rings.isChecked()
        self.show_rings.setEnabled(bool(document.data.schema.classes))
        self.show_lines.setEnabled(chart.is_map)
        self.lines.show_all = self.show_lines.isChecked()
        self._frame(document)
        self.handles.follow(document)  # its equation takes room from the axes
        self._write_caption(document)
        chart.follow(document)
        self._sample(document)
        self._show_hovered_unit(document)

    def showEvent(self, event: QShowEvent) -> None:
        self.cancel("plane")  # hiding cancels what was asked for
        super().showEvent(event)

    def _frame(self, document: Document) -> None:
        """Name the axes, and fit them to new data. Painting must not move them."""
        chart, dataset, schema = self.chart, document.dataset, document.data.schema
        shown = (chart.plane.axes, chart.output, schema.input_names, chart.is_map or document.plan)
        if self._framed == (dataset, shown):
            return
        points = chart.example_points(document, boundary.shown_rows(dataset))
        same_plane = self._framed and self._framed[1] == shown
        painted = isinstance(document.data, Rows) and (chart.dragging or chart.home.holds(points))
        if not (same_plane and painted):
            chart.home = bounds_around(self._with_line(document, points), square=chart.is_map)
            chart.equal_scales = chart.is_map and chart.home.is_square
        if not same_plane:
            chart.look_at(None)
        self._framed = (dataset, shown)
        titles = [input_names(schema)[axis] for axis in chart.plane.axes]
        titles.append("output" if schema.classes else output_names(document)[chart.output])
        rulers = [Ruler.at(schema.input_scaling, axis) for axis in chart.plane.axes]
        rulers.append(Ruler.at(schema.target_scaling, chart.output))
        chart.titles, chart.rulers = (titles[0], titles[1]), (rulers[0], rulers[1])

    def _with_line(self, document: Document, points: Array) -> Array:
        """A lone unit's line is framed too if it just misses a few points, such as a gate's."""
        units, chart = first_units(document.graph), self.chart
        if chart.is_map and len(units) == 1 and 0 < len(points) < FEW_POINTS:
            equation = equation_of(document, chart.plane, *units[0])
            if equation and equation.slopes.any():
                foot = equation.nearest_to(middle := points.mean(axis=0))
                if np.hypot(*(foot - middle)) < 1.5 * np.ptp(points, axis=0).max():
                    return np.vstack([points, foot])
        return points

    def _write_caption(self, document: Document) -> None:
        plane, dataset = self.chart.plane, document.dataset
        parts = [self.handles.text]
        if dataset.schema.size > 2:
            parts.append(f"Points lie off this slice, where {held_text(dataset.schema, plane)}.")
        parts.append(boundary.sample_note(dataset, self.chart.rows(document), self.chart.all_sets))
        self.chart.caption = "\n".join(filter(None, parts))

    def _sample(self, document: Document) -> None:
        """At once on a coarse grid and then, given time, on one as fine as the screen."""
        chart, weights = self.chart, document.answering_weights.vector
        bounds, training = chart.axes.bounds, self.bench.training
        wanted = (document.plan, document.dataset, chart.plane, bounds, chart.output, training)
        if not self.is_new((weights, wanted, chart.all_sets, chart.rings), "plane"):
            return
        now = time.monotonic()
        unhurried = not training or now - self._sampled_at > SLOW_STEP
        self._sampled_at = now
        ringed = chart.rows(document) if chart.rings else np.empty(0, int)
        compute = partial(_sampled, document, chart.plane, bounds, ringed)
        show = partial(self._show, document)
        self.cancel("fine")

        def refine(coarse: tuple[Decisions | None, Array]) -> None:
            show(coarse)
            if unhurried and chart.is_map:  # after the paint, which it would otherwise delay
                QTimer.singleShot(0, self, finely)

        def finely() -> None:
            if self._sampled_at == now and self.isVisible():
                self.evaluate(partial(compute, FINE_SIDE), show, "fine")

        if cost_of(document.plan) <= QUICK_WORK:
            self.cancel()
            refine(compute(LIVE_SIDE))
        else:
            self.evaluate(partial(compute, LIVE_SIDE), refine)

    def _show(self, document: Document, found: tuple[Decisions | None, Array]) -> None:
        current = self.bench.document
        if document.data.schema == current.data.schema:
            self.shading.show(document, found[0])
        if document.dataset is current.dataset:
            self.points.wrong = found[1]

    def _show_hovered_unit(self, document: Document) -> None:
        unit, chart = self.bench.selection.focus.hovered, self.chart
        if unit and chart.is_map:
            name, bounds = unit_name(document.graph, unit.node, unit[1:]), chart.axes.bounds
            compute = partial(boundary.unit_map, document, chart.plane, bounds, unit)
            rulers = output_rulers(document).get(unit.node)
            ruler = rulers[unit.number] if rulers else Ruler()
            self.evaluate(compute, partial(self.shading.show_unit, name, ruler, bounds), "unit")
        else:
            self.cancel("unit")
            self.shading.unit = None

    def _probe(self, at: QPointF) -> None:
        """Have all views show the network at work on the clicked place, or stop doing so."""
        document, cross = self.bench.document, self.points.cross
        if cross is not None and nearest(cross[None], at, 5) is not None:
            self.bench.selection.update(probe=None)
        elif (example := self.chart.row_at(document, at)) is None:
            self.bench.selection.update(probe=self.chart.inputs_at(at))
        else:
            self.planes.held.select("probe")
            self.bench.selection.update(probe=document.dataset.inputs[example])

    def _start_afresh(self) -> None:
        self.planes.held.select("mean")
        self._refit()

    def _refit(self) -> None:
        self._framed = None
        self.invalidate()


def _sampled(
    document: Document, plane: Plane, bounds: Bounds, ringed: Array, side: int
) -> tuple[Decisions | None, Array]:
    wrong = boundary.mistakes(document, ringed) if len(ringed) else ringed
    if len(plane.axes) < 2:
        return None, wrong
    side = boundary.affordable_side(document, side)
    return boundary.decisions(document, plane, bounds, side), wrong
