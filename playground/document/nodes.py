"""Edits of nodes that exist: names, settings, switches, frozen weights and positions."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import lru_cache

import numpy as np
from msgspec.structs import replace

from playground.arrays import Array
from playground.document.checks import output_ids
from playground.document.document import Document, Position
from playground.document.edits import reset, with_graph
from playground.engine.plan import Plan
from playground.errors import PlaygroundError
from playground.fields import changed
from playground.graph.model import Node, WeightRef, lies_within
from playground.nn.layers import Layer

LONGEST_NAME = 40
FARTHEST = 1e6


def with_nodes(document: Document, ids: Collection[str], edit: Callable[[Node], Node]) -> Document:
    graph = document.graph
    nodes = tuple(edit(node) if node.id in ids else node for node in graph.nodes)
    return document if nodes == graph.nodes else with_graph(document, replace(graph, nodes=nodes))


def with_node_settings(document: Document, ids: Collection[str], **values: object) -> Document:
    return with_nodes(document, ids, lambda node: replace(node, kind=changed(node.kind, **values)))


def size_setting(kind: Layer) -> str | None:
    """The setting that + and − change."""
    return next((name for name in ("units", "filters") if hasattr(kind, name)), None)


def resized(document: Document, ids: Collection[str], by: int) -> Document:
    """Add units or filters, or take the last ones away. One always stays."""

    def edit(node: Node) -> Node:
        if (name := size_setting(node.kind)) is None:
            return node
        size = max(getattr(node.kind, name) + by * getattr(node.kind, "groups", 1), 1)
        off = tuple(unit for unit in node.off if unit < size)
        return replace(node, kind=changed(node.kind, **{name: size}), off=off)

    return with_nodes(document, ids, edit)


def checked_name(typed: str) -> str:
    name = " ".join(typed.split())
    if not 0 < len(name) <= LONGEST_NAME:
        raise PlaygroundError(f"A name must have from 1 to {LONGEST_NAME} characters.")
    return name


def renamed(document: Document, node_id: str, name: str) -> Document:
    name = checked_name(name)
    if "->" in name or "[" in name:
        raise PlaygroundError("A name cannot hold “->” or “[”, which the names of weights use.")
    return with_nodes(document, [node_id], lambda node: replace(node, name=name))


def with_outputs(document: Document, ids: Collection[str], output: bool) -> Document:
    """Ends that were outputs only for want of marked ones are marked, so that they stay so."""
    outputs = output_ids(document)
    outputs = outputs.union(ids) if output else outputs.difference(ids)
    return with_nodes(
        document, document.graph.by_id, lambda node: replace(node, output=node.id in outputs)
    )


def units_of(plan: Plan, ids: Iterable[str]) -> dict[str, Collection[int]]:
    """All the units, or maps, of some nodes."""
    return {node: range(plan.shapes[node][0]) for node in ids if node in plan.shapes}


def are_off(document: Document, units: Mapping[str, Collection[int]]) -> bool:
    return bool(units) and all(set(units[n]) <= set(document.graph[n].off) for n in units)


def switched(document: Document, units: Mapping[str, Collection[int]], off: bool) -> Document:
    def edit(node: Node) -> Node:
        before, chosen = set(node.off), set(units[node.id])
        return replace(node, off=tuple(sorted(before | chosen if off else before - chosen)))

    return with_nodes(document, units, edit)


def weights_of(plan: Plan, ids: Iterable[str]) -> list[WeightRef]:
    """The parameters that some nodes learn: their own, and those of the links into them."""
    return [WeightRef(key) for node in ids for key in _learned_keys(plan).get(node, ())]


@lru_cache(maxsize=1)
def _learned_keys(plan: Plan) -> dict[str, list[str]]:
    keys = defaultdict(list)
    for key, slot in plan.slots.items():
        if slot.parameter.role != "statistic":
            keys[slot.node].append(key)
    return keys


def frozen_cells(plan: Plan, keys: Iterable[str]) -> dict[str, Array]:
    """For each of some parameters, which of its cells are frozen."""
    marks = {key: np.zeros(plan.slots[key].shape, bool) for key in keys}
    for key, cell in plan.graph.frozen:
        if key in marks and lies_within(cell, marks[key].shape):
            marks[key][cell] = True
    return marks


def frozen_weights(marks: Mapping[str, Array]) -> list[WeightRef]:
    """The reverse of `frozen_cells`."""
    return [
        WeightRef(key, tuple(cell))
        for key, cells in marks.items()
        for cell in ([[]] if cells.all() else np.argwhere(cells).tolist())
    ]


def are_frozen(document: Document, weights: Collection[WeightRef]) -> bool:
    if not weights or not document.graph.frozen:
        return False
    marks = frozen_cells(document.plan, {weight.key for weight in weights})
    return all(marks[key][cell].all() for key, cell in weights)


def with_frozen(document: Document, weights: Collection[WeightRef], frozen: bool) -> Document:
    marks = frozen_cells(document.plan, dict.fromkeys(weight.key for weight in weights))
    for key, cell in weights:
        marks[key][cell] = frozen
    others = [weight for weight in document.graph.frozen if weight.key not in marks]
    graph = replace(document.graph, frozen=(*others, *frozen_weights(marks)))
    return document if graph.frozen == document.graph.frozen else with_graph(document, graph)


def with_published_stored(document: Document) -> Document:
    """Published weights are found by their node's id, so another node needs them written down."""
    if not document.draw.published:
        return document
    return replace(document, start=reset(document).weights, hand_set=True)


def with_positions(document: Document, places: Mapping[str, Position]) -> Document:
    """Nodes that are left out get the automatic layout."""
    positions = {
        node: (_coordinate(x), _coordinate(y))
        for node, (x, y) in places.items()
        if node in document.graph
    }
    return document if positions == document.positions else replace(document, positions=positions)


def _coordinate(value: float) -> float:
    return round(min(max(value, -FARTHEST), FARTHEST), 1)
