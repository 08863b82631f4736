"""A network in use: answers, inner values and losses for any number of examples."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from math import prod
from typing import NamedTuple

import numpy as np

from playground.data.dataset import as_numbers
from playground.engine.forward import ForwardPass, Quantity
from playground.engine.frozen import FrozenFront
from playground.engine.objective import Objective
from playground.engine.plan import Plan
from playground.nn.arrays import Array

PIECE_VALUES = 500_000  # examples go through in pieces whose activations fit the processor's cache


class Prediction(NamedTuple):
    outputs: Array  # (N, outputs), after the last activation
    classes: Array  # (N,), meaningful in classification only


class Model:
    """A plan with weights. It reuses its arrays from call to call, so give each thread its own.

    Inputs are (N, features) or (N, C, H, W). As in a forward pass, `weights` may be a stack of
    vectors if every stage is dense; `judge` then answers for each of them.
    """

    def __init__(self, plan: Plan, weights: Array, loss: str = "auto") -> None:
        self.plan, self.weights, self.loss = plan, weights, loss
        self._passes: dict[int, ForwardPass] = {}

    @cached_property
    def objective(self) -> Objective:
        return Objective(self.plan, self.loss)

    @cached_property
    def _front(self) -> FrozenFront:
        return FrozenFront(self.plan, self.weights)

    def passes(self, inputs: Array, inner: bool = True) -> Iterator[tuple[slice, ForwardPass]]:
        """Run the inputs piece by piece; gives each piece's rows and its finished pass.

        Unless the `inner` values are wanted, a large frozen front may be skipped.
        """
        stack = prod(self.weights.shape[:-1])
        piece = max(PIECE_VALUES // (max(self.plan.activations, 1) * stack), 1)
        for start in range(0, len(inputs), piece):
            examples = as_numbers(inputs[start : start + piece], self.weights.dtype)
            size = len(examples)
            if size not in self._passes:
                self._passes[size] = ForwardPass(self.plan, self.weights, size)
            forward = self._passes[size]
            forward.run(examples, None if inner else self._front.calls(forward))
            yield slice(start, start + size), forward

    def predict(self, inputs: Array) -> Prediction:
        outputs = np.empty((len(inputs), self.plan.output_size), self.weights.dtype)
        classes = np.empty(len(inputs), int)
        for rows, forward in self.passes(inputs, inner=False):
            outputs[rows], classes[rows] = forward.result(), self.objective.classes(forward)
        return Prediction(outputs, classes)

    def read(
        self, inputs: Array, node_ids: Iterable[str], quantity: Quantity = "outputs"
    ) -> dict[str, Array]:
        """What some nodes compute, each as (N, *shape). Works on half-built networks too."""
        values = {
            node_id: np.empty((len(inputs), *self.plan.shapes[node_id]), self.weights.dtype)
            for node_id in node_ids
        }
        for rows, forward in self.passes(inputs):
            for node_id, array in values.items():
                array[rows] = forward.read(node_id, quantity)
        return values

    def judge(self, inputs: Array, answers: Array) -> tuple[Array, Array]:
        """Each example's loss, and the class that it is given.

        An answer made of several choices has no one class, but gets True if all are right.
        """
        several = answers.ndim == 2 and self.objective.several_choices
        shape = (*self.weights.shape[:-1], len(inputs))
        losses, classes = (
            np.empty(shape, self.weights.dtype),
            np.empty(shape, bool if several else int),
        )
        targets = self.objective.target_rows(answers, self.weights.dtype)
        with np.errstate(all="ignore"):
            for rows, forward in self.passes(inputs, inner=False):
                losses[..., rows] = self.objective.losses(forward, targets[:, rows])
                classes[..., rows] = (
                    self.objective.all_right(forward, targets[:, rows])
                    if several
                    else self.objective.classes(forward)
                )
        return losses, classes
