"""The driving view: who steers, and what the network makes of each frame."""

from functools import partial

import numpy as np
from PySide6.QtCore import QElapsedTimer, Qt, QTimer
from PySide6.QtGui import QFocusEvent, QHideEvent, QKeyEvent
from PySide6.QtWidgets import QGridLayout, QSizePolicy

from playground.arrays import Array
from playground.document.document import Document
from playground.document.edits import reset
from playground.document.options import with_options
from playground.engine.model import Model
from playground.explain.pictures.detectors import unit_weights
from playground.fields import fields_of
from playground.live.frames import FRAME_MILLISECONDS
from playground.live.workbench import Workbench
from playground.numerals import count, fixed, on_screen
from playground.topics.driving.car import LANE, PUSH, Car, turned_wheel, watchers, with_frames
from playground.topics.driving.roads import FIRST_UNSEEN_ROAD, Roads, bumps
from playground.topics.driving.views.bump import Bump
from playground.topics.driving.views.windscreen import RoadMap, Windscreen
from playground.ui.panel import Numbers, View
from playground.ui.theme import icon, theme
from playground.ui.widgets.controls import (
    STRETCH,
    Choice,
    boxed,
    button,
    check_box,
    column,
    row,
    tool_button,
)
from playground.ui.widgets.mosaic import Mosaic, Spot
from playground.ui.widgets.readout import Readout

DRIVERS = {"network": "Network", "driver": "Built-in driver", "you": "You (← →)"}
SPEED, LEARNER_SPEED = 18, 11  # metres a second
FRAME_GAP = 2.0  # metres between the frames that are kept of the user's driving
KEYS: dict[int, int] = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}


class Drive(View):
    """Let the network steer on a road that it has never seen, or teach it with the arrow keys."""

    name, title = "drive", "Drive"
    training_interval = 100  # the car is steered by the newest weights that were drawn

    @staticmethod
    def suits(document: Document) -> bool:
        return isinstance(document.data, Roads)

    leads = suits

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.car = Car(FIRST_UNSEEN_ROAD)
        self.steering = 0.0
        self._held: set[int] = set()
        self._frames: list[Array] = []
        self._driven: Document | None = None
        self._model: Model | None = None
        self._watchers: str | None = None
        self.timer, self._watch = QTimer(self, interval=FRAME_MILLISECONDS), QElapsedTimer()
        self.timer.timeout.connect(self._roll_alone)
        self.windscreen, self.map, self.bump = Windscreen(self.car), RoadMap(self.car), Bump()
        self.retina = Mosaic("Retina", "All that the network sees: 30×32 pixels")
        self.units = Mosaic("Hidden units", "Each unit's weights, above its output for this frame")
        self.units.pointed.connect(self._point)
        self.units.chosen.connect(self._select)
        self.readout = Readout()
        self.go = button("Drive", "Start or stop the car", self.toggle, "car", primary=True)
        self.driver = Choice("Driver", "Who steers", DRIVERS, lambda _: self._change_driver())
        shifted = fields_of(Roads)["shifted"]
        self.shifted = check_box(shifted.label, shifted.help, self._switch_shifted_views)
        self._arrange()
        self.keep(self.driver)
        self.listen(bench.opened, self._start_afresh)
        self.listen(bench.polled, self._roll_in_frame)

    def draw(self, document: Document) -> None:
        assert isinstance(document.data, Roads)
        self.shifted.setChecked(document.data.shifted)
        if document is not self._driven:
            self._driven = document
            self._model, self._watchers = document.model(), watchers(document)
            self._show_weights(document)
            if not self.timer.isActive():  # a moving car looks soon enough
                self._look()

    def table(self) -> Numbers:
        yield "direction", "output", "target"
        outputs, wanted = self.bump.outputs.tolist(), self.bump.wanted.tolist()
        yield from zip(range(1, len(outputs) + 1), outputs, wanted, strict=True)

    def toggle(self) -> None:
        if self.timer.isActive():
            self.stop()
            return
        if self.car.lost:
            self.car.put_back()
            self.steering = 0.0
        self._watch.start()
        self.timer.start()
        self._show_running(True)
        self.setFocus()

    def stop(self) -> None:
        """What the user has shown becomes training data."""
        self.timer.stop()
        self._show_running(False)
        frames, self._frames = self._frames, []
        if frames and self.suits(self.bench.document):
            self.bench.apply("Show how to drive", partial(with_frames, frames=frames))
        self._look()

    def advance(self, seconds: float) -> None:
        car, teaching = self.car, self.driver.key == "you"
        if teaching:
            direction = sum(KEYS[key] for key in self._held)
            self.steering = turned_wheel(self.steering, direction, seconds)
            due = not self._frames or car.distance - self._frames[-1][1] >= FRAME_GAP
            if due and abs(car.offset) <= LANE:
                self._frames.append(car.frame(self.steering))
        before = car.distance
        car.advance(self.steering, seconds * (LEARNER_SPEED if teaching else SPEED))
        self._look(instruments=int(car.distance) != int(before))  # once a metre is enough for them
        if car.distance // FRAME_GAP != before // FRAME_GAP:  # the other views follow, less often
            self.bench.selection.update(probe=car.road.retinas(car.pose)[0] / np.float32(255))
        if car.lost:
            self.stop()

    def push(self, side: int) -> None:
        self.car.push(side * PUSH)
        self._look()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in KEYS:
            super().keyPressEvent(event)
        elif self.driver.key == "you":
            self._held.add(event.key())
        elif not event.isAutoRepeat():
            self.push(KEYS[event.key()])

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        if not event.isAutoRepeat():
            self._held.discard(event.key())

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._held.clear()

    def hideEvent(self, event: QHideEvent) -> None:
        super().hideEvent(event)
        self.stop()

    def _roll_alone(self) -> None:
        if not self.bench.training:
            self._roll()

    def _roll_in_frame(self) -> None:
        """Training gives way to the window's frames, so the car moves in every other one."""
        beside_training = self.bench.training and self.timer.isActive()
        if beside_training and self._watch.elapsed() > 1.5 * FRAME_MILLISECONDS:
            self._roll()

    def _roll(self) -> None:
        self.advance(min(self._watch.restart() / 1000, 0.05))

    def _arrange(self) -> None:
        pushes = [
            tool_button(
                f"arrow-collapse-{way}", f"Push the car 1 m to the {way}", partial(self.push, side)
            )
            for way, side in (("left", -1), ("right", 1))
        ]
        other = tool_button("road-variant", "Try another road", self._next_road)
        self.exhibit = figure = boxed(grid := QGridLayout())
        grid.setSpacing(4)
        grid.setContentsMargins(0, 0, 0, 0)
        grid.addWidget(self.windscreen, 0, 0)
        grid.addWidget(self.map, 0, 1, 2, 1)
        grid.addWidget(self.bump, 1, 0)
        grid.addWidget(self.units, 2, 0)
        grid.addWidget(self.retina, 2, 1)
        grid.addWidget(self.readout, 3, 0, 1, 2)
        for place, share in enumerate((12, 4, 6)):
            grid.setRowStretch(place, share)
        grid.setColumnStretch(0, 4)
        grid.setColumnStretch(1, 1)
        self.driver.setMinimumWidth(60)  # it gives way in a narrow pane
        bar = row(self.go, self.driver, *pushes, other, STRETCH, self.shifted, spacing=3)
        self.shifted.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Fixed)
        self.setLayout(column(bar, figure, spacing=4))

    def _look(self, instruments: bool = True) -> None:
        """Show the network this frame, and take the steering from whoever drives."""
        if self._model is None:
            return
        glance, good = self.car.glance(self._model), self.car.road.good_steering(self.car.pose)
        steerings = {"network": glance.steering, "driver": float(good[0]), "you": self.steering}
        self.steering = self.windscreen.steering = steerings[self.driver.key]
        self.windscreen.notice = self._notice()
        if not instruments:
            self.windscreen.update()
            return
        self.bump.outputs, self.bump.steering = glance.outputs, glance.steering
        self.bump.wanted = bumps(good)[0]
        self.retina.show_pictures(glance.retina[None], ["Retina"])
        if node := self._watchers:
            outputs = enumerate(self._model.read(glance.retina[None], [node])[node][0], 1)
            self.units.captions = [f"Unit {n}: {fixed(a, 2, sign='+')}" for n, a in outputs]
        if self.units.spot is None:
            self._point(None)
        self.figure().update()

    def _show_weights(self, document: Document) -> None:
        weights = np.zeros((0, *document.data.schema.shape))
        if self._watchers:
            weights = unit_weights(document.answering_weights, document.graph[self._watchers])
        said = self.units.captions  # kept until the next look, or they would flicker
        self.units.show_weights(
            weights, False, said if len(said) == len(weights) else [""] * len(weights)
        )
        self.readout.show_scale(self.units.scale)

    def _notice(self) -> str:
        data = self.bench.document.data
        if abs(self.car.offset) > LANE:
            return "Off the road. Drive puts it back." if self.car.lost else "Out of lane"
        if self.driver.key == "you" and isinstance(data, Roads):
            shown = count(len(data.shown) + len(self._frames), "frame")
            if self.timer.isActive():
                return f"Recording: {shown}"
            return f"{shown} shown. Now train." if len(data.shown) else "Drive, and steer with ← →"
        untrained = self.driver.key == "network" and self.bench.document.pristine
        return "Untrained: press Train first" if untrained else ""

    def _point(self, spot: Spot | None) -> None:
        car = self.car
        side = "left" if car.offset < 0 else "right"
        aside = f"{abs(car.offset):.2f} m {side} of" if round(car.offset, 2) else "in"
        text = f"{car.distance:,.0f} m driven, {aside} the middle"
        if spot:
            place = f"row {spot.row + 1}, column {spot.column + 1}"
            text = f"Unit {spot.tile + 1}, {place}: {on_screen(self.units.tiles[spot], 3)}"
        self.readout.say(text)

    def _select(self, unit: int) -> None:
        if self._watchers:
            self.bench.selection.select_unit(self._watchers, unit)

    def _show_running(self, running: bool) -> None:
        self.go.setText("Stop" if running else "Drive")
        self.go.setIcon(icon("stop" if running else "car", theme().on_accent))

    def _change_driver(self) -> None:
        if self._frames:
            self.stop()
        self.steering = 0.0
        self.setFocus()
        self._look()

    def _switch_shifted_views(self) -> None:
        """The weights go back to the start, or they would remember what the views taught."""
        options = {"shifted": self.shifted.isChecked()}
        self.bench.start_again("Shifted views", lambda old: reset(with_options(old, options)))
        self.invalidate()

    def _next_road(self) -> None:
        self.stop()
        self._take(Car(self.car.road.number + 1))

    def _start_afresh(self) -> None:
        self._frames, self._driven, self._model = [], None, None
        self.stop()
        self._take(Car(FIRST_UNSEEN_ROAD))

    def _take(self, car: Car) -> None:
        self.car = self.windscreen.car = self.map.car = car
        self.steering = 0.0
        self._look()
