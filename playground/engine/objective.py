"""What the outputs should be: targets, the loss, and the class that an answer stands for."""

from collections.abc import Iterator
from functools import cached_property, partial

import numpy as np

from playground.engine.backward import Origin
from playground.engine.forward import ForwardPass, Signals
from playground.engine.plan import Plan
from playground.nn.activations import ACTIVATIONS
from playground.nn.arrays import PAPER_ZERO, Array
from playground.nn.losses import LOSSES


def loss_name(plan: Plan, chosen: str) -> str:
    """Resolve `auto`: the loss made for the outputs' activation, or else squared error."""
    if chosen != "auto":
        return chosen
    activations = {node.activation for node in plan.outputs}
    if activations == {"log_softmax"}:
        return "logits"
    suited = (name for name, loss in LOSSES.items() if {loss.activation} == activations)
    return next(suited, "squared_error")


class Objective:
    def __init__(self, plan: Plan, loss: str) -> None:
        self.plan = plan
        self.loss_name = loss_name(plan, loss)
        self.loss = LOSSES[self.loss_name]
        # For each output, the target that means "no": 0 or -1.
        self.lows = np.repeat(
            [ACTIVATIONS[node.activation].low for node in plan.outputs],
            [plan.places[node.id].size for node in plan.outputs],
        )

    def targets(self, answers: Array) -> Array:
        """(N, outputs) targets from (N,) class numbers. Values to regress on stay as they are."""
        if answers.ndim == 2:
            return answers
        return self._target_of_class.take(answers, axis=0)

    @cached_property
    def _target_of_class(self) -> Array:
        """(classes, outputs): 1 at the class's own output. A single output stands for class 1."""
        size = len(self.lows)
        return np.where(np.eye(size, dtype=bool) if size > 1 else [[False], [True]], 1.0, self.lows)

    def target_rows(self, answers: Array, dtype: np.dtype[np.floating]) -> Array:
        """The targets as a pass lays them out: (outputs, N), in the order of its stages."""
        rows = np.empty((len(self.lows), len(answers)), dtype)
        with np.errstate(over="ignore"):  # an infinite target is noticed in the loss
            rows[self.plan.output_rows] = self.targets(answers).T
        return rows

    def losses(self, forward: ForwardPass, target_rows: Array) -> Array:
        """Each example's loss, after a forward pass."""
        parts = [
            self.loss.value(signals.sums, signals.outputs, targets)
            for _, signals, targets in self._heads(forward, target_rows)
        ]
        return sum(parts[1:], parts[0])

    def classes(self, forward: ForwardPass) -> Array:
        """Each example's class: that of the largest sum, or the side that a single output is on."""
        if len(self.lows) > 1:
            return np.asarray(forward.result("sums").argmax(axis=-1))
        outputs = forward.result()[..., 0]
        middle = (int(self.lows[0]) + 1) / 2
        classes: Array = (outputs >= middle - PAPER_ZERO[outputs.dtype]).astype(int)
        return classes

    @property
    def several_choices(self) -> bool:
        outputs = self.plan.outputs
        return len(outputs) > 1 and all(node.activation == "softmax" for node in outputs)

    def all_right(self, forward: ForwardPass, target_rows: Array) -> Array:
        """Whether each softmax chose its target. One that has none cannot be wrong."""
        right = [
            (signals.sums.argmax(axis=-2) == targets.argmax(axis=-2)) | ~targets.any(axis=-2)
            for _, signals, targets in self._heads(forward, target_rows)
        ]
        return np.asarray(np.all(right, axis=0))

    def origins(self, forward: ForwardPass, target_rows: Array) -> list[Origin]:
        """Start a backward pass from the mean loss, on whatever `target_rows` then holds."""
        share = np.array(1 / forward.batch, forward.weights.dtype)
        gradient = self.loss.gradient

        def write(signals: Signals, targets: Array, out: Array) -> None:
            gradient(signals.sums, signals.outputs, targets, out)
            out *= share

        # A step has no slope to follow. Handing O - T straight to its sum, as if the slope
        # were 1, turns gradient descent into exactly the perceptron rule.
        return [
            Origin(
                stage,
                partial(write, signals, targets),
                self.loss.at_sums or ACTIVATIONS[self.plan.stages[stage].activation].threshold,
            )
            for stage, signals, targets in self._heads(forward, target_rows)
        ]

    def _heads(self, forward: ForwardPass, rows: Array) -> Iterator[tuple[int, Signals, Array]]:
        first = 0
        for stage in self.plan.output_stages:
            size = self.plan.stages[stage].size
            yield stage, forward.signals[stage], rows[first : first + size]
            first += size
