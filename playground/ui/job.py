"""An evaluation that may take seconds, and the bar that shows it and lets the user stop it."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QProgressBar, QWidget

from playground.errors import PlaygroundError
from playground.live.evaluations import checkpoint
from playground.ui.panel import Panel
from playground.ui.widgets import describe, label, row, tool_button

Result = TypeVar("Result")
PATIENCE_SECONDS = 0.4  # quicker work shows no bar


@dataclass
class Report:
    """Called by the thread that works, with the share done and perhaps a result so far."""

    began: float
    done: float = 0.0
    so_far: Any = None

    def __call__(self, done: float, so_far: Any = None) -> None:
        checkpoint()
        self.done, self.so_far = done, so_far


class Job(QWidget):
    """Hidden unless the work lasts. Once stopped, it does nothing until it is restarted."""

    stopped = Signal()

    def __init__(self, panel: Panel, name: str) -> None:
        super().__init__()
        self._panel, self._name = panel, name
        self.bar = QProgressBar(textVisible=False)
        describe(self.bar, name)
        self.stop = tool_button("close", f"Stop {name.lower()}", self._stop)
        self.again = tool_button("refresh", f"Start {name.lower()} again", self.restart)
        self._note = label("Stopped", "caption")
        self.setLayout(row(self.bar, self.stop, self._note, self.again, spacing=2))
        self.setMaximumWidth(180)
        self._halted = False
        self._report: Report | None = None  # of the work under way
        self._deliver: Callable[[Any], object] = lambda _: None
        self._ticker = QTimer(self, interval=100)
        self._ticker.timeout.connect(self._tick)
        panel.listen(panel.bench.opened, self.restart)
        self._show_state()

    def run(
        self,
        inputs: Sequence[object],
        compute: Callable[[Report], Result],
        deliver: Callable[[Result], object],
    ) -> None:
        """As `Panel.evaluate_if_new`. Results so far are delivered too."""

        def reporting() -> Result:
            self._report = report = Report(time.perf_counter())
            try:
                return compute(report)
            finally:
                self._report = None

        if self._halted or not self._panel.is_new(inputs, self._name):
            return
        if self._lasting and not self._panel.bench.training:  # in training, none would ever end
            self.restart()
            return
        self._deliver = deliver
        self._panel.evaluate(reporting, deliver, self._name)
        if not self._ticker.isActive():
            self._ticker.start()

    def restart(self) -> None:
        """Drop the work under way, and have the panel ask anew."""
        self._drop(halted=False)
        self._panel.hurry()

    @property
    def _lasting(self) -> bool:
        report = self._report
        return report is not None and time.perf_counter() - report.began >= PATIENCE_SECONDS

    def _stop(self) -> None:
        self._drop(halted=True)
        self.stopped.emit()

    def _drop(self, halted: bool) -> None:
        self._panel.cancel(self._name)
        self._halted, self._report = halted, None
        self._show_state()

    def _tick(self) -> None:
        if (report := self._report) and report.so_far is not None:
            self._deliver(report.so_far)
        self._show_state()
        if not self._panel.bench.evaluations.busy:
            self._ticker.stop()

    def _show_state(self) -> None:
        report, halted = self._report, self._halted
        had_focus = self.stop.hasFocus()
        self.bar.setValue(round(100 * report.done) if report else 0)
        self.bar.setHidden(halted)
        self.stop.setHidden(halted)
        self._note.setVisible(halted)
        self.again.setVisible(halted)
        if had_focus and halted:
            self.again.setFocus()
        self.setVisible(halted or self._lasting)


def attempt(compute: Callable[..., Result], *arguments: object) -> Result | PlaygroundError:
    """For a view that has to hear of a refusal itself."""
    try:
        return compute(*arguments)
    except PlaygroundError as error:
        return error
