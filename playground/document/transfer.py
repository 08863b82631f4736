"""Transfer learning: a published network keeps all it knows, and learns only a new last layer."""

from msgspec.structs import replace

from playground.engine.plan import plan_of
from playground.graph.model import Graph, WeightRef


def frozen_but_outputs(graph: Graph) -> Graph:
    outputs = {node.id for node in graph.outputs}
    frozen = (
        WeightRef(key)
        for key, slot in plan_of(graph).slots.items()
        if slot.node not in outputs and slot.parameter.role != "statistic"
    )
    return replace(graph, frozen=tuple(frozen))
