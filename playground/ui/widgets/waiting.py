"""Jobs that are usually over at once, but take long on large inputs."""

import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from functools import partial
from typing import TypeVar

from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QDialog, QProgressBar, QWidget

from playground.engine.threads import one_blas_thread
from playground.live.evaluations import Abandoned
from playground.live.workbench import Edit, Workbench
from playground.ui.widgets.controls import STRETCH, button, column, label, row
from playground.ui.widgets.dialogs import reporting

Result = TypeVar("Result")
BLINK_SECONDS = 0.04  # a job that is over by then is simply waited for
PATIENCE_SECONDS = 0.15  # a job that is over by then shows no dialogue
POLL_MILLISECONDS = 8
BAR_STEPS = 1000


class Progress(QDialog):
    """Shows how far a job has come, while its slow parts run on another thread."""

    def __init__(self, parent: QWidget | None, text: str) -> None:
        super().__init__(parent.window() if parent else None)
        self.setWindowTitle("Please wait")
        self.setWindowModality(Qt.WindowModality.WindowModal)
        self.setMinimumWidth(360)
        self.bar = QProgressBar(textVisible=False, maximum=0)
        self.bar.setAccessibleName(text)
        cancel = button("Cancel", "Stop, and change nothing", self.reject)
        parts = label(text, wrap=True), self.bar, row(STRETCH, cancel)
        self.setLayout(column(*parts, spacing=12, margin=16))
        self._done, self._cancelled = 0.0, threading.Event()
        self._began = time.perf_counter()
        self.rejected.connect(self._cancelled.set)

    def advance(self, done: float) -> None:
        """Any thread may say what share is done."""
        self._done = done
        self.checkpoint()

    def checkpoint(self) -> None:
        """Ends the job, on whichever thread calls it, once the user has cancelled."""
        if self._cancelled.is_set():
            raise Abandoned

    def result_of(self, compute: Callable[[], Result]) -> Result:
        """Compute on another thread. If that is slow, appear, and let the window go on drawing."""
        return self._wait_for(compute, self.checkpoint)

    def write(self, job: Callable[[], Result]) -> Result:
        """Like `result_of`, for a job that replaces files.

        Cancel may come after its last checkpoint, so only the job can say whether it was in time.
        """
        return self._wait_for(job, lambda: None)

    def _wait_for(self, compute: Callable[[], Result], check: Callable[[], None]) -> Result:
        self.checkpoint()
        pool = ThreadPoolExecutor(1, thread_name_prefix="job")
        future = pool.submit(_on_one_core, compute)
        pool.shutdown(wait=False)
        wait([future], max(self._began + BLINK_SECONDS - time.perf_counter(), 0))
        while not future.done():
            self._pass_time()
            check()
        return future.result()

    def _pass_time(self) -> None:
        """While the dialogue is not up, keys and clicks are held back in its stead."""
        if not self._cancelled.is_set() and time.perf_counter() > self._began + PATIENCE_SECONDS:
            self.show()
        self.bar.setMaximum(BAR_STEPS if self._done else 0)  # at 0, it only shows that it is busy
        self.bar.setValue(round(BAR_STEPS * self._done))
        loop = QEventLoop()
        QTimer.singleShot(POLL_MILLISECONDS, loop.quit)
        flags = QEventLoop.ProcessEventsFlag
        loop.exec(flags.AllEvents if self.isVisible() else flags.ExcludeUserInputEvents)


@contextmanager
def in_progress(parent: QWidget | None, text: str) -> Iterator[Progress]:
    """Keeps the user from editing during a job. Cancelling leaves the block quietly."""
    progress = Progress(parent, text)
    try:
        with suppress(Abandoned):
            yield progress
    finally:
        progress.hide()
        progress.deleteLater()


def waited_for(
    parent: QWidget | None, text: str, job: Callable[[Callable[[float], None]], Result]
) -> Result | None:
    """The result of a job that is given `Progress.advance`, or None if it was cancelled."""
    with in_progress(parent, text) as progress:
        return progress.result_of(partial(job, progress.advance))
    return None


def change_data(bench: Workbench, parent: QWidget, edit: Edit) -> None:
    """Like `bench.apply`, for an edit that may have to prepare a large table anew."""
    before = bench.document
    with reporting(bench.failed.emit):
        if after := waited_for(parent, "Preparing the data…", lambda _: edit(before)):
            bench.apply("Change data", lambda _: after)


def _on_one_core(compute: Callable[[], Result]) -> Result:
    with one_blas_thread:
        return compute()
