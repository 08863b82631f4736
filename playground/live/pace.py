"""How far one step goes, and how fast training plays."""

import math
from typing import NamedTuple

from playground.document.checks import obstacle
from playground.document.document import Document
from playground.explain.steps.phases import StepUnit
from playground.numerals import count
from playground.training.curves import SAMPLE
from playground.training.scores import scores
from playground.training.stopping import is_perceptron

MOST_WEIGHTS_BY_HAND = 20
PATIENT_SECONDS = 35  # a document's planned epochs should play within this


class Speed(NamedTuple):
    per_second: float
    unit: StepUnit

    @property
    def words(self) -> str:
        if self.per_second == math.inf:
            return "flat out"
        plural = "batches" if self.unit == "batch" else ""
        return f"{count(int(self.per_second), self.unit, plural)} a second"


FLAT_OUT = Speed(math.inf, "epoch")
SPEEDS = (
    Speed(1, "phase"),
    Speed(3, "phase"),
    Speed(1, "example"),
    Speed(3, "batch"),
    *(Speed(epochs, "epoch") for epochs in (1, 3, 10, 30, 100, 300)),
    FLAT_OUT,
)


def is_by_hand(document: Document) -> bool:
    """Whether it looks like an exercise on paper: a few chosen weights, at full precision."""
    chosen = document.hand_set and document.settings.precision == "float64"
    return chosen and sum(document.plan.parameters.values()) <= MOST_WEIGHTS_BY_HAND


def is_exercise(document: Document) -> bool:
    """Whether it is by hand, and still has something to learn."""
    if not is_by_hand(document) or obstacle(document) or document.data.schema.pictures:
        return False
    score = scores(document, SAMPLE)["train"]
    return score is not None and score.loss > 0


def usual_unit(document: Document) -> StepUnit:
    if is_by_hand(document):
        return "example" if is_perceptron(document) else "phase"
    return "epoch"


def usual_speed(document: Document) -> Speed:
    if is_by_hand(document):
        return Speed(1, usual_unit(document))
    if document.data.schema.pictures:
        return FLAT_OUT
    needed = max(document.settings.epochs / PATIENT_SECONDS, 10)
    return next(each for each in SPEEDS if each.unit == "epoch" and each.per_second >= needed)
