"""Which classes a network takes for which, and the examples behind each count."""

from dataclasses import dataclass

import numpy as np

from playground.arrays import Array
from playground.data.dataset import Dataset, SetName
from playground.data.reading.found import Progress
from playground.document.document import Document
from playground.explain.examples import affordable

PIECE_SECONDS = 0.02  # between two reports of progress


@dataclass(frozen=True, eq=False)
class Confusion:
    dataset: Dataset
    set_name: SetName
    rows: Array  # of the data set, the largest loss first; the next three are in this order too
    answers: Array
    guesses: Array
    losses: Array
    counts: Array  # (true class, predicted class)

    def most_confused(self, most: int) -> Array:
        """The classes that take part in the most mistakes, in their own order."""
        wrong = self.mistakes()
        parties = np.concatenate([self.answers[wrong].astype(int), self.guesses[wrong]])
        mistakes = np.bincount(parties, minlength=len(self.counts))
        return np.sort(np.argsort(-mistakes, kind="stable")[:most])

    def names(self, place: int) -> tuple[str, str]:
        """The true class and the answer of one of `rows`."""
        classes = self.dataset.schema.classes
        return classes[self.answers[place]], classes[self.guesses[place]]

    def in_cell(self, answer: int, guess: int) -> Array:
        """Where in `rows` the examples of one cell are, the worst first."""
        return np.flatnonzero((self.answers == answer) & (self.guesses == guess))

    def mistakes(self) -> Array:
        """Where in `rows` the misread examples are, the worst first."""
        return np.flatnonzero(self.answers != self.guesses)


def confusion_of(document: Document, set_name: SetName, most: int, progress: Progress) -> Confusion:
    """Judge a set or, if it has more than `most` examples, a fixed sample of it."""
    dataset, model = document.dataset, document.model()
    rows = dataset.sample(set_name, most)
    answers = dataset.answers[rows]
    losses, guesses = np.empty(len(rows)), np.empty(len(rows), int)
    size = affordable(document.plan, PIECE_SECONDS)
    for start in range(0, len(rows), size):
        progress(start / len(rows))
        piece = slice(start, start + size)
        inputs = dataset.inputs.take(rows[piece], axis=0)
        losses[piece], guesses[piece] = model.judge(inputs, answers[piece])
    classes = len(dataset.schema.classes)
    counts = np.bincount(answers.astype(int) * classes + guesses, minlength=classes**2)
    order = np.argsort(-losses, kind="stable")
    ranked = rows[order], answers[order], guesses[order], losses[order]
    return Confusion(dataset, set_name, *ranked, counts.reshape(classes, classes))
