"""Dividing examples into training, tuning and test sets."""

import numpy as np

from playground.data.dataset import TEST, TRAIN, TUNING, UNUSED
from playground.errors import SettingError
from playground.nn.arrays import Array
from playground.randomness import stream


def split(answers: Array, tuning_share: float, test_share: float, seed: int) -> Array:
    """Each example's set. Every set gets its fair share of each class."""
    if tuning_share + test_share >= 1:
        raise SettingError("The tuning and test shares together leave nothing to train on.")
    order = dealt(answers, stream(seed, "split"))
    test, tuning = (round(share * len(order)) for share in (test_share, tuning_share))
    membership = np.full(len(order), TRAIN, np.uint8)
    membership[order[:test]] = TEST
    membership[order[test : test + tuning]] = TUNING
    membership[order[-1:]] = TRAIN  # rounding must not take the last example
    return membership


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
