"""A bar and a button to stop, which appear once the surface has been at work for a while."""

import time
from collections.abc import Callable
from typing import TypeVar

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QWidget

from playground.analysis.surface import Note
from playground.live.evaluations import Evaluations
from playground.ui.widgets import describe, row, tool_button

Result = TypeVar("Result")
PATIENCE = 0.3  # seconds; for quicker work it would only flicker


class Progress(QWidget):
    def __init__(self, evaluations: Evaluations, stop: Callable[[], object]) -> None:
        super().__init__()
        self._evaluations = evaluations
        self.bar = QProgressBar(textVisible=False, maximum=1000)
        self.bar.setMaximumWidth(90)
        describe(self.bar, "Progress", "How far the surface, or the race, has come")
        self.stop = tool_button("stop", "Stop, and keep the surface as it is", stop)
        self.setLayout(row(self.bar, self.stop, spacing=0))
        self.hide()
        self._jobs: dict[
            object, tuple[float, float]
        ] = {}  # of each job: when it began, and its share
        self._clock = QTimer(self, interval=100)
        self._clock.timeout.connect(self._refresh)

    def following(self, compute: Callable[[Note], Result]) -> Callable[[], Result]:
        jobs = self._jobs

        def followed() -> Result:
            began = time.perf_counter()

            def note(share: float) -> None:
                jobs[compute] = began, share

            note(0)
            try:
                return compute(note)
            finally:
                del jobs[compute]

        if not self._clock.isActive():
            self._clock.start()
        return followed

    def _refresh(self) -> None:
        jobs = self._jobs.copy().values()
        slow = [share for began, share in jobs if time.perf_counter() - began > PATIENCE]
        self.setVisible(bool(slow))
        self.bar.setValue(round(min(slow, default=0) * self.bar.maximum()))
        if not self._evaluations.busy:
            self._clock.stop()
