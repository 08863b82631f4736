"""Dividing examples into training, tuning and test sets."""

import numpy as np

from playground.data.dataset import TEST, TRAIN, TUNING, UNUSED
from playground.errors import SettingError
from playground.nn.arrays import Array
from playground.randomness import stream


def split(answers: Array, tuning_share: float, test_share: float, seed: int) -> Array:
    """Each example's set. Every set gets its fair share of each class.

    However small a class and however large the shares, one of its examples stays to train on.
    """
    if tuning_share + test_share >= 1:
        raise SettingError("The tuning and test shares together leave nothing to train on.")
    order = dealt(answers, stream(seed, "split"))
    test, tuning = (round(share * len(order)) for share in (test_share, tuning_share))
    membership = np.full(len(order), TRAIN, np.uint8)
    _, last_of_each_class = np.unique(_classes(answers)[order[::-1]], return_index=True)
    spare = np.delete(order, len(order) - 1 - last_of_each_class)
    membership[spare[:test]] = TEST
    membership[spare[test : test + tuning]] = TUNING
    return membership


def fold_rows(membership: Array, answers: Array, fold: int, folds: int, seed: int) -> Array:
    """One of `folds` equal parts of the training and tuning rows, each class shared out evenly."""
    rows = stream(seed, "folds").permutation(foldable_rows(membership))
    return rows[np.argsort(_classes(answers)[rows], kind="stable")][fold::folds]


def foldable_rows(membership: Array) -> Array:
    return np.flatnonzero((membership == TRAIN) | (membership == TUNING))


def limit_training(membership: Array, answers: Array, most: int, seed: int) -> Array:
    """Set aside all but `most` training examples; 0 keeps all. A larger limit only adds more."""
    rows = np.flatnonzero(membership == TRAIN)
    if not 0 < most < len(rows):
        return membership
    limited = membership.copy()
    limited[rows[dealt(answers[rows], stream(seed, "limit"))[most:]]] = UNUSED
    return limited


def dealt(answers: Array, random: np.random.Generator) -> Array:
    """A random order of the rows in which every stretch holds the classes in proportion."""
    shuffled = random.permutation(len(answers))
    if answers.ndim == 2:
        return shuffled
    classes = answers[shuffled]
    counts = np.bincount(classes)
    by_class = np.argsort(classes, kind="stable")
    rank_in_class = np.arange(len(classes)) - np.repeat(np.cumsum(counts) - counts, counts)
    share_of_class = (rank_in_class + 0.5) / np.repeat(counts, counts)
    return shuffled[by_class[np.argsort(share_of_class, kind="stable")]]


def _classes(answers: Array) -> Array:
    """In regression, all examples count as one class."""
    return answers if answers.ndim == 1 else np.zeros(len(answers), int)
