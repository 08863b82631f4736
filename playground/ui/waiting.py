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
from playground.errors import PlaygroundError
from playground.live.evaluations import Abandoned
from playground.live.workbench import Edit, Workbench
from playground.ui.widgets import STRETCH, button, column, label, row

Result = TypeVar("Result")
PATIENCE_SECONDS = 0.15  # a job that is over by then shows no dialogue
POLL_MILLISECONDS = 8
BAR_STEPS = 1000


class Progress(QDialog):
    """Shows how far a job has come, while its slow parts run on another thread."""

    def __init__(self, parent: QWidget | None, text: str) -> None:
        window = parent.window() if parent else None
        super().__init__(window)
        self.setWindowTitle("Please wait")
        self.setWindowModality(Qt.WindowModality.WindowModal)
        self.setMinimumWidth(360)
        self.bar = QProgressBar(textVisible=False, maximum=0)
        self.bar.setAccessibleName(text)
        cancel = button("Cancel", "Stop, and change nothing", self.reject)
        parts = label(text, wrap=True), self.bar, row(STRETCH, cancel)
        self.setLayout(column(*parts, spacing=12, margin=16))
        self._done, self._cancelled = 0.0, threading.Event()
        self._window = window if window and window.isVisible() else None
        self._due = time.perf_counter() + PATIENCE_SECONDS
        self.rejected.connect(self._cancelled.set)

    def hear(self, done: float) -> None:
        """Any thread may say what share is done."""
        self._done = done
        self.checkpoint()

    def checkpoint(self) -> None:
        """Ends the job, on whichever thread calls it, once the user has cancelled."""
        if self._cancelled.is_set():
            raise Abandoned

    def result_of(self, compute: Callable[[], Result]) -> Result:
        """Compute on another thread. If that is slow, appear, and let the window go on drawing."""
        pool = ThreadPoolExecutor(1, thread_name_prefix="job")
        future = pool.submit(_on_one_core, compute)
        pool.shutdown(wait=False)
        patience = self._due - time.perf_counter()  # shared by all the parts of one job
        if self.isHidden() and patience > 0 and wait([future], patience).done:
            return future.result()
        self.checkpoint()
        self.show()
        while True:
            self._pass_time()
            self.checkpoint()
            if future.done():
                return future.result()

    def _pass_time(self) -> None:
        if self._done:
            self.bar.setMaximum(BAR_STEPS)
            self.bar.setValue(round(BAR_STEPS * self._done))
        loop = QEventLoop()
        QTimer.singleShot(POLL_MILLISECONDS, loop.quit)
        loop.exec()
        if self._window and self._window.isHidden():  # it was closed, so the program is ending
            self.reject()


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
    """The result of a job that is given `Progress.hear`, or None if it was cancelled."""
    with in_progress(parent, text) as progress:
        return progress.result_of(partial(job, progress.hear))
    return None


def change_data(bench: Workbench, parent: QWidget, edit: Edit) -> None:
    """Like `bench.apply`, for an edit that may have to prepare a large table anew."""
    before = bench.document
    try:
        after = waited_for(parent, "Preparing the data…", lambda _: edit(before))
    except PlaygroundError as error:
        bench.failed.emit(error)
        return
    if after:
        bench.apply("Change data", lambda _: after)


def _on_one_core(compute: Callable[[], Result]) -> Result:
    with one_blas_thread:
        return compute()
