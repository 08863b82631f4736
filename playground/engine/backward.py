"""The backward pass: the chain rule, from any nodes back to the weights and the inputs."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from playground.engine.forward import ForwardPass
from playground.engine.stages import Place, Stage
from playground.nn.arrays import Array, as_maps
from playground.nn.calls import Call
from playground.nn.operation import Gradients


class Origin(NamedTuple):
    """Where a gradient enters: `write` fills an array that has the rows of the stage."""

    stage: int
    write: Callable[[Array], object]
    at_sums: bool = False  # otherwise at the outputs


def origin_at(forward: ForwardPass, node_id: str, gradient: Array, at_sums: bool = False) -> Origin:
    """Start from one node, with whatever `gradient`, (N, *shape), holds when the pass runs."""

    def write(out: Array) -> None:
        out.fill(0)
        forward.node_view(out, node_id)[...] = gradient

    return Origin(forward.plan.places[node_id].stage, write, at_sums)


class BackwardPass:
    """Follows a forward pass. Afterwards `gradient` holds a value for each cell of the weights.

    By default it goes only as far back as there is something to learn; `to_inputs` takes it
    all the way. Cells that are absent or frozen hold raw values that learning must mask.
    """

    def __init__(
        self,
        forward: ForwardPass,
        origins: Sequence[Origin],
        *,
        to_inputs: bool = False,
        to_weights: bool = True,
    ) -> None:
        self.forward, self.plan = forward, forward.plan
        self.gradient = np.zeros(self.plan.size if to_weights else 0, forward.weights.dtype)
        self.calls: list[Call] = []
        self._learns = [
            to_weights and (to_inputs or bool(self.plan.trainable[span].any()))
            for span in self.plan.spans
        ]
        self._wanted = self._stages_between(origins, to_inputs)
        self._at_outputs = [self._rows(stage.size) for stage in self.plan.stages]
        self._at_sums = list(self._at_outputs)
        # How many gradients arrive at each stage's outputs. If there are several, they add up.
        self._arrivals = Counter(origin.stage for origin in origins if not origin.at_sums)
        for number in self._wanted:
            self._arrivals.update(place.stage for place in self.plan.stages[number].sources)
        self._cleared: set[int] = set()
        for number in sorted(self._wanted, reverse=True):
            self._through_activation(number, [each for each in origins if each.stage == number])
            if number > 0:
                self._through_operation(number, self.plan.stages[number])

    def run(self) -> None:
        with np.errstate(all="ignore"):
            for call in self.calls:
                call()

    def at_sums(self, node_id: str) -> Array:
        """The gradient at a node's sums, (N, *shape). For an input, that at the input itself.

        Under a loss this is -Δ / N, where Δ is the textbook's error term of the unit.
        """
        return self.forward.node_view(self._at_sums[self.plan.places[node_id].stage], node_id)

    def at_outputs(self, node_id: str) -> Array:
        return self.forward.node_view(self._at_outputs[self.plan.places[node_id].stage], node_id)

    def _stages_between(self, origins: Sequence[Origin], to_inputs: bool) -> set[int]:
        stages = self.plan.stages
        needed: set[int] = set()
        for number, stage in enumerate(stages):
            if to_inputs or self._learns[number] or any(p.stage in needed for p in stage.sources):
                needed.add(number)
        reached = {origin.stage for origin in origins}
        for number in reversed(range(len(stages))):
            if number in reached:
                reached.update(place.stage for place in stages[number].sources)
        return needed & reached

    def _through_activation(self, number: int, origins: list[Origin]) -> None:
        stage, signals = self.plan.stages[number], self.forward.signals[number]
        for origin in origins:
            if not origin.at_sums:
                out, afterwards = self._inlet([Place(number, 0, stage.size)])
                self.calls += [partial(origin.write, out), *afterwards]
        gradient = self._at_outputs[number]
        written = self._arrivals[number] > 0
        if written and signals.gate is not None:
            gated = self._rows(stage.size)
            self.calls.append(partial(np.multiply, gradient, signals.gate, gated))
            gradient = gated
        entering_at_sums = [origin for origin in origins if origin.at_sums]
        if signals.sums is signals.activations and not entering_at_sums:
            self._at_sums[number] = gradient
            return
        at_sums = self._at_sums[number] = self._rows(stage.size)
        if written:
            self.calls.append(
                signals.activation.backward_call(
                    signals.sums, signals.activations, gradient, at_sums
                )
            )
        for origin in entering_at_sums:
            out = self._rows(stage.size) if written else at_sums
            self.calls.append(partial(origin.write, out))
            if written:
                self.calls.append(partial(np.add, at_sums, out, at_sums))
            written = True

    def _through_operation(self, number: int, stage: Stage) -> None:
        at_sums, shapes = self._at_sums[number], self.plan.shapes
        at_inputs: list[Array | None] = []
        afterwards: list[Call] = []
        for places in [stage.sources] if stage.dense else [[place] for place in stage.sources]:
            wanted = any(place.stage in self._wanted for place in places)
            out, additions = self._inlet(places) if wanted else (None, [])
            at_inputs.append(out)
            afterwards += additions
        if not stage.dense:
            (node,) = stage.nodes
            at_sums = as_maps(at_sums, shapes[node.id])
            at_inputs = [
                None if out is None else as_maps(out, shapes[link.source])
                for out, link in zip(at_inputs, self.plan.graph.links_into[node.id], strict=True)
            ]
        at_weights = None
        if self._learns[number]:
            at_weights = [slot.view(self.gradient) for slot in self.plan.operands[number]]
        gradients = Gradients(at_inputs, at_weights, at_sums)
        self.calls += [*self.forward.operations[number].backward_calls(gradients), *afterwards]

    def _inlet(self, places: Sequence[Place]) -> tuple[Array, list[Call]]:
        """An array to write the gradient at some places into, and the calls that deliver it."""
        first = places[0]
        if len(places) == 1 and self.forward.is_whole(first) and self._arrivals[first.stage] == 1:
            return self._at_outputs[first.stage], []
        out = self._rows(sum(place.size for place in places))
        calls: list[Call] = []
        row = 0
        for place in places:
            if place.stage not in self._cleared:
                self._cleared.add(place.stage)
                calls.append(partial(self._at_outputs[place.stage].fill, 0))
            total = self._at_outputs[place.stage][place.rows]
            calls.append(partial(np.add, total, out[row : row + place.size], total))
            row += place.size
        return out, calls

    def _rows(self, count: int) -> Array:
        return np.zeros((count, self.forward.batch), self.forward.weights.dtype)
