"""The forward pass: arrays made once, and the list of calls that fills them."""

from functools import partial
from typing import Literal

import numpy as np

from playground.engine.plan import Plan
from playground.engine.stages import Place, Stage
from playground.graph.kinds import Pooling
from playground.nn.activations import ACTIVATIONS
from playground.nn.arrays import Array, as_maps, examples_first
from playground.nn.calls import Call
from playground.nn.dense import Dense
from playground.nn.operation import Operation, Ports

Quantity = Literal["sums", "activations", "outputs"]


class Signals:
    """What one stage computes for a batch. Each array is (units, N).

    sums → activation function → activations → × gate → outputs. The gate is dropout and
    switched-off units. Where a step does nothing, the arrays on both sides of it are one.
    """

    def __init__(self, with_ones: Array, activation: str, gate: Array | None) -> None:
        with_ones[..., -1, :] = 1
        self.with_ones = with_ones  # the outputs, and the constant that the biases weigh
        self.outputs = with_ones[..., :-1, :]
        self.activation, self.gate = ACTIVATIONS[activation], gate
        self.activations = self.outputs if gate is None else np.zeros_like(self.outputs)
        linear = activation == "identity"
        self.sums = self.activations if linear else np.zeros_like(self.outputs)


class ForwardPass:
    """Runs batches of one size through a plan, with whatever `weights` holds at the time.

    `weights` is the flat vector. If every stage is dense it may be a stack of them, (K, size),
    and all results then gain that leading axis. Unless the `inner` values are wanted, a ReLU may
    wait until after pooling.
    """

    def __init__(
        self, plan: Plan, weights: Array, batch: int, *, training: bool = False, inner: bool = True
    ) -> None:
        self.plan, self.weights, self.batch, self.training = plan, weights, batch, training
        self.calls: list[Call] = []
        self.ends: list[int] = []  # for each stage, how many calls it takes to finish it
        self.signals: list[Signals] = []
        self.operations: dict[int, Operation] = {}
        self._dropouts: list[tuple[float, Array, Array]] = []  # keep, value if kept, gate
        activations = [stage.activation for stage in plan.stages] if inner else _relus_last(plan)
        for number, stage in enumerate(plan.stages):
            self._add(number, stage, activations[number])
            self.ends.append(len(self.calls))
        self.examples = self.signals[0].sums.T  # (N, inputs): write a batch here

    def run(self, examples: Array | None = None, calls: list[Call] | None = None) -> None:
        """Compute everything for (N, ...) examples, or for those already in place."""
        if examples is not None:
            self.examples[...] = self.plan.laid_out(examples)
        with np.errstate(all="ignore"):  # exp overflows harmlessly inside a saturated sigmoid
            for call in calls or self.calls:
                call()

    def read(self, node_id: str, quantity: Quantity = "outputs") -> Array:
        """A view of one node's values, (N, *shape), until the next batch overwrites them."""
        return self.node_view(
            getattr(self.signals[self.plan.places[node_id].stage], quantity), node_id
        )

    def node_view(self, stage_rows: Array, node_id: str) -> Array:
        """One node's part of any array that has its stage's rows, viewed as (N, *shape)."""
        rows = stage_rows[..., self.plan.places[node_id].rows, :]
        return rows.mT if rows.ndim > 2 else examples_first(rows, self.plan.shapes[node_id])

    def result(self, quantity: Quantity = "outputs") -> Array:
        """The network's outputs, (N, outputs), as a new array."""
        parts = [getattr(self.signals[stage], quantity) for stage in self.plan.output_stages]
        return np.concatenate(parts, axis=-2)[..., self.plan.output_rows, :].mT

    @property
    def has_dropout(self) -> bool:
        return bool(self._dropouts)

    def drop_units(self, random: np.random.Generator) -> None:
        """Choose which units take part in the next batch, for each example anew."""
        for keep, if_kept, gate in self._dropouts:
            np.multiply(random.random(gate.shape, np.float32) < keep, if_kept, gate)

    def is_whole(self, place: Place) -> bool:
        return place.size == self.plan.stages[place.stage].size

    def _add(self, number: int, stage: Stage, activation: str) -> None:
        if number == 0:  # stored example by example, as the data are, so loading is a plain copy
            with_ones = np.zeros((self.batch, stage.size + 1), self.weights.dtype).T
        else:
            with_ones = self._rows(stage.size + 1)
        signals = Signals(with_ones, activation, self._gate(stage))
        self.signals.append(signals)
        if number > 0:
            self.operations[number] = self._operation(number, stage, signals.sums)
            self.calls += self.operations[number].forward_calls()
        if signals.sums is not signals.activations:
            self.calls.append(signals.activation.forward_call(signals.sums, signals.activations))
        if signals.gate is not None:
            self.calls.append(
                partial(np.multiply, signals.activations, signals.gate, signals.outputs)
            )

    def _operation(self, number: int, stage: Stage, sums: Array) -> Operation:
        weights = [slot.view(self.weights) for slot in self.plan.operands[number]]
        if stage.dense:
            return Dense(Ports([self._gathered(stage)], weights, sums, self.training))
        (node,), shapes = stage.nodes, self.plan.shapes
        inputs = [
            as_maps(self.signals[place.stage].outputs[place.rows], shapes[link.source])
            for place, link in zip(stage.sources, self.plan.graph.links_into[node.id], strict=True)
        ]
        # A wholly frozen node behaves as it does in use: its running statistics stand still.
        learning = self.training and bool(self.plan.trainable[self.plan.spans[number]].any())
        return node.kind.operation(Ports(inputs, weights, as_maps(sums, shapes[node.id]), learning))

    def _gathered(self, stage: Stage) -> Array:
        """All that a dense stage hears, above a row of ones. A plain chain needs no copy."""
        if len(stage.sources) == 1 and self.is_whole(stage.sources[0]):
            return self.signals[stage.sources[0].stage].with_ones
        gathered = self._rows(stage.fan_in + 1)
        gathered[..., -1, :] = 1
        row = 0
        for place in stage.sources:
            heard = self.signals[place.stage].outputs[..., place.rows, :]
            self.calls.append(partial(np.copyto, gathered[..., row : row + place.size, :], heard))
            row += place.size
        return gathered

    def _gate(self, stage: Stage) -> Array | None:
        keep = stage.keep
        if keep == 1 and not any(node.off for node in stage.nodes):
            return None
        gate = np.ones((stage.size, 1), self.weights.dtype)
        for node in stage.nodes:
            units = self.node_view(gate, node.id)[0]
            units[[unit for unit in node.off if unit < len(units)]] = 0
        rescale = getattr(stage.nodes[0].kind, "rescale", False)
        if keep == 1 or not self.training:
            return gate if rescale else gate * keep
        if_kept = gate / keep if rescale and keep else gate
        self._dropouts.append((keep, if_kept, if_kept.repeat(self.batch, axis=1)))
        return self._dropouts[-1][2]

    def _rows(self, count: int) -> Array:
        return np.zeros((*self.weights.shape[:-1], count, self.batch), self.weights.dtype)


def _relus_last(plan: Plan) -> list[str]:
    """The activation of each stage, with a ReLU moved behind the pooling that alone hears it.

    The largest of some rectified values is their largest value, rectified. So the answers and
    the weights' gradients stay exactly the same, for a quarter of the work.
    """
    activations = [stage.activation for stage in plan.stages]
    for number, stage in enumerate(plan.stages):
        if not stage.nodes or not isinstance(kind := stage.nodes[0].kind, Pooling):
            continue
        before = stage.sources[0].stage
        node = plan.stages[before].nodes[0]
        heard_alone = len(plan.graph.links_from[node.id]) == 1 and node not in plan.outputs
        ungated = node.keep == 1 and not node.off
        if kind.method == "max" and node.activation == "relu" and heard_alone and ungated:
            activations[before], activations[number] = "identity", "relu"
    return activations
