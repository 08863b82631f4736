"""One update of the weights: forward, backward, penalties, and the optimiser's step."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import NamedTuple

import numpy as np

from playground.document.document import Document
from playground.document.run import Run
from playground.engine.backward import BackwardPass
from playground.engine.forward import ForwardPass
from playground.engine.frozen import FrozenFront
from playground.engine.objective import Objective
from playground.nn.arrays import Array
from playground.nn.calls import Call, parts_of
from playground.nn.cores import together
from playground.nn.optimisers import OPTIMISERS, Optimiser
from playground.randomness import stream
from playground.training.batches import Chunk

FLUSH_EVERY = 128

Descent = Callable[[float, int], None]  # moves the weights, given the rate and the update's number


class Passes(NamedTuple):
    """The arrays and calls for batches of one size."""

    forward: ForwardPass
    backward: BackwardPass
    targets: Array  # (outputs, B)
    calls: list[Call]  # from a batch to its gradient
    descend: Descent


class Learner:
    """Owns a private copy of the weights, and changes it in place.

    With `explaining`, `passes` and `step` hold every number that went into the last update, and
    the Δs of frozen units and inputs too. Without, the same update is made with less work.
    """

    def __init__(self, document: Document, *, explaining: bool = False) -> None:
        self._document, self._explaining = document, explaining
        plan, settings = document.plan, document.settings
        run = document.run or Run(weights=document.weights)
        self.objective = Objective(plan, settings.loss)
        self.weights = document.weights.vector.copy()
        self.step = np.zeros(plan.size, self.weights.dtype)  # what the last update subtracted
        self.updates, self.remembered, self.averaged = run.updates, run.remembered, run.averaged
        self.average = document.answering_weights.vector.copy() if settings.average else None
        optimiser = OPTIMISERS[settings.optimizer]
        # With no gradient and no memory, a frozen or absent weight gets a step of zero.
        memory = [
            each.fitted(plan, settings.precision).vector * plan.trainable for each in run.memory
        ]
        if len(memory) != optimiser.memories:
            memory = [np.zeros_like(self.weights) for _ in range(optimiser.memories)]
            self.remembered = 0
        self.optimiser = optimiser(memory, settings.momentum)
        self._front = FrozenFront(plan, self.weights)
        self._passes: dict[int, Passes] = {}

    def learn(self, chunk: Chunk, rates: Iterable[float]) -> None:
        """Make one update for each batch of the chunk."""
        forward, _, targets, calls, descend = self.passes(chunk.rows.shape[1])
        examples, dropout = forward.examples, forward.has_dropout
        with np.errstate(all="ignore"):  # the trainer looks for overflow afterwards
            for inputs, wanted, rate in zip(chunk.inputs, chunk.targets, rates, strict=False):
                examples[...] = inputs
                targets[...] = wanted
                if dropout:
                    forward.drop_units(stream(self._document.seed, "dropout", self.updates))
                for call in calls:
                    call()
                self.updates += 1
                self.remembered += 1
                descend(rate, self.remembered)
                if self.average is not None:
                    self.averaged += 1
                    self.average += (self.weights - self.average) / self.averaged
                if not self.updates % FLUSH_EVERY:
                    self.optimiser.flush()

    def passes(self, batch: int) -> Passes:
        if batch not in self._passes:
            plan = self._document.plan
            forward = ForwardPass(plan, self.weights, batch, training=True, inner=self._explaining)
            targets = np.zeros((plan.output_size, batch), self.weights.dtype)
            origins = self.objective.origins(forward, targets)
            backward = BackwardPass(forward, origins, to_inputs=self._explaining)
            calls = [
                *self._front.calls(forward, self._explaining),
                *backward.calls,
                *self._adjustments(backward.gradient),
            ]
            self._passes[batch] = Passes(
                forward, backward, targets, calls, self._descent(backward.gradient)
            )
        return self._passes[batch]

    def _descent(self, gradient: Array) -> Descent:
        step = self.step if self._explaining else gradient
        size = self.weights.nbytes * (1 + self.optimiser.memories)
        descents = [
            partial(
                _descend, self.optimiser.part(part), self.weights[part], gradient[part], step[part]
            )
            for part in parts_of(len(gradient), size)
        ]
        if len(descents) == 1:
            return descents[0]
        return lambda rate, number: together(*(partial(each, rate, number) for each in descents))

    def _adjustments(self, gradient: Array) -> list[Call]:
        """Add the penalties' gradients, then zero those of weights that may not change."""
        plan, settings = self._document.plan, self._document.settings
        calls: list[Call] = []
        # The backward pass never overwrites what leads to no output, so old values would pile up.
        in_use = plan.graph.upstream(node.id for node in plan.outputs)
        for stage, span in zip(plan.stages[1:], plan.spans[1:], strict=True):
            if not any(node.id in in_use for node in stage.nodes):
                calls.append(partial(gradient[span].fill, 0))
        for strength, slope in ((settings.l1, np.sign), (settings.l2, None)):
            if strength:
                strengths = (strength * plan.mask("weights")).astype(gradient.dtype)
                calls.append(partial(self._penalise, slope, strengths, gradient))
        if not plan.trainable.all():
            mask = plan.trainable.astype(gradient.dtype)
            calls.append(partial(np.multiply, gradient, mask, gradient))
        return calls

    def _penalise(self, slope: np.ufunc | None, strengths: Array, gradient: Array) -> None:
        """|w| has the slope sign(w), and ½w² has the slope w itself."""
        scratch = self.step  # free until the optimiser's turn
        slopes = slope(self.weights, scratch) if slope else self.weights
        gradient += np.multiply(slopes, strengths, scratch)


def _descend(
    optimiser: Optimiser, weights: Array, gradient: Array, step: Array, rate: float, number: int
) -> None:
    optimiser.step(gradient, rate, number, step)
    weights -= step
