"""Reset, Train, Step and the speed, with the figures that they change."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSlider

from playground.document.checks import obstacle
from playground.document.document import Document
from playground.document.edits import redrawn, reset
from playground.live.pace import SPEEDS
from playground.live.workbench import Workbench
from playground.numerals import format_number
from playground.training.scores import Scores, scores
from playground.training.trainer import Stop
from playground.ui.panel import Menus, Panel
from playground.ui.panels.notice import NoticeBar
from playground.ui.theme import icon, theme
from playground.ui.widgets import STRETCH, action, button, column, describe, label, row


class Transport(Panel):
    training_interval = 100

    def __init__(self, bench: Workbench, notice: NoticeBar) -> None:
        super().__init__(bench)
        self._notice = notice
        self._icons = {
            True: icon("pause", theme().on_accent),
            False: icon("play", theme().on_accent),
        }
        self.reset = button("Reset", "Go back to the starting weights", self._reset, "restart")
        self.train = button("Train", "Train or pause (F5)", self._toggle, "play", primary=True)
        self.train.setMinimumWidth(92)
        self.step = button("Step", "Train for one epoch (F6)", self._step, "skip-next")
        self.speed = QSlider(Qt.Orientation.Horizontal)
        self.speed.setRange(0, len(SPEEDS) - 1)
        self.speed.setFixedWidth(110)
        describe(self.speed, "Speed", "How fast training runs")
        self.speed.valueChanged.connect(self._set_speed)
        self.speed.setValue(SPEEDS.index(bench.speed))
        self.figures = {name: label("–", "figure") for name in ("Epoch", "Loss", "Accuracy")}
        layout = row(self.reset, self.train, self.step, self.speed, STRETCH)
        for name, figure in self.figures.items():
            figure.setMinimumWidth(100)
            layout.addLayout(column(label(name, "caption"), figure, spacing=0))
        self.setLayout(layout)
        self.listen(bench.stopped, self._explain)

    def menus(self) -> Menus:
        redraw = partial(self.bench.apply, "New random weights", redrawn)
        return {
            "Train": [
                action(self, "&Train or pause", self._toggle, "F5"),
                action(self, "&Step", self._step, "F6"),
                action(self, "&Reset", self._reset, "Ctrl+R"),
                action(self, "&New random weights", redraw, "Ctrl+Shift+R"),
            ]
        }

    def draw(self, document: Document) -> None:
        self.train.setText("Pause" if self.bench.training else "Train")
        self.train.setIcon(self._icons[self.bench.training])
        self.figures["Epoch"].setText(f"{document.epoch:,}")
        if not obstacle(document):
            self.evaluate(partial(scores, document, 1000), self._show_scores)

    def _show_scores(self, found: Scores) -> None:
        if score := found["train"]:
            self.figures["Loss"].setText(format_number(score.loss, 3))
            self.figures["Accuracy"].setText(
                "–" if score.accuracy is None else f"{score.accuracy:.1%}"
            )

    def _toggle(self) -> None:
        if self.bench.training:
            self.bench.pause()
        else:
            self.bench.train()

    def _step(self) -> None:
        self.bench.train(epochs=1)

    def _reset(self) -> None:
        self.bench.pause()
        self.bench.apply("Reset", reset)

    def _set_speed(self, notch: int) -> None:
        self.bench.set_speed(SPEEDS[notch])

    def _explain(self, stop: Stop) -> None:
        if stop == "diverged":
            self._notice.say("Training diverged, so it went back to the last good weights.")
