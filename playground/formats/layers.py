"""A network as other tools see one: layers that each compute one array from earlier ones.

Units that were drawn one by one become a layer wherever they are wired like one.
"""

from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass
from itertools import count, groupby
from math import prod
from typing import Any, TypeVar

import numpy as np

from playground.arrays import Array, Shape
from playground.document.checks import require_working
from playground.document.document import Document
from playground.engine.plan import Plan
from playground.errors import PlaygroundError
from playground.graph.model import Node
from playground.nn.activations import ACTIVATIONS
from playground.nn.layers import Input, Neurons

Translation = TypeVar("Translation", bound=Callable[..., Any])

# Blocks take the names that PyTorch gives them.
BLOCK_NAMES = {
    "filters": "weight",
    "weights": "weight",
    "scale": "weight",
    "shift": "bias",
    "mean": "running_mean",
    "variance": "running_var",
}


@dataclass(frozen=True, eq=False)
class Layer:
    plan: Plan
    nodes: tuple[Node, ...]  # several only if they are neurons, or inputs, that act as one
    sources: tuple["Layer", ...]
    output: bool

    @property
    def node(self) -> Node:
        """The first node, whose kind, activation and dropout they all share."""
        return self.nodes[0]

    @property
    def name(self) -> str:
        first, last = self.node.name, self.nodes[-1].name
        return first if len(self.nodes) == 1 else f"{first}{'_to' * (len(self.nodes) > 2)}_{last}"

    @property
    def shape(self) -> Shape:
        shapes = [self.plan.shapes[node.id] for node in self.nodes]
        return (sum(shape[0] for shape in shapes), *shapes[0][1:])

    @property
    def size(self) -> int:
        return prod(self.shape)

    @property
    def switches(self) -> Array | None:
        """0 for each unit or map that is switched off, else 1; None if all are on."""
        on = np.concatenate(
            [~np.isin(range(self.plan.shapes[node.id][0]), node.off) for node in self.nodes]
        )
        return None if on.all() else on.astype(int).reshape(-1, *[1] * (len(self.shape) - 1))

    def blocks(self, vector: Array) -> dict[str, Array]:
        """Its share of a flat vector, such as the weights. A matrix has a row for each unit."""
        slots, kind = self.plan.slots, self.node.kind
        if not isinstance(kind, Neurons):
            own = [block.name for block in kind.parameters([each.shape for each in self.sources])]
            return {
                BLOCK_NAMES.get(name, name): slots[self.node.key(name)].view(vector) for name in own
            }
        rows = [self._rows(node, vector) for node in self.nodes]
        blocks = {"weight": np.concatenate(rows)}
        if kind.bias:
            biases = [slots[node.key("bias")].view(vector) for node in self.nodes]
            blocks["bias"] = np.concatenate(biases)
        return blocks

    def _rows(self, node: Node, vector: Array) -> Array:
        (units,) = self.plan.shapes[node.id]
        if not self.plan.graph.links_into[node.id]:
            return np.zeros((units, self.sources[0].size), vector.dtype)
        keys = [f"{heard.id}->{node.id}" for source in self.sources for heard in source.nodes]
        blocks = [self.plan.slots[key].view(vector).reshape(-1, units) for key in keys]
        return np.concatenate(blocks).T


def layers_of(document: Document) -> list[Layer]:
    """All that affects the outputs, each layer after its sources. The outputs come last."""
    require_working(document)
    plan, graph = document.plan, document.graph
    outputs = {node.id for node in plan.outputs}
    layers: list[Layer] = []
    number_of: dict[str, int] = {}
    for nodes in _groups(plan):
        node = nodes[0]
        heard = [number_of[link.source] for link in graph.links_into[node.id]]
        if isinstance(node.kind, Neurons):
            # A unit that hears nothing still needs a row for each example, so it weighs an
            # input by zero.
            heard = [*dict.fromkeys(heard if node.id in graph.twins else sorted(heard))] or [0]
        number_of |= {each.id: len(layers) for each in nodes}
        sources = tuple(layers[number] for number in heard)
        layers.append(Layer(plan, tuple(nodes), sources, node.id in outputs))
    return layers


def translation(table: Mapping[str, Translation], layer: Layer, form: str) -> Translation:
    """The entry for a layer's kind, or a refusal that says which node is in the way."""
    kind = layer.node.kind
    if kind.tag() not in table:
        raise PlaygroundError(f"{layer.node.name} ({kind.label.lower()}) has no {form} form.")
    return table[kind.tag()]


def unused(name: str, taken: set[str]) -> str:
    """The name or, if that is taken, the name with a number. Either way it is taken now."""
    if name in taken:
        name = next(other for number in count(2) if (other := f"{name}_{number}") not in taken)
    taken.add(name)
    return name


def _groups(plan: Plan) -> Iterable[list[Node]]:
    graph, outputs = plan.graph, {node.id for node in plan.outputs}
    used = graph.upstream(outputs)

    def likeness(node: Node) -> Hashable:
        """Equal for nodes that may be computed, and passed on, as one."""
        heard_by = frozenset(link.target for link in graph.links_from[node.id]) & used
        if (
            not isinstance(node.kind, Input | Neurons)
            or node.id in graph.twins
            or len(plan.shapes[node.id]) > 1
            or ACTIVATIONS[node.activation].joint
            or not all(isinstance(graph[target].kind, Neurons) for target in heard_by)
        ):
            return node.id
        hears = frozenset(link.source for link in graph.links_into[node.id])
        return hears, heard_by, node.activation, node.keep, getattr(node.kind, "bias", None)

    inputs = [node for node in graph.inputs if node.id in used]
    groups: list[list[Node]] = []
    for node in sorted(inputs or graph.inputs[:1], key=lambda node: columns_of(node).start):
        before = groups[-1][-1] if groups else node
        if columns_of(before).stop == columns_of(node).start and likeness(before) == likeness(node):
            groups[-1].append(node)
        else:
            groups.append([node])
    alike: dict[Hashable, list[Node]] = {}
    for stage in plan.stages[1:]:
        for node in stage.nodes:
            if node.id in used and node.id not in outputs:
                alike.setdefault(likeness(node), []).append(node)
    return [*groups, *alike.values(), *(list(run) for _, run in groupby(plan.outputs, likeness))]


def columns_of(*inputs: Node) -> slice:
    """The columns of a flattened example that some neighbouring input nodes read."""
    first, last = inputs[0].kind, inputs[-1].kind
    assert isinstance(first, Input) and isinstance(last, Input)
    return slice(first.column - 1, last.column - 1 + prod(last.shape))
