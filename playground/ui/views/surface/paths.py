"""What moves on the surface: training's path, the present weights, and a race."""

from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QTimer
from PySide6.QtGui import QPainter

from playground.arrays import Array
from playground.document.edits import with_vector
from playground.document.locks import locks_of
from playground.explain.surface.race import Racer
from playground.live.workbench import Workbench
from playground.numerals import on_screen
from playground.ui.chart.legend import Key, Legend
from playground.ui.chart.marks import Mark, draw_marks
from playground.ui.chart.strokes import arrow, nearest, stroke
from playground.ui.colours import LOSS_STOPS, ramp_colour
from playground.ui.theme import LIGHT
from playground.ui.views.surface.terrain import SurfaceChart, SurfaceLayer

# The surface has the same colours in both themes, and so has all that lies on it.
INK, HALO, DOWNHILL = LIGHT.text, LIGHT.card, LIGHT.danger
RACERS = ("#e4572e", "#0b5fd0", "#00875a", "#c2299b")
ARROW_LENGTH = 44  # pixels
BEADS = 12
RACE_FRAMES = 150
TURN_PER_PIXEL = 0.01


class TrailPicture(SurfaceLayer):
    """Beads on the path take the colour of its true loss. On the solid, it hangs at that height."""

    def paint(self, painter: QPainter) -> None:
        if len(self.survey.trail.points) > 1:
            look = (self.chart.heights, self.chart.camera)
            self.paint_still(painter, self._draw, self.survey, look)

    def _draw(self, painter: QPainter) -> None:
        chart, trail = self.chart, self.survey.trail
        pixels = chart.pixels(trail.points, trail.losses)
        jumps = np.flatnonzero(trail.edited[1:]) + 1
        beads = _evenly_along(pixels)
        if chart.camera:
            below = chart.pixels(trail.points[beads], trail.on_slice[beads])
            stroke(painter, np.stack([pixels[beads], below], axis=1), DOWNHILL, 1.2)
        _draw_path(painter, np.split(pixels, jumps), INK)
        stroke(painter, [pixels[jump - 1 : jump + 1] for jump in jumps], INK, 1, dashed=True)
        for bead, share in zip(beads, chart.heights.shares(trail.losses[beads]), strict=True):
            colour = ramp_colour(round(share, 2), LOSS_STOPS)
            draw_marks(painter, Mark(colour, "outlined", edge=INK), pixels[[bead]])

    def legend(self) -> Legend:
        if len(self.survey.trail.points) < 2:
            return ()
        keys = [Key("Path"), Key("true loss", Mark(LOSS_STOPS[1], "outlined"))]
        return [*keys, Key("off the slice", Mark(DOWNHILL, "line"))] if self.chart.camera else keys

    def tip(self, at: QPointF) -> str:
        trail = self.survey.trail
        if (state := nearest(self.chart.pixels(trail.points, trail.losses), at, 6)) is None:
            return ""
        true, shown = (on_screen(each[state], 4) for each in (trail.losses, trail.on_slice))
        epoch = on_screen(trail.epochs[state], 4)
        return f"Epoch {epoch}\nTrue loss {true}\nOn the slice {shown}"


class Walker(SurfaceLayer):
    """The present weights and the way down. The mouse moves them, or turns the solid."""

    _turning: tuple[QPointF, QPointF] | None = None  # where the drag began, and is now

    @property
    def point(self) -> Array | None:
        survey, document = self.chart.survey, self.bench.document
        if survey is None or survey.document.plan is not document.plan:
            return None
        return survey.slice.projection.points_of(document.weights.vector)

    def paint(self, painter: QPainter) -> None:
        if (point := self.point) is None:
            return
        here, survey = self._pixel(point), self.survey
        if (steepness := np.hypot(*survey.downhill)) > 0 and np.isfinite(steepness):
            ahead = point + survey.downhill / steepness * survey.ground.bounds.width / 100
            way = self._pixel(ahead) - here
            arrow(painter, here, here + way * ARROW_LENGTH / (np.hypot(*way) or 1), DOWNHILL)
        draw_marks(painter, Mark(DOWNHILL, radius=6), here[None])

    def legend(self) -> Legend:
        loss = on_screen(self.survey.trail.losses[-1], 3)
        slope = on_screen(float(np.hypot(*self.survey.downhill)), 2)
        now, down = Mark(DOWNHILL, radius=5), Mark(DOWNHILL, "arrow")
        return [Key("Now"), Key("loss", now, loss), Key("slope", down, slope)]

    def press(self, at: QPointF) -> bool:
        if (point := self.point) is None or (self._locked and not self.chart.camera):
            return False
        on_the_point = nearest(self._pixel(point)[None], at, 10) is not None and not self._locked
        if self.chart.camera and not on_the_point:
            self._turning = (at, at)
        elif not on_the_point:
            self._go_to(at)
        return True

    def drag(self, at: QPointF) -> None:
        if self._turning:
            moved = (at - self._turning[1]) * TURN_PER_PIXEL
            self._turning = (self._turning[0], at)
            self.chart.turn(moved.x(), moved.y())
        elif self.chart.axes.area.contains(at):
            self._go_to(at)

    def release(self) -> None:
        if self._turning and self._turning[0] is self._turning[1]:  # a click, with no turn
            self._go_to(self._turning[0])
        self._turning = None
        self.bench.end_gesture()

    @property
    def _locked(self) -> bool:
        return "weights" in locks_of(self.bench.document)

    def _pixel(self, point: Array) -> Array:
        loss = self.chart.loss_at(point) if self.chart.camera else 0
        pixel: Array = self.chart.pixels(point[None], np.array([loss]))[0]
        return pixel

    def _go_to(self, at: QPointF) -> None:
        point = self.chart.point_at(at)
        if point is not None and self.point is not None and not self._locked:
            vector = self.survey.slice.projection.inputs_at(point)
            self.bench.apply("Move on the surface", partial(with_vector, vector=vector), self)


class RacePicture(SurfaceLayer):
    """Plays a race that has already been run."""

    def __init__(self, chart: SurfaceChart, bench: Workbench) -> None:
        super().__init__(chart, bench)
        self.racers: list[Racer] = []
        self.frame = 0
        self._clock = QTimer(chart, interval=20)
        self._clock.timeout.connect(self._advance)

    def show(self, racers: list[Racer]) -> None:
        self.racers, self.frame = racers, 0
        self._clock.start()

    @property
    def step(self) -> int:
        """Slowly at first, where most happens."""
        steps = max((len(racer.points) - 1 for racer in self.racers), default=0)
        return round(steps * (self.frame / RACE_FRAMES) ** 2)

    def paint(self, painter: QPainter) -> None:
        for racer, colour in zip(self.racers, RACERS, strict=False):
            pixels = self.chart.pixels(racer.points, racer.losses)[: self.step + 1]
            _draw_path(painter, [pixels], colour)
            draw_marks(painter, Mark(colour, radius=4.5), pixels[-1:])

    def legend(self) -> Legend:
        keys = [Key("Race, step", value=str(self.step))] if self.racers else []
        for racer, colour in zip(self.racers, RACERS, strict=False):
            lost = self.step >= len(racer.losses)
            loss = "diverged" if lost else on_screen(racer.losses[self.step], 3)
            keys.append(Key(racer.name, Mark(colour, "line"), loss))
        return keys

    def _advance(self) -> None:
        self.frame += 1
        if self.frame >= RACE_FRAMES or not self.racers:
            self._clock.stop()
        self.chart.update()


def _draw_path(painter: QPainter, lines: list[Array], colour: str) -> None:
    stroke(painter, lines, HALO, 3.2)
    stroke(painter, lines, colour, 1.6)


def _evenly_along(pixels: Array) -> Array:
    """The numbers of some points that lie about equally far apart along a line."""
    lengths = np.cumsum([0, *np.nan_to_num(np.hypot(*np.diff(pixels, axis=0).T))])
    return np.unique(np.searchsorted(lengths, np.linspace(0, lengths[-1], BEADS)))
