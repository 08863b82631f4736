"""The surface view: surveys the loss coarsely at once, and then more and more finely."""

from functools import partial

from playground.data.sources import Rows
from playground.document.document import Document
from playground.explain.spaces.plane import grid
from playground.explain.surface.landscape import INSTANT, LIVE, cost_of
from playground.explain.surface.race import race
from playground.explain.surface.relief import Heights
from playground.explain.surface.survey import Request, Survey, refined, survey
from playground.live.evaluations import checkpoint
from playground.live.workbench import Workbench
from playground.ui.chart.canvas import Layer
from playground.ui.panel import Numbers, View
from playground.ui.theme import zoomed
from playground.ui.views.surface.controls import SurfaceControls
from playground.ui.views.surface.ground import GroundPicture
from playground.ui.views.surface.paths import RacePicture, TrailPicture, Walker
from playground.ui.views.surface.terrain import LEGEND_WIDTH, RACE_LEGEND_WIDTH, SurfaceChart
from playground.ui.widgets.controls import Grow, column
from playground.ui.widgets.job import Job

MOST_WORK, MOST_WEIGHTS = 10_000_000, 1_000_000
RACE_NOTE = "Racers stay on the slice, and each step sees all its examples."


class Surface(View):
    """The loss over a plane of weights, with the path that training takes down it."""

    name, title = "surface", "Surface"
    training_interval = 50

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.chart = self.exhibit = chart = SurfaceChart()
        self.walker, self.race = Walker(chart, bench), RacePicture(chart, bench)
        still = [GroundPicture(chart, bench), TrailPicture(chart, bench)]
        self._layers: list[Layer] = [*still, self.walker, self.race]
        chart.moved.connect(self.invalidate)
        self.job = Job(self, "Surveying")
        self.controls = SurfaceControls(self.invalidate, partial(chart.look_at, None), self.job)
        self.setLayout(column(self.controls, Grow(chart), spacing=2))
        self._request: Request | None = None
        self._asked_for: object = None
        self.trimmings = self.controls
        self.keep(*self.controls.settings)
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

    def table(self) -> Numbers:
        """The surface cell by cell, then the path, then any race."""
        if (found := self.chart.survey) is None:
            return
        (bounds, losses), trail = found.ground, found.trail
        yield ["part", *found.slice.titles, "loss", "true loss", "epoch or step"]
        for point, loss in zip(grid(bounds, len(losses)), losses.ravel(), strict=True):
            yield ["surface", *point, loss, "", ""]
        states = zip(trail.points, trail.on_slice, trail.losses, trail.epochs, strict=True)
        for point, *rest in states:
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
        asked = (document, request, chart.chosen, bench.training, self.controls.race)
        if self.job.halted and asked != self._asked_for:
            self.job.restart()
        self._asked_for = asked
        if not self.job.halted and self.is_new(asked):
            where = (document, bench.timeline, request, chart.survey, chart.chosen)
            if bench.training and chart.survey:  # a finer ground to follow would come too late
                self.evaluate(partial(survey, *where, LIVE, checkpoint), self._surveyed)
            else:
                self.job.add(partial(survey, *where, INSTANT, checkpoint), self._surveyed, "")
        self._show(chart.survey)

    def _surveyed(self, found: Survey) -> None:
        self._refine(found)
        self.cancel("race")
        self.race.show([])
        if (contest := self.controls.race) and not self.bench.training:
            run = partial(race, found.document, found.slice.projection, contest, checkpoint)
            self.job.add(run, self.race.show, "race")

    def _refine(self, found: Survey) -> None:
        self.cancel("fine")
        self._show(found)
        if found.ground.side < found.finest and not self.bench.training:
            self.job.add(partial(refined, found, checkpoint), self._refine, "fine")

    def _show(self, found: Survey | None) -> None:
        chart = self.chart
        chart.survey, chart.layers = found, self._layers if found else []
        notes = []
        if found:
            across, up = (title.replace("->", "→") for title in found.slice.titles)
            chart.home, chart.titles = found.home, (across, up)
            chart.heights = Heights.of(found.ground.losses, self.controls.log.isChecked())
            racing = "Pause to see the race." if self.bench.training else RACE_NOTE
            notes = found.notes() + [racing] * bool(self.controls.race)
        elif not len(self.bench.document.dataset.rows["train"]):
            notes = ["There are no training examples, and so no loss."]
        chart.caption = " ".join(notes)
        chart.update()

    def _start_afresh(self) -> None:
        self.controls.start_afresh(self.bench.document)
        self.chart.survey, self.chart.layers, self.chart.chosen = None, [], None
        self.race.show([])
