"""What a network makes of one picture, and which of its pixels speak for or against a class."""

from typing import NamedTuple

import numpy as np

from playground import tensor as T
from playground.arrays import Array
from playground.document.document import Document
from playground.engine.recording import Recording
from playground.explain.examples import work_of
from playground.explain.pictures.ascent import InputGradient
from playground.tensor import Tensor

MOST_STEPS = 16
MOST_WORK = 2_000_000_000  # multiplications for all the steps, so a large network takes fewer


class Reading(NamedTuple):
    values: Array  # one for each class or, in regression, for each target
    winner: int
    probabilities: bool  # the values add up to 1
    text: str = ""  # what they spell, if the answer takes several choices
    choices: tuple[int, ...] = ()  # the outputs that spell it


def reading_of(document: Document, picture: Array) -> Reading:
    model, outputs = document.model(), document.plan.outputs
    (values,), (winner,) = model.predict(picture[None])
    activation = outputs[0].activation if len(outputs) == 1 else ""
    if spelling := document.data.schema.spelling:
        choices = spelling.choices(text := spelling.read(values))
        return Reading(values, choices[1], True, text, tuple(choices))
    if not document.data.schema.classes:
        return Reading(values, int(values.argmax()), False)
    if len(values) == 1:  # it speaks for class 1, and what it falls short by speaks for class 0
        both = np.array([1 + model.objective.lows[0] - values[0], values[0]])
        return Reading(both, int(winner), activation == "sigmoid")
    shown = np.exp(values) if activation == "log_softmax" else values
    return Reading(shown, int(winner), activation in ("softmax", "log_softmax"))


def evidence(document: Document, picture: Array, chosen: int) -> Array:
    """(H, W): what each pixel adds to a class's lead, which is its sum minus the others' mean.

    The picture fades in from black, and each pixel is credited with its value × its mean
    gradient on the way (integrated gradients). With no hidden layer, that is value × weight.
    """
    plan, weights = document.plan, document.answering_weights.vector

    def lead(network: Recording) -> Tensor:
        sums = (T.flatten(network.of_node(node.id, "sums")) for node in plan.outputs)
        return T.concatenate([*sums]) * _lead(document, chosen)

    steps = int(np.clip(MOST_WORK // work_of(plan), 1, MOST_STEPS))
    # Gradients change fastest near black, so brightness is t², and a step at t covers 2t of it.
    t = ((np.arange(steps) + 0.5) / steps).reshape(-1, 1, 1, 1)
    gradients = InputGradient(plan, weights, lead, steps)(t**2 * picture)
    credit: Array = (picture * (2 * t * gradients).mean(axis=0)).sum(axis=0)
    return credit


def _lead(document: Document, chosen: int) -> Array:
    """How much each output's sum counts towards the lead."""
    size = document.plan.output_size
    is_chosen: Array = np.arange(size) == chosen
    if not document.data.schema.classes:
        return is_chosen.astype(float)
    if size == 1:
        return np.array([1.0 if chosen else -1.0])
    return np.where(is_chosen, 1, -1 / (size - 1))
