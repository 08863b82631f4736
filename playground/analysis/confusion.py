"""Which classes a network takes for which, and the examples behind each count."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from playground.data.dataset import Dataset, SetName
from playground.document.document import Document
from playground.nn.arrays import Array

PIECES = 10  # the work can be cancelled between them


@dataclass(frozen=True, eq=False)
class Confusion:
    dataset: Dataset
    set_name: SetName
    rows: Array  # of the data set, the largest loss first; the next three are in this order too
    answers: Array
    guesses: Array
    losses: Array

    @cached_property
    def counts(self) -> Array:
        """(true class, predicted class)."""
        classes = len(self.dataset.schema.classes)
        pairs = self.answers.astype(int) * classes + self.guesses
        return np.bincount(pairs, minlength=classes**2).reshape(classes, classes)

    def in_cell(self, answer: int, guess: int) -> Array:
        """Where in `rows` the examples of one cell are, the worst first."""
        return np.flatnonzero((self.answers == answer) & (self.guesses == guess))

    def mistakes(self) -> Array:
        """Where in `rows` the misread examples are, the worst first."""
        return np.flatnonzero(self.answers != self.guesses)


def confusion_of(
    document: Document, set_name: SetName, most: int, checkpoint: Callable[[], object]
) -> Confusion:
    """Judge a set or, if it has more than `most` examples, a fixed sample of it."""
    dataset, model = document.dataset, document.model()
    rows = dataset.sample(set_name, most)
    answers = dataset.answers[rows]
    losses, guesses = np.empty(len(rows)), np.empty(len(rows), int)
    for piece in np.array_split(np.arange(len(rows)), PIECES if len(rows) > 1000 else 1):
        checkpoint()
        inputs = dataset.inputs.take(rows[piece], axis=0)
        losses[piece], guesses[piece] = model.judge(inputs, answers[piece])
    order = np.argsort(-losses, kind="stable")
    return Confusion(dataset, set_name, rows[order], answers[order], guesses[order], losses[order])
