"""How well a network does on a set of examples."""

from typing import NamedTuple

import numpy as np

from playground.data.dataset import SETS, Dataset, SetName
from playground.data.reading.found import Progress, unwatched
from playground.document.checks import require_working
from playground.document.document import Document
from playground.engine.model import Model
from playground.engine.threads import one_blas_thread
from playground.nn.arrays import Array


class Score(NamedTuple):
    loss: float  # the mean, without penalties or dropout
    accuracy: float | None  # 0 to 1; None in regression
    examples: int


Scores = dict[SetName, Score | None]


def score_of(losses: Array, classes: Array, answers: Array) -> Score | None:
    """Sum up what `Model.judge` found; None if there were no examples."""
    if not (examples := len(answers)):
        return None
    right = classes == answers if answers.ndim == 1 else classes
    accuracy = int(np.count_nonzero(right)) / examples if right.dtype == bool else None
    return Score(float(np.add.reduce(losses, dtype=float)) / examples, accuracy, examples)


def score_rows(model: Model, dataset: Dataset, rows: Array) -> Score | None:
    answers = dataset.answers[rows]
    return score_of(*model.judge(dataset.inputs.take(rows, axis=0), answers), answers)


def scores(document: Document, most: int | None = None, progress: Progress = unwatched) -> Scores:
    """The score of each whole set or, given `most`, of a fixed sample of a larger one."""
    require_working(document)
    model, dataset = document.model(), document.dataset
    rows = {name: dataset.sample(name, most or len(dataset.answers)) for name in SETS}
    model.reporting(progress, sum(map(len, rows.values())))
    with one_blas_thread:
        return {name: score_rows(model, dataset, rows[name]) for name in SETS}
