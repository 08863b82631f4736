"""Pinned runs and the latest sweep. They outlive edits, Reset and the widgets that show them."""

from collections.abc import Iterable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

from playground.document.arrangement import MOST_PINS
from playground.document.document import Document
from playground.errors import PlaygroundError
from playground.explain.scores.comparison import suits_experiments
from playground.live.evaluations import Abandoned
from playground.live.notifier import Notifier
from playground.training.sweeps import Folds, Sweep, sweep


class Pin(NamedTuple):
    number: int  # decides its letter and its colour; the lowest that is free
    document: Document

    @property
    def letter(self) -> str:
        return chr(ord("A") + self.number)


@dataclass
class Sweeping:
    """A sweep under way, as its thread and the drawing thread both see it."""

    share: float = 0.0
    cancelled: bool = False

    def note(self, share: float) -> None:
        self.share = share
        if self.cancelled:
            raise Abandoned


class Experiments:
    """All methods belong to the drawing thread, which calls `poll` while `sweeping`."""

    def __init__(self, changed: Notifier[[]], failed: Notifier[[Exception]]) -> None:
        self.pins: tuple[Pin, ...] = ()
        self.sweeping: Sweeping | None = None
        self.sweep: Sweep | None = None
        self._changed, self._failed = changed, failed
        self._thread = ThreadPoolExecutor(1, thread_name_prefix="sweep")
        self._future: Future[Sweep] | None = None

    def pin(self, *documents: Document) -> None:
        """Those that are not pinned already."""
        pinned = [pin.document for pin in self.pins]
        documents = tuple(each for each in documents if each not in pinned)
        if not all(suits_experiments(each.data) for each in documents):
            self._failed.emit(PlaygroundError("Runs on so few examples cannot be compared."))
            return
        if len(self.pins) + len(documents) > MOST_PINS:
            self._failed.emit(PlaygroundError(f"At most {MOST_PINS} runs can be pinned at a time."))
            return
        for document in documents:
            taken = {pin.number for pin in self.pins}
            self.pins += (Pin(next(n for n in count() if n not in taken), document),)
        self._changed.emit()

    def unpin(self, *unwanted: Pin) -> None:
        self.pins = tuple(pin for pin in self.pins if pin not in unwanted)
        self._changed.emit()

    def unpin_all(self) -> None:
        self.unpin(*self.pins)

    def start_sweep(
        self, document: Document, vary: Mapping[str, Iterable[object]], folds: Folds, repeats: int
    ) -> None:
        self.cancel_sweep()
        self.sweeping = Sweeping()
        self._future = self._thread.submit(
            sweep, document, vary, folds=folds, repeats=repeats, watch=self.sweeping.note
        )
        self._changed.emit()

    def cancel_sweep(self) -> None:
        if self.sweeping:
            self.sweeping.cancelled = True
            self.sweeping = self._future = None
            self._changed.emit()

    def poll(self) -> None:
        if (future := self._future) and future.done():
            self.sweeping = self._future = None
            if isinstance(error := future.exception(), Exception):
                self._failed.emit(error)
            else:
                self.sweep = future.result()
            self._changed.emit()

    def follow(self, opened: Document) -> None:
        """Another document is open. Only runs on the same data can be compared with it."""
        self.cancel_sweep()
        comparable = tuple(pin for pin in self.pins if pin.document.data == opened.data)
        self.pins = tuple(map(Pin._make, opened.pins.items())) or comparable
        self.sweep = None

    def close(self) -> None:
        self.cancel_sweep()
        self._thread.shutdown()
