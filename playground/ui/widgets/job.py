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
from playground.ui.widgets.controls import describe, label, row, tool_button

Result = TypeVar("Result")
PATIENCE_SECONDS = 0.4  # quicker work shows no bar


@dataclass
class Report:
    """Called by the thread that works, with the share done and perhaps a result so far."""

    began: float
    deliver: Callable[[Any], object]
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
        self.halted = False
        self._tasks = {name}
        self._reports: dict[str, Report] = {}  # of the tasks that are under way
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
        if self.halted or not self._panel.is_new(inputs, self._name):
            return
        if self._lasting and not self._panel.bench.training:  # in training, none would ever end
            self.restart()
        else:
            self.add(compute, deliver, self._name)

    def add(
        self, compute: Callable[[Report], Result], deliver: Callable[[Result], object], task: str
    ) -> None:
        """As `Panel.evaluate`, for further work that the same bar shows and stops."""
        reports = self._reports

        def reporting() -> Result:
            reports[task] = report = Report(time.perf_counter(), deliver)
            try:
                return compute(report)
            finally:
                del reports[task]

        self._tasks.add(task)
        self._panel.evaluate(reporting, deliver, task)
        if not self._ticker.isActive():
            self._ticker.start()

    def restart(self) -> None:
        """Drop the work under way, and have the panel ask anew."""
        self._drop(halted=False)
        self._panel.hurry()

    @property
    def _lasting(self) -> list[Report]:
        patient_until = time.perf_counter() - PATIENCE_SECONDS
        return [report for report in self._reports.copy().values() if report.began <= patient_until]

    def _stop(self) -> None:
        self._drop(halted=True)
        self.stopped.emit()

    def _drop(self, halted: bool) -> None:
        for task in self._tasks:
            self._panel.cancel(task)
        self.halted, self._reports = halted, {}
        self._show_state()

    def _tick(self) -> None:
        for report in self._reports.copy().values():
            if report.so_far is not None:
                report.deliver(report.so_far)
        self._show_state()
        if not self._panel.bench.evaluations.busy:
            self._ticker.stop()

    def _show_state(self) -> None:
        lasting, halted = self._lasting, self.halted
        had_focus = self.stop.hasFocus()
        self.bar.setValue(round(100 * min((report.done for report in lasting), default=0)))
        self.bar.setHidden(halted)
        self.stop.setHidden(halted)
        self._note.setVisible(halted)
        self.again.setVisible(halted)
        if had_focus and halted:
            self.again.setFocus()
        self.setVisible(halted or bool(lasting))


def attempt(compute: Callable[..., Result], *arguments: object) -> Result | PlaygroundError:
    """For a view that has to hear of a refusal itself."""
    try:
        return compute(*arguments)
    except PlaygroundError as error:
        return error
