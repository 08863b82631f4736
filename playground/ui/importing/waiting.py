"""Jobs that are usually over at once, but take long on large data."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import TypeVar

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from playground.data.reading.found import Progress
from playground.errors import PlaygroundError
from playground.live.evaluations import Abandoned
from playground.live.workbench import Edit, Workbench
from playground.ui.dialogs import in_progress

Result = TypeVar("Result")
PATIENCE_SECONDS = 0.15


def waited_for(parent: QWidget, text: str, job: Callable[[Progress], Result]) -> Result | None:
    """Run a job on another thread, with a bar and Cancel if it is slow. None if cancelled."""
    done, wanted = 0.0, True

    def hear(share: float) -> None:
        nonlocal done
        done = share
        if not wanted:
            raise Abandoned

    pool = ThreadPoolExecutor(1, thread_name_prefix="job")
    future = pool.submit(job, hear)
    pool.shutdown(wait=False)
    if wait([future], PATIENCE_SECONDS).done:
        return future.result()
    with in_progress(parent, text) as progress:
        timer = QTimer(progress, interval=50)
        timer.timeout.connect(lambda: progress.show_share(done) if done else None)
        timer.start()
        return progress.result_of(future.result)
    wanted = False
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
