"""Dialogues that several parts of the window need: where to save, and please wait."""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QEventLoop, Qt, QTimer
from PySide6.QtWidgets import QDialog, QFileDialog, QProgressBar, QWidget

from playground.engine.threads import one_blas_thread
from playground.live.evaluations import Abandoned
from playground.ui.widgets import STRETCH, button, column, label, row

Result = TypeVar("Result")
POLL_MILLISECONDS = 4


def ask_where_to_save(parent: QWidget, title: str, form: str, suggestion: Path) -> Path | None:
    """The suggestion's suffix is added to a name that has none."""
    dialog = QFileDialog(parent, title, filter=f"{form} (*{suggestion.suffix})")
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(suggestion.suffix)
    dialog.selectFile(str(suggestion))
    names = dialog.selectedFiles() if dialog.exec() else []
    dialog.deleteLater()
    return Path(names[0]) if names else None


class Progress(QDialog):
    """Shows how far a job has come, while its slow parts run on another thread."""

    def __init__(self, parent: QWidget, text: str) -> None:
        super().__init__(parent)
        self.setWindowTitle("Please wait")
        self.setWindowModality(Qt.WindowModality.WindowModal)
        self.setMinimumWidth(360)
        self.bar = QProgressBar(textVisible=False, maximum=0)
        self.bar.setAccessibleName(text)
        cancel = button("Cancel", "Stop, and change nothing", self.reject)
        self.setLayout(column(label(text), self.bar, row(STRETCH, cancel), spacing=12, margin=16))
        self._cancelled = threading.Event()
        self.rejected.connect(self._cancelled.set)

    def show_share(self, done: float) -> None:
        self.bar.setMaximum(1000)
        self.bar.setValue(round(1000 * done))

    def checkpoint(self) -> None:
        """Ends the job, on whichever thread calls it, once the user has cancelled."""
        if self._cancelled.is_set():
            raise Abandoned

    def result_of(self, compute: Callable[[], Result]) -> Result:
        """Compute on another thread, while the window goes on drawing."""
        pool = ThreadPoolExecutor(1, thread_name_prefix="job")
        future = pool.submit(_on_one_core, compute)
        pool.shutdown(wait=False)
        while not future.done() and not self._cancelled.is_set():
            loop = QEventLoop()
            QTimer.singleShot(POLL_MILLISECONDS, loop.quit)
            loop.exec()
        self.checkpoint()
        return future.result()


@contextmanager
def in_progress(parent: QWidget, text: str) -> Iterator[Progress]:
    """Keeps the user from editing during a job. Cancelling leaves the block quietly."""
    progress = Progress(parent, text)
    progress.show()
    try:
        yield progress
    except Abandoned:
        pass
    finally:
        progress.hide()
        progress.deleteLater()


def _on_one_core(compute: Callable[[], Result]) -> Result:
    with one_blas_thread:
        return compute()
