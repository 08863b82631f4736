"""The few figures that sum a network up."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from playground.analysis.examples import affordable
from playground.analysis.yardsticks import Remark, baseline_remark, r_squared
from playground.data.dataset import SetName
from playground.document.document import Document
from playground.document.lesson import Scored
from playground.document.run import CURVE_COLUMNS
from playground.training.curves import SAMPLE
from playground.training.samples import sample_of
from playground.training.scores import score_of

PIECE_VALUES = 5_000_000  # between two chances to cancel
MOST_SECONDS = 15  # of work on one set; a costlier one stays a sample


class Figures(NamedTuple):
    loss: float
    fit: float | None  # the accuracy or, in regression, R²
    examples: int
    of: int  # the size of the whole set


class Headline(NamedTuple):
    figures: dict[SetName, Figures]  # for the sets that have examples
    baseline: Remark | None
    capped: bool = False  # it took all the examples that it could afford

    @property
    def whole(self) -> bool:
        """Whether there is nothing to gain by asking for the whole sets."""
        return self.capped or all(each.examples == each.of for each in self.figures.values())


def headline_sets(document: Document) -> tuple[SetName, SetName]:
    """The training set and the test set, or the tuning set in a lesson that is judged by that."""
    goals = document.lesson.goals if document.lesson else ()
    tuned = any(isinstance(goal, Scored) and goal.on == "tuning" for goal in goals)
    return "train", "tuning" if tuned else "test"


def headline_of(document: Document, most: int | None, watch: Callable[[], object]) -> Headline:
    """On a fixed sample of `most` or, without that, on as much of each set as is affordable."""
    dataset, model, figures = document.dataset, document.model(), {}
    piece = max(PIECE_VALUES // document.plan.activations, 1)
    capped, most = most is None, most or affordable(document.plan, MOST_SECONDS)
    for name in headline_sets(document):
        rows, weights = sample_of(dataset, name, most)
        judged = []
        for start in range(0, len(rows), piece):
            watch()
            part = rows[start : start + piece]
            judged.append(model.judge(dataset.inputs[part], dataset.answers[part]))
        if judged:
            losses, classes = map(np.concatenate, zip(*judged, strict=True))
            score = score_of(losses, classes, dataset.answers[rows], weights)
            assert score is not None
            fit = r_squared(document, name, most) if score.accuracy is None else score.accuracy
            figures[name] = Figures(score.loss, fit, len(rows), len(dataset.rows[name]))
    return Headline(figures, baseline_remark(dataset, "train"), capped)


def last_measured(document: Document) -> Headline:
    """From the curves of a classifier in training, at no cost."""
    assert document.run is not None
    row, dataset = dict(zip(CURVE_COLUMNS, document.run.curves[-1], strict=True)), document.dataset
    figures = {
        name: Figures(row[f"{name} loss"], row[f"{name} accuracy"], min(size, SAMPLE), size)
        for name in headline_sets(document)
        if (size := len(dataset.rows[name]))
    }
    return Headline(figures, baseline_remark(dataset, "train"))
