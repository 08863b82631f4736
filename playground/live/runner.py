"""The training thread."""

import math
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple

from playground.document.document import Document
from playground.document.run import Run
from playground.engine.threads import one_blas_thread
from playground.training.trainer import Stop, Trainer

SLICE_SECONDS = 0.001  # how long the thread works before it looks up
QUICK_UPDATE_SECONDS = 0.0003  # quicker updates are mostly Python, and compete with drawing


@dataclass(frozen=True, eq=False)
class Order:
    """Train on from a document, until its stop rules hold or for a number of epochs."""

    document: Document
    epochs: int | None = None


class Report(NamedTuple):
    run: Run | None
    stopped: Stop | None = None
    error: Exception | None = None


class Runner:
    """Takes orders, and leaves snapshots in a single slot for the window to collect.

    Nothing ever waits for this thread. A new order simply replaces the old one, whose updates
    since the last collected snapshot are forgotten, so what the user sees is what they have.
    """

    def __init__(self) -> None:
        self.epochs_per_second = math.inf
        self.order: Order | None = None
        self._slot: Report | None = None
        self._closed = False
        self._drawing = False
        self._news = threading.Condition()
        self._thread = threading.Thread(target=self._serve, name="training", daemon=True)
        self._thread.start()

    def give(self, order: Order | None) -> None:
        """Start on an order or, given None, stop."""
        with self._news:
            self.order, self._slot = order, None
            self._news.notify()

    def collect(self) -> Report | None:
        with self._news:
            report, self._slot = self._slot, None
            if report and (report.stopped or report.error):
                self.order = None
            self._news.notify()
        return report

    @contextmanager
    def giving_way(self) -> Iterator[None]:
        """Hold quick training back while a frame is drawn: both need the interpreter."""
        self._drawing = True
        try:
            yield
        finally:
            with self._news:
                self._drawing = False
                self._news.notify()

    def close(self) -> None:
        self._closed = True
        self.give(None)
        self._thread.join()

    def _serve(self) -> None:
        done: Order | None = None
        while True:
            with self._news:
                while not self._closed and self.order in (None, done):
                    self._news.wait()
                done = self.order
            if self._closed or done is None:
                return
            try:
                with one_blas_thread:
                    self._carry_out(done)
            except Exception as error:  # whatever went wrong, the window must hear of it
                self._leave(done, Report(None, error=error))

    def _carry_out(self, order: Order) -> None:
        trainer = Trainer(order.document, order.epochs)
        updates, due, unreported = 1, time.perf_counter(), False
        quick = True
        while self.order is order:
            if unreported and self._slot is None:
                self._leave(order, Report(trainer.snapshot()))
                unreported = False
            early = due - time.perf_counter()
            if early > 0 or (quick and self._drawing):
                with self._news:
                    if self.order is order and (early > 0 or self._drawing):
                        self._news.wait(min(early, 0.05) if early > 0 else 0.05)
                continue
            began, before = time.perf_counter(), trainer.progress
            made = trainer.advance(updates)
            if trainer.stopped:
                self._leave(order, Report(trainer.snapshot(), trainer.stopped))
                return
            unreported = True
            seconds_each = (time.perf_counter() - began) / made
            quick = seconds_each < QUICK_UPDATE_SECONDS
            allowed = 0.0 if order.epochs else (trainer.progress - before) / self.epochs_per_second
            due = max(due, began - 0.02) + allowed
            updates = max(int(SLICE_SECONDS / max(seconds_each, allowed / made / 8)), 1)

    def _leave(self, order: Order, report: Report) -> None:
        with self._news:
            if self.order is order:
                self._slot = report
