"""What units and weights are called in the window, in tables and in scripts."""

from functools import lru_cache
from math import prod
from string import digits

from playground.graph.model import Cell, Graph, WeightRef
from playground.graph.shapes import flow_of


def unit_name(graph: Graph, node_id: str, cell: Cell) -> str:
    """`y` for a single unit, `y3` or `h1[3]` in a layer, `conv[1,5,5]` in a map, from 1."""
    name = graph[node_id].name
    if not cell or prod(flow_of(graph).shapes.get(node_id, (0,))) == 1:
        return name
    if len(cell) == 1 and name[-1:].isalpha() and name not in _numbered_names(graph):
        return f"{name}{cell[0] + 1}"
    return name + _subscript(cell)


def weight_name(graph: Graph, weight: WeightRef) -> str:
    """`x1->y`, `bias->h1[2]` or `conv.filters[1,1,3,3]`; without a cell, the block's name."""
    key, cell = weight
    if "->" in key:
        source, target = key.split("->")
        return f"{unit_name(graph, source, cell[:-1])}->{unit_name(graph, target, cell[-1:])}"
    node_id, block = key.split(".")
    if block == "bias":
        return f"bias->{unit_name(graph, node_id, cell)}"
    return f"{graph[node_id].name}.{block}{_subscript(cell) if cell else ''}"


@lru_cache(maxsize=4)
def _numbered_names(graph: Graph) -> set[str]:
    """`h`, if a node is called `h1`: the units of a layer `h` then need brackets."""
    return {node.name.rstrip(digits) for node in graph.nodes if node.name[-1:].isdigit()}


def _subscript(cell: Cell) -> str:
    return f"[{','.join(str(index + 1) for index in cell)}]"
