"""The past of a run: some of its states, from which training replays all the others."""

import math
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from msgspec import Struct
from msgspec.structs import astuple, replace

from playground.arrays import Array, Shape
from playground.document.document import Document
from playground.document.run import CURVE_COLUMNS, Run
from playground.document.settings import MOST_EPOCHS
from playground.engine.plan import Plan
from playground.engine.weights import Weights
from playground.training.divergence import highest_good_loss
from playground.training.trainer import Trainer

MOST_CHECKPOINTS = 512
MOST_BYTES = 96 * 2**20

_NO_CURVES = np.empty((0, len(CURVE_COLUMNS)))


class Checkpoint(NamedTuple):
    document: Document  # without its curves, which the timeline keeps once
    updates: int
    epoch: float  # with the share of the one under way
    edited: bool = False  # training alone does not lead here from the checkpoint before
    label: str = ""  # what the user changed here
    kept: int | None = None  # the epoch whose weights early stopping put back here
    until: float = math.inf  # replays from here end there, because a later edit was forgotten


class Mark(NamedTuple):
    epoch: float
    label: str


@dataclass(frozen=True, eq=False)
class Timeline:
    """An immutable value. After a rewind it reaches beyond the document on show."""

    checkpoints: tuple[Checkpoint, ...]  # at least one, in order
    curves: Array  # as far as the run has ever got

    @classmethod
    def starting_at(cls, document: Document) -> "Timeline":
        curves = _curves_of(document)
        epoch = max(float(curves[:, 0].max(initial=0)), document.epoch)
        return cls((_checkpoint(document, epoch),), curves)

    @property
    def first(self) -> Checkpoint:
        return self.checkpoints[0]

    @property
    def last(self) -> Checkpoint:
        return self.checkpoints[-1]

    @cached_property
    def marks(self) -> list[Mark]:
        """Where the user changed something, and the epoch that early stopping last kept."""
        marks = [Mark(each.epoch, each.label) for each in self.checkpoints if each.label]
        kept = [Mark(each.kept, "Best weights") for each in self.checkpoints if each.kept]
        return sorted(marks + kept[-1:])

    def path(self, document: Document) -> list[Checkpoint]:
        """The checkpoints that lead to a document, as far back as its weights keep their places.

        The last is the document itself, and each one's `document.weights.vector` fits its plan.
        """
        earlier = self._before(updates_of(document))
        start = len(earlier)
        while start and _laid_out_alike(earlier[start - 1].document, document):
            start -= 1
        return [*earlier[start:], _checkpoint(document, self.epoch_of(document))]

    def epoch_of(self, document: Document) -> float:
        """Where a document of this run lies on the axis of the curves."""
        if document.run is None or not document.run.position:
            return document.epoch
        index = self._index(document.run.updates)
        around = self.checkpoints[index : index + 2]
        updates, epochs = [each.updates for each in around], [each.epoch for each in around]
        return float(np.interp(document.run.updates, updates, epochs))

    def next_edit(self, document: Document) -> Checkpoint | None:
        """The edit that training will meet again when it runs on after a rewind."""
        later = self.checkpoints[self._index(updates_of(document)) + 1 :]
        return next((each for each in later if each.edited), None)

    def last_edit(self, document: Document) -> Checkpoint:
        """Where the uninterrupted training that led to a document began."""
        earlier = self.checkpoints[: self._index(updates_of(document)) + 1]
        return next((each for each in reversed(earlier) if each.edited), self.first)

    def reached(self, document: Document, epoch: float) -> "Timeline":
        """Training has led to this document."""
        if updates_of(document) <= self.last.updates:
            return self
        return _thinned([*self.checkpoints, _checkpoint(document, epoch)], _curves_of(document))

    def edited(self, document: Document, label: str) -> "Timeline":
        """An edit has led to this document, so whatever came later no longer follows."""
        updates = updates_of(document)
        earlier = self._before(updates)
        if not earlier or updates > self.last.updates:
            afresh = Timeline.starting_at(document)
            return Timeline((afresh.first._replace(edited=True),), afresh.curves)
        here = self.checkpoints[self._index(updates)]
        labels = [*here.label.split(", "), label] if here.updates == updates else [label]
        label = ", ".join(filter(None, dict.fromkeys(labels)))
        mark = _checkpoint(document, self.epoch_of(document))._replace(edited=True, label=label)
        if here.updates == updates:
            mark = mark._replace(kept=here.kept)
        return _thinned([*earlier, mark], _curves_of(document))

    def ended_at(self, document: Document) -> "Timeline":
        """Forget what came after a document of this run."""
        updates = updates_of(document)
        end = self.checkpoints[self._index(updates)]
        if end.updates != updates:
            end = _checkpoint(document, self.epoch_of(document))
        return Timeline((*self._before(updates), end), _curves_of(document))

    def last_good(self, document: Document) -> Document:
        """The document or, if its loss was already running away, a state since the last edit."""
        if not len(curves := _curves_of(document)):
            return document
        good = curves[curves[:, 1] <= highest_good_loss(curves[0, 1]), 0].max(initial=0)
        if good >= self.epoch_of(document):
            return document
        candidates = self.nearest(epoch=good), self.last_edit(document)
        return self.restored(max(candidates, key=lambda each: each.updates))

    def restored(self, checkpoint: Checkpoint) -> Document:
        """A checkpoint's document, with the curves as they were then."""
        if (run := checkpoint.document.run) is None:
            return checkpoint.document
        rows = int(np.searchsorted(self.curves[:, 0], checkpoint.epoch, "right"))
        return replace(checkpoint.document, run=replace(run, curves=self.curves[:rows]))

    def nearest(self, updates: float = math.inf, epoch: float = math.inf) -> Checkpoint:
        """The last checkpoint that is past neither of the two, or else the first."""
        by_epoch = bisect_right(self.checkpoints, epoch, key=lambda each: each.epoch) - 1
        return self.checkpoints[max(min(self._index(updates), by_epoch), 0)]

    def replay(
        self,
        updates: float = math.inf,
        epoch: float = math.inf,
        watch: Callable[[], object] = lambda: None,
    ) -> Document:
        """The document after so many updates or epochs, bit for bit. `watch` may raise."""
        start = self.nearest(updates, epoch)
        following = self.checkpoints[self._index(start.updates) + 1 :][:1]
        updates = min(updates, start.until, following[0].updates if following else start.updates)
        if updates <= start.updates or epoch <= start.epoch:
            return self.restored(start)
        trainer = Trainer(self.restored(start), MOST_EPOCHS)
        per_epoch = trainer.batches.examples / trainer.batches.size
        while not trainer.stopped:
            left = min(updates - trainer.learner.updates, (epoch - trainer.progress) * per_epoch)
            if left < 1e-6:
                break
            watch()
            trainer.advance(math.ceil(left - 1e-6))
        if following and trainer.learner.updates == following[0].updates:
            return self.restored(following[0])
        return trainer.document()

    def stretches(
        self, first: int, last: int, watch: Callable[[], object]
    ) -> Iterator[tuple[Document, int]]:
        """Between two numbers of updates: each document that training ran on from, and how far."""
        first = max(first, self.first.updates)
        while first < last:
            later = self.checkpoints[self._index(first) :]
            edit = next((each.updates for each in later[1:] if each.edited), last)
            end = min(edit, last, *(each.until + 1 for each in later if each.updates < edit))
            if first < end and updates_of(start := self.replay(first, watch=watch)) == first:
                yield start, int(end) - first
            first = edit

    def _index(self, updates: float) -> int:
        return max(bisect_right(self.checkpoints, updates, key=lambda each: each.updates) - 1, 0)

    def _before(self, updates: int) -> tuple[Checkpoint, ...]:
        return self.checkpoints[
            : bisect_left(self.checkpoints, updates, key=lambda each: each.updates)
        ]


def updates_of(document: Document) -> int:
    return document.run.updates if document.run else 0


def large_arrays(documents: Iterable[Document]) -> dict[int, int]:
    """The bytes of each large array that some documents hold, by its identity."""
    parts = (part for each in documents for part in (each.start, each.run, each.data))
    return {id(array): array.nbytes for part in parts for array in _arrays_in(part)}


def _arrays_in(value: object) -> Iterator[Array]:
    if isinstance(value, np.ndarray):
        yield value
    elif isinstance(value, Weights):
        yield value.vector
    elif isinstance(value, Run):
        yield value.curves
        for weights in (value.weights, value.average, value.best, *value.memory):
            yield from _arrays_in(weights)
    elif isinstance(value, Struct):  # not into tuples: a table may have thousands of columns
        for field in astuple(value):
            yield from _arrays_in(field)


def _curves_of(document: Document) -> Array:
    return document.run.curves if document.run else _NO_CURVES


def _checkpoint(document: Document, epoch: float) -> Checkpoint:
    bare = replace(document, run=document.run and replace(document.run, curves=_NO_CURVES))
    return Checkpoint(bare, updates_of(document), epoch, kept=bare.run.kept if bare.run else None)


def _laid_out_alike(one: Document, other: Document) -> bool:
    return one.graph is other.graph or _layout(one.plan) == _layout(other.plan)


@lru_cache(maxsize=16)
def _layout(plan: Plan) -> dict[str, tuple[int, Shape]]:
    return {key: (slot.offset, slot.shape) for key, slot in plan.slots.items()}


def _thinned(checkpoints: list[Checkpoint], curves: Array) -> Timeline:
    """Stay within the limits, by dropping up to a quarter of the checkpoints at a time."""
    newest, previous = (large_arrays([each.document]) for each in checkpoints[:-3:-1])
    each_adds = sum(size for key, size in newest.items() if key not in previous)
    most = max(min(MOST_CHECKPOINTS, MOST_BYTES // max(each_adds, 1)), 2)
    while len(checkpoints) > most:
        updates = np.array([each.updates for each in checkpoints], float)
        # Weights move most at the start, and users step back from the end: keep both ends dense.
        from_ends = np.minimum(updates - updates[0], updates[-1] - updates)[1:-1]
        costs = (updates[2:] - updates[:-2]) / np.sqrt(from_ends)
        if sum(edits := [each.edited for each in checkpoints[1:-1]]) < most // 2:
            costs[edits] = np.inf
        candidates = np.flatnonzero(np.isfinite(costs))[::2]  # never two neighbours
        cheapest = candidates[np.argsort(costs[candidates])[: len(candidates) // 2 + 1]]
        for index in sorted(cheapest + 1, reverse=True):
            _drop(checkpoints, index)
    return Timeline(tuple(checkpoints), curves)


def _drop(checkpoints: list[Checkpoint], index: int) -> None:
    before, dropped, after = checkpoints[index - 1 : index + 2]
    until = min(before.until, dropped.updates - 1 if dropped.edited else dropped.until)
    if dropped.edited:
        after = after._replace(edited=True, label=after.label or dropped.label)
    checkpoints[index - 1 : index + 2] = [before._replace(until=until), after]
