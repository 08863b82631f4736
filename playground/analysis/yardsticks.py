"""What a score is measured against: the commonest class, the mean, and the n / e rule."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from playground.data.dataset import Dataset, SetName
from playground.document.document import Document
from playground.engine.threads import one_blas_thread
from playground.numerals import count

USUAL_ERROR = 0.1


class Remark(NamedTuple):
    """A few words to put beside a figure, and the sentence that explains them."""

    text: str
    explanation: str


@lru_cache(maxsize=6)
def baseline(dataset: Dataset, name: SetName) -> float | None:
    """A set's accuracy if every answer is the commonest class of the training set.

    Where there is no training set, the set's own commonest class stands in.
    """
    taught, asked = (dataset.answers[dataset.rows[each]] for each in ("train", name))
    if not (dataset.schema.classes and len(asked)):
        return None
    return float(np.mean(asked == np.bincount(taught if len(taught) else asked).argmax()))


def r_squared(document: Document, name: SetName, most: int | None = None) -> float | None:
    """1 - Σ(T - O)² / Σ(T - mean T)² on a set, or a sample of it, averaged over the targets.

    None for classes, and where no target varies.
    """
    dataset = document.dataset
    rows = dataset.sample(name, most or len(dataset.answers))
    if dataset.schema.has_accuracy or not len(rows):
        return None
    targets = dataset.answers[rows].astype(float)
    varying = np.ptp(targets, axis=0) > 0
    if not varying.any():
        return None
    with one_blas_thread, np.errstate(all="ignore"):
        outputs = document.model().predict(dataset.inputs[rows]).outputs
        unexplained = np.mean((targets - outputs) ** 2, axis=0) / targets.var(axis=0)
    return float(1 - unexplained[varying].mean())


def baseline_remark(dataset: Dataset, name: SetName) -> Remark | None:
    if (accuracy := baseline(dataset, name)) is None:
        return None
    return Remark(
        f"baseline {accuracy:.0%}",
        f"Always answering with the commonest training class gets {accuracy:.1%} right.",
    )


def examples_wanted(weights: int, error: float = USUAL_ERROR) -> int:
    """The rule of thumb: n weights and a test error of e want about n / e training examples."""
    return math.floor(weights / error + 0.5)


def examples_remark(weights: int, error: float = USUAL_ERROR) -> Remark:
    wanted = count(examples_wanted(weights, error), "example")
    return Remark(
        f"want ≈ {wanted}",
        f"Rule of thumb: for a test error of e = {error:.0%}, n = {count(weights, 'weight')} want "
        f"about n / e = {wanted}, trained until 1 − e/2 = {1 - error / 2:.0%} of them are right.",
    )
