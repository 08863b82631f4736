"""Undo and redo. Documents are immutable, so remembering one is all that undoing needs."""

from typing import NamedTuple

from playground.data.sources import Rows
from playground.document.document import Document

MOST_ENTRIES = 1_000
MOST_BYTES = 256 * 2**20


class Entry(NamedTuple):
    label: str  # what was done between this document and its neighbour towards the present
    document: Document
    size: int  # the bytes that it does not share with that neighbour


class History:
    def __init__(self) -> None:
        self.past: list[Entry] = []
        self.future: list[Entry] = []

    def record(self, label: str, before: Document, after: Document) -> None:
        self.past.append(_entry(label, before, after))
        self.future.clear()
        held = sum(entry.size for entry in self.past)
        while len(self.past) > MOST_ENTRIES or (held > MOST_BYTES and len(self.past) > 1):
            held -= self.past.pop(0).size

    def undo(self, present: Document) -> Document:
        return _move(present, self.past, self.future)

    def redo(self, present: Document) -> Document:
        return _move(present, self.future, self.past)


def _move(present: Document, source: list[Entry], target: list[Entry]) -> Document:
    if not source:
        return present
    label, document, _ = source.pop()
    target.append(_entry(label, present, document))
    return document


def _entry(label: str, document: Document, neighbour: Document) -> Entry:
    shared = _arrays(neighbour)
    size = sum(size for key, size in _arrays(document).items() if key not in shared)
    return Entry(label, document, size)


def _arrays(document: Document) -> dict[int, int]:
    """The size of each large array that a document holds, by its identity."""
    weights, arrays = [document.start], []
    if run := document.run:
        weights += [run.weights, run.average, run.best.weights if run.best else None, *run.memory]
        arrays.append(run.curves)
    if isinstance(document.data, Rows):
        arrays += [document.data.inputs, document.data.answers]
    arrays += [each.vector for each in weights if each is not None]
    return {id(array): array.nbytes for array in arrays}
