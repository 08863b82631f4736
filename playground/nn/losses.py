"""Losses, each beside its gradient.

Arrays are (outputs, N). A loss returns one number for each example. Its gradient is written
into `out`; averaging over the batch is left to the caller.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from playground.nn.activations import sigmoid, softmax
from playground.nn.arrays import PAPER_ZERO, Array


def squared_error(sums: Array, outputs: Array, targets: Array) -> Array:
    """½ Σ (T - O)². The half cancels the 2 of the derivative."""
    losses: Array = np.square(targets - outputs).sum(axis=-2) / 2
    return losses


def output_error(sums: Array, outputs: Array, targets: Array, out: Array) -> None:
    """O - T: the gradient of squared error at the outputs, and of log loss at the sums."""
    np.subtract(outputs, targets, out)


def log_loss(sums: Array, outputs: Array, targets: Array) -> Array:
    """-Σ [T ln O + (1 - T) ln (1 - O)] for sigmoids, rewritten in the sums to stay finite."""
    losses: Array = (np.logaddexp(0, sums) - targets * sums).sum(axis=-2)
    return losses


def cross_entropy(sums: Array, outputs: Array, targets: Array) -> Array:
    """-Σ T ln O for a softmax, rewritten in the sums to stay finite."""
    shifted = sums - sums.max(axis=-2, keepdims=True)
    surprise = np.log(np.exp(shifted).sum(axis=-2, keepdims=True)) - shifted
    losses: Array = (targets * surprise).sum(axis=-2)
    return losses


def cross_entropy_gradient(sums: Array, outputs: Array, targets: Array, out: Array) -> None:
    # O Σ T - T. That is O - T, except that an example with no target gives no gradient.
    np.multiply(outputs, np.add.reduce(targets, axis=-2, keepdims=True), out)
    out -= targets


def logit_loss(sums: Array, outputs: Array, targets: Array) -> Array:
    """The loss that a softmax, or one sigmoid, would have on these sums: PyTorch's way."""
    loss = log_loss if sums.shape[-2] == 1 else cross_entropy
    return loss(sums, outputs, targets > 0)


def logit_gradient(sums: Array, outputs: Array, targets: Array, out: Array) -> None:
    (sigmoid if sums.shape[-2] == 1 else softmax)(sums, out)
    out -= targets > 0


def margin_signs(sums: Array, targets: Array) -> Array:
    """The y in the margin Σ y × sum.

    One output has y = ±1. Of several, the right class has +1 and its strongest rival -1.
    """
    right = targets > 0
    if sums.shape[-2] == 1:
        return np.where(right, 1, -1).astype(sums.dtype)
    rival = np.where(right, -np.inf, sums).argmax(axis=-2, keepdims=True)
    is_rival = np.arange(sums.shape[-2])[:, None] == rival
    signs: Array = np.subtract(right, is_rival, dtype=sums.dtype)
    return signs


def margin_loss(wanted: float, sums: Array, outputs: Array, targets: Array) -> Array:
    """max(wanted - margin, 0): the perceptron criterion wants 0, the hinge 1."""
    losses: Array = np.maximum(wanted - (margin_signs(sums, targets) * sums).sum(axis=-2), 0)
    return losses


def margin_gradient(wanted: float, sums: Array, outputs: Array, targets: Array, out: Array) -> None:
    signs = margin_signs(sums, targets)
    margins = (signs * sums).sum(axis=-2, keepdims=True)
    # A margin of exactly 1 satisfies the hinge. One of exactly 0 must not satisfy the
    # perceptron, or it would never leave zero weights.
    slack = PAPER_ZERO[sums.dtype]
    too_small = margins < (wanted - slack if wanted else slack)
    np.multiply(-signs, too_small, out)


@dataclass(frozen=True)
class Loss:
    label: str
    value: Callable[[Array, Array, Array], Array]
    gradient: Callable[[Array, Array, Array, Array], None]
    at_sums: bool = True  # the gradient is with respect to the sums rather than the outputs
    activation: str | None = None  # the only output activation that it suits
    margin: float | None = None  # the margin that it asks for
    compares: bool = False  # it weighs all the sums against each other, so needs classes


def _margin(label: str, wanted: float) -> Loss:
    value, gradient = partial(margin_loss, wanted), partial(margin_gradient, wanted)
    return Loss(label, value, gradient, margin=wanted, compares=True)


LOSSES = {
    "squared_error": Loss("Squared error", squared_error, output_error, at_sums=False),
    "log_loss": Loss("Log loss", log_loss, output_error, activation="sigmoid"),
    "cross_entropy": Loss(
        "Cross-entropy", cross_entropy, cross_entropy_gradient, activation="softmax"
    ),
    "logits": Loss("Cross-entropy of sums", logit_loss, logit_gradient, compares=True),
    "perceptron": _margin("Perceptron criterion", 0),
    "hinge": _margin("Hinge", 1),
}
