"""A fixed sample that stands in for a large set, however rare some of its answers are."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from playground.arrays import Array
from playground.data.dataset import Dataset, SetName
from playground.data.identity import occurrences


class Sample(NamedTuple):
    rows: Array
    weights: Array | None = None  # how many of the set's rows each stands for; None for a whole set


def sample_of(dataset: Dataset, name: SetName, most: int | None) -> Sample:
    """The whole set or, of a larger one, always the same `most` rows."""
    rows = dataset.rows[name]
    return Sample(rows) if most is None or len(rows) <= most else _stratified(dataset, name, most)


@lru_cache(maxsize=8)
def _stratified(dataset: Dataset, name: SetName, most: int) -> Sample:
    """A rare class or an outlier can make most of the loss, so chance must not decide its share.

    Half of the places go to the groups by their size, and half to all groups alike.
    """
    rows = np.random.default_rng(0).permutation(dataset.rows[name])
    _, groups, sizes = np.unique(
        _groups(dataset.answers[rows]), return_inverse=True, return_counts=True
    )
    shares = sizes / len(rows) + 1 / len(sizes)
    taken = np.argsort(occurrences(groups) / shares[groups], kind="stable")[:most]
    rows, groups = rows[taken], groups[taken]
    return Sample(rows, sizes[groups] / np.bincount(groups)[groups])


def _groups(answers: Array) -> Array:
    """The classes or, in regression, rings around the mean whose squared radii double."""
    if answers.ndim == 1:
        return answers
    with np.errstate(all="ignore"):
        squares = np.square(answers - answers.mean(axis=0, dtype=float)).sum(axis=1)
        return np.asarray(np.log2(1 + np.nan_to_num(squares / squares.mean())), int)
