"""The boundary view: decides what the plane is, and when it is sampled."""

from collections.abc import Iterator, Sequence
from functools import partial

from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QWidget

from playground.analysis.boundary import Decisions, decisions, mean_input, mistakes, shown_rows
from playground.analysis.plane import Bounds, Plane, bounds_around
from playground.document.document import Document
from playground.live.workbench import Workbench
from playground.nn.arrays import Array
from playground.ui.panel import View
from playground.ui.views.boundary.answers import AnswerCurve, Shading, input_names, output_names
from playground.ui.views.boundary.overlays import OVERLAYS
from playground.ui.views.boundary.plane import PlaneChart
from playground.ui.views.boundary.points import Points
from playground.ui.widgets import column

LIVE_SIDE, FINE_SIDE = 56, 400
QUICK_WEIGHTS = 1_500  # up to here, a live grid takes about a millisecond
FINE_PRODUCTS = 3e8


class Boundary(View):
    """What the network answers for every point of the input plane."""

    name, title = "boundary", "Boundary"

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.chart = chart = PlaneChart()
        self.shading, self.curve = Shading(chart, bench), AnswerCurve(chart, bench)
        self.points = Points(chart, bench)
        chart.layers = [self.shading, self.points, self.curve]
        chart.layers += [overlay(chart, bench) for overlay in OVERLAYS]
        chart.moved.connect(self.invalidate)
        chart.clicked.connect(self._probe)
        self._sampled: object = None
        self._framed: object = None
        self.setLayout(column(chart))

    @staticmethod
    def suits(document: Document) -> bool:
        return not document.data.schema.pictures

    def figure(self) -> QWidget:
        return self.chart

    def draw(self, document: Document) -> None:
        chart, size = self.chart, document.data.schema.size
        chart.plane = Plane((0, 1)[:size], mean_input(document.dataset))
        if (framed := (document.dataset, chart.plane.axes)) != self._framed:
            self._framed = framed
            rows = shown_rows(document.dataset)
            chart.home = bounds_around(chart.example_points(document, rows))
            chart.equal_scales = chart.is_map
            names = [*input_names(document), *output_names(document)]
            chart.titles = (names[0], names[1])
        chart.follow(document)
        self._sample(document)

    def table(self) -> Iterator[Sequence[object]]:
        yield ()

    def _sample(self, document: Document) -> None:
        chart = self.chart
        wanted = (document, chart.plane, chart.axes.bounds, chart.output, self.bench.training)
        if wanted == self._sampled:
            return
        self._sampled = wanted
        compute = partial(_sampled, document, chart.plane, chart.axes.bounds)
        show = partial(self._show, document)
        self.cancel("fine")
        if document.plan.size <= QUICK_WEIGHTS:
            self.cancel()
            show(compute(LIVE_SIDE))
        else:
            self.evaluate(partial(compute, LIVE_SIDE), show)

    def _show(self, document: Document, found: tuple[Decisions | None, Array]) -> None:
        self.shading.show(document, found[0])
        self.points.wrong = found[1]

    def _probe(self, at: QPointF) -> None:
        pass


def _sampled(
    document: Document, plane: Plane, bounds: Bounds, side: int
) -> tuple[Decisions | None, Array]:
    found = decisions(document, plane, bounds, side) if len(plane.axes) == 2 else None
    return found, mistakes(document)
