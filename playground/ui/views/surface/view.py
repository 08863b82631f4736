"""The surface view: surveys the loss coarsely at once, and then more and more finely."""

from collections.abc import Iterator, Sequence
from functools import partial

from PySide6.QtWidgets import QWidget

from playground.analysis.plane import grid
from playground.analysis.race import race
from playground.analysis.relief import Heights
from playground.analysis.surface import INSTANT, LIVE, cost_of
from playground.analysis.survey import Request, Survey, refined, survey
from playground.data.sources import Rows
from playground.document.document import Document
from playground.live.evaluations import checkpoint
from playground.live.workbench import Workbench
from playground.ui.pacing import Pace
from playground.ui.panel import View
from playground.ui.theme import zoomed
from playground.ui.views.surface.controls import SurfaceControls
from playground.ui.views.surface.ground import GroundPicture
from playground.ui.views.surface.paths import RacePicture, TrailPicture, Walker
from playground.ui.views.surface.terrain import LEGEND_WIDTH, RACE_LEGEND_WIDTH, SurfaceChart
from playground.ui.widgets import column

MOST_WORK, MOST_WEIGHTS = 10_000_000, 1_000_000
RACE_NOTE = "Racers stay on the slice, and each step sees all its examples."


class Surface(View):
    """The loss over a plane of weights, with the path that training takes down it."""

    name, title = "surface", "Surface"

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.chart = chart = SurfaceChart()
        self.walker, self.race = Walker(chart, bench), RacePicture(chart, bench)
        chart.layers = [GroundPicture(chart, bench), TrailPicture(chart, bench)]
        chart.layers += [self.walker, self.race]
        chart.moved.connect(self.invalidate)
        self.controls = SurfaceControls(self.invalidate, partial(chart.look_at, None))
        layout = column(self.controls, chart, spacing=2)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self._pace = Pace(self)
        self._request: Request | None = None
        self.listen(bench.opened, self._start_afresh)
        self._start_afresh()

    @staticmethod
    def suits(document: Document) -> bool:
        plan = document.plan
        affordable = plan.size <= MOST_WEIGHTS and cost_of(plan) <= MOST_WORK
        return affordable and sum(plan.parameters.values()) >= 2

    @staticmethod
    def leads(document: Document) -> bool:
        """A single example has a loss to descend, but no boundary worth the name."""
        return isinstance(document.data, Rows) and len(document.data.answers) == 1

    def figure(self) -> QWidget:
        return self.chart

    def table(self) -> Iterator[Sequence[object]]:
        """The surface cell by cell, then the path, then any race."""
        if (found := self.chart.survey) is None:
            return
        (bounds, losses), trail = found.ground, found.trail
        yield ["part", *found.slice.titles, "loss", "true loss", "epoch or step"]
        for point, loss in zip(grid(bounds, len(losses)), losses.ravel(), strict=True):
            yield ["surface", *point, loss, "", ""]
        for point, *rest in zip(
            trail.points, trail.on_slice, trail.losses, trail.epochs, strict=True
        ):
            yield ["path", *point, *rest]
        for name, points, heights in self.race.racers:
            for step, (point, loss) in enumerate(zip(points, heights, strict=True)):
                yield [name, *point, loss, loss, step]

    def draw(self, document: Document) -> None:
        chart, bench = self.chart, self.bench
        request = self.controls.follow(document, bench.selection.focus.weights)
        chart.show_solid(self.controls.solid.isChecked())
        chart.legend_width = zoomed(RACE_LEGEND_WIDTH if self.controls.race else LEGEND_WIDTH)
        if request != self._request:
            chart.chosen = None
        self._request = request
        if not len(document.dataset.rows["train"]):
            for task in ("", "fine", "race"):
                self.cancel(task)
            self._show(None)
            return
        # While training, a finer ground would come too late: go straight to the best that can.
        budget = LIVE if bench.training and chart.survey else INSTANT
        compute = partial(
            survey,
            document,
            bench.timeline,
            request,
            chart.survey,
            chart.chosen,
            budget,
            checkpoint,
        )
        asked = (document, request, chart.chosen, bench.training, self.controls.race)
        self._pace.evaluate(asked, compute, self._surveyed)
        self._show(chart.survey)

    def _surveyed(self, found: Survey) -> None:
        self._refine(found)
        self.cancel("race")
        self.race.show([])
        if (contest := self.controls.race) and not self.bench.training:
            run = partial(race, found.document, found.slice.projection, contest, checkpoint)
            self.evaluate(run, self.race.show, "race")

    def _refine(self, found: Survey) -> None:
        self.cancel("fine")
        self._show(found)
        if self._refining(found):
            self.evaluate(partial(refined, found, checkpoint), self._refine, "fine")

    def _refining(self, found: Survey) -> bool:
        return found.ground.side < found.finest and not self.bench.training

    def _show(self, found: Survey | None) -> None:
        chart = self.chart
        chart.survey = found
        if found is None:
            chart.caption = "There are no training examples, and so no loss."
        else:
            chart.home, chart.titles = found.home, found.slice.titles
            chart.heights = Heights.of(found.ground.losses, self.controls.log.isChecked())
            racing = "Pause to see the race." if self.bench.training else RACE_NOTE
            chart.caption = " ".join(found.notes() + [racing] * bool(self.controls.race))
        chart.busy = "Refining…" if found and self._refining(found) else ""
        chart.update()

    def _start_afresh(self) -> None:
        self.controls.start_afresh(self.bench.document)
        self.chart.survey = self.chart.chosen = None
        self.race.show([])
