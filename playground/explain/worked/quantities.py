"""The quantities of one example's pass, each as a term with its symbol and its value."""

from collections.abc import Callable
from functools import cache

import numpy as np

from playground.arrays import Array
from playground.explain.steps.reading import Reading
from playground.explain.steps.update import Update
from playground.explain.worked.terms import Term, Unit, known
from playground.graph.model import Cell, WeightRef
from playground.graph.names import unit_name, weight_name
from playground.nn.layers import Convolution, Feature, Input, LocallyConnected, Pooling


class Signals:
    """Those of the way forward. Formulas call it `q`, to stay short enough to read as formulas."""

    spelled = False  # whether even a long sum names its terms, rather than being a Σ

    def __init__(self, reading: Reading, example: int) -> None:
        self.reading, self.example = reading, example
        self.plan, self.graph, self.weights = reading.plan, reading.plan.graph, reading.weights
        # By node id, the arrays of this example.
        self.sums, self.outputs = map(self._of_example, (reading.sums, reading.values))
        self.activations = self._of_example(lambda node: reading.values(node, "activations"))

    def units(self, node_id: str) -> list[Unit]:
        return [Unit(node_id, cell) for cell in np.ndindex(self.plan.shapes[node_id])]

    def unit_at(self, node_id: str, flat: int) -> Unit:
        return Unit(node_id, tuple(map(int, np.unravel_index(flat, self.plan.shapes[node_id]))))

    def name(self, unit: Unit) -> str:
        return unit_name(self.graph, *unit)

    def is_output(self, node_id: str) -> bool:
        return self.graph[node_id] in self.plan.outputs

    def sum(self, unit: Unit) -> Term:
        return known("in", self.name(unit), self.sums(unit.node)[unit.cell])

    def activation(self, unit: Unit) -> Term:
        """Before dropout. Where there is none, this is the unit's output."""
        if self.gate(unit) is None:
            return self.output(unit)
        return known("o", self.name(unit), self.activations(unit.node)[unit.cell])

    def gate(self, unit: Unit) -> Term | None:
        node = self.graph[unit.node]
        gates = self.reading.gates(unit.node) if node.keep < 1 or node.off else None
        if gates is None:
            return None
        return known("d", self.name(unit), gates[self.example][unit.cell])

    def output(self, unit: Unit) -> Term:
        value = self.outputs(unit.node)[unit.cell]
        if isinstance(self.graph[unit.node].kind, Input | Feature):
            return known(self.name(unit), "", value)
        return known("O" if self.is_output(unit.node) else "a", self.name(unit), value)

    def weight(self, weight: WeightRef, value: float | None = None, prefix: str = "") -> Term:
        """Its value before the update, unless another is given."""
        if value is None:
            value = self.weights.vector[self.plan.position(weight)]
        name = weight_name(self.graph, weight)
        if weight.key.endswith(".bias"):
            return known(f"{prefix}b", name.removeprefix("bias->"), value)
        return known(f"{prefix}w", name.replace("->", "→"), value)

    def owner(self, weight: WeightRef) -> Unit:
        """The unit that a weight feeds. The cell of a shared weight's owner names a whole map."""
        node = self.plan.slots[weight.key].node
        return Unit(
            node, weight.cell[-1:] if "->" in weight.key else self.own_part(node, weight.cell)
        )

    def own_part(self, node_id: str, cell: Cell) -> Cell:
        """As much of a cell as picks out its weights in the node's own blocks."""
        return cell[:3] if isinstance(self.graph[node_id].kind, LocallyConnected) else cell[:1]

    def filters_key(self, node_id: str) -> str:
        node = self.graph[node_id]
        return node.key("filters" if isinstance(node.kind, Convolution) else "weights")

    def neighbours(self, unit: Unit, size: int) -> list[Unit]:
        """The same place in the maps about a unit's own."""
        own, *place = unit.cell
        maps = range(self.plan.shapes[unit.node][0])[max(own - size // 2, 0) : own + size // 2 + 1]
        return [Unit(unit.node, (number, *place)) for number in maps]

    def source_of(self, node_id: str) -> str:
        return self.graph.links_into[node_id][0].source

    def window(self, unit: Unit, channels: range) -> list[tuple[Unit, tuple[int, int, int]]]:
        """The cells that a cell of a map looks at, each with its place in the window."""
        kind, source = self.graph[unit.node].kind, self.source_of(unit.node)
        assert isinstance(kind, Convolution | LocallyConnected | Pooling)
        top, left = (place * kind.stride - kind.padding for place in unit.cell[1:])
        _, height, width = self.plan.shapes[source]
        return [
            (Unit(source, (channels[depth], top + row, left + column)), (depth, row, column))
            for depth, row, column in np.ndindex(len(channels), kind.size, kind.size)
            if 0 <= top + row < height and 0 <= left + column < width
        ]

    def channels_seen(self, node_id: str, map_number: int) -> range:
        """The channels of its input that one filter covers."""
        kind, channels = self.graph[node_id].kind, self.plan.shapes[self.source_of(node_id)][0]
        if not isinstance(kind, Convolution):
            return range(channels)
        share = channels // kind.groups
        first = map_number // (kind.filters // kind.groups) * share
        return range(first, first + share)

    def _of_example(self, read: Callable[[str], Array]) -> Callable[[str], Array]:
        example = self.example
        return cache(lambda node_id: read(node_id)[example])


class Quantities(Signals):
    """With those that only an update has: targets, and what flows back."""

    def __init__(self, update: Update, example: int) -> None:
        super().__init__(update, example)
        self.update = update
        self.deltas, self.errors = map(self._of_example, (update.deltas, update.errors))
        self.output_units = [unit for node in self.plan.outputs for unit in self.units(node.id)]

    def target(self, unit: Unit) -> Term:
        return known("T", self.name(unit), self.target_value(unit))

    def target_value(self, unit: Unit) -> float:
        return float(self.update.targets[self.example, self.output_units.index(unit)])

    def delta(self, unit: Unit) -> Term:
        return known("Δ", self.name(unit), self.deltas(unit.node)[unit.cell])

    def error(self, unit: Unit) -> Term:
        return known("e", self.name(unit), self.errors(unit.node)[unit.cell])
