"""A strip that appears while a step or a rewind takes long, and lets the user give it up."""

import time

from PySide6.QtWidgets import QProgressBar

from playground.live.workbench import Workbench
from playground.ui.panel import listen
from playground.ui.panels.notice import NoticeBar
from playground.ui.widgets.controls import describe

PATIENCE_SECONDS = 0.6


class LongStep(NoticeBar):
    """No dialogue, which would take the pointer from someone who drags along the curves."""

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        bar = QProgressBar(textVisible=False, maximum=0)
        bar.setMinimumWidth(140)
        describe(bar, "Working out the weights")
        self._row.insertWidget(1, bar)
        self.remedy.setToolTip("Stay with the weights that are on show")
        self._announced = 0.0  # when that move began; once dismissed, it is not announced again
        for notifier in (bench.polled, bench.changed):
            listen(self, notifier, self._follow)

    def _appear(self) -> None:
        self.show()  # the drag along the curves that it is about does not mind the height

    def _follow(self) -> None:
        stepper = self._bench.stepper
        if not stepper.moving or stepper.playing:  # slow play has its Pause
            self.hide()
        elif self._announced < stepper.began < time.perf_counter() - PATIENCE_SECONDS:
            self._announced = stepper.began
            self.say("Working out the weights of that moment…", "Stop", self._bench.pause)
