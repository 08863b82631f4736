"""Adversarial examples by the fast gradient sign method: x′ = x + ε sign(∂E/∂x)."""

from typing import NamedTuple

import numpy as np

from playground import tensor as T
from playground.arrays import Array
from playground.document.document import Document
from playground.engine.recording import Recording
from playground.explain.pictures.ascent import InputGradient
from playground.explain.pictures.evidence import Reading, reading_of
from playground.randomness import stream
from playground.tensor import Tensor


class Trial(NamedTuple):
    signs: list[Array]  # of the nudge, and of the noise
    pictures: list[Array]  # the original, nudged and noisy
    readings: list[Reading]
    aim: int | None

    @property
    def sights(self) -> list[str]:
        """What came of it, in the words of a lesson's `see` goal."""
        original, misled, _ = (reading.winner for reading in self.readings)
        aimed = ["a nudge reach its aim"] if misled == self.aim else []
        return [] if misled == original else ["a misread picture", *aimed]


def trial(document: Document, picture: Array, epsilon: float, aim: int | None = None) -> Trial:
    """The noise has the very same signs as the nudge, each at some other pixel."""
    nudge = gradient_signs(document, picture, aim)
    noise = stream(document.seed, "noise signs").permutation(nudge.ravel()).reshape(nudge.shape)
    pictures = [picture, *((picture + epsilon * signs).clip(0, 1) for signs in (nudge, noise))]
    return Trial([nudge, noise], pictures, [reading_of(document, each) for each in pictures], aim)


def gradient_signs(document: Document, picture: Array, aim: int | None = None) -> Array:
    """For each pixel, the way that raises the loss of the answer, or lowers that of an `aim`."""
    plan, (winner,) = document.plan, document.model().predict(picture[None])[1]
    chosen = winner if aim is None else aim
    is_chosen = np.arange(plan.output_size) == chosen

    def log_odds_against(network: Recording) -> Tensor:
        """It rises with the cross-entropy, whose own gradient is rounded away near certainty."""
        sums = T.concatenate([T.flatten(network.of_node(y.id, "sums")) for y in plan.outputs])
        rivals = T.softmax(sums + np.where(is_chosen, -1e30, 0))
        return sums * T.stop_gradient(rivals - is_chosen.astype(float))

    gradient = InputGradient(plan, document.answering_weights.vector, log_odds_against)
    signs: Array = np.sign(np.nan_to_num(gradient(picture[None])[0]))
    return signs if chosen == winner else -signs
