"""The front part of a network: all that some nodes depend on, and nothing after them."""

from collections.abc import Collection

from msgspec.structs import replace

from playground.arrays import Shape
from playground.document.document import Document
from playground.engine.model import Model
from playground.engine.plan import Plan
from playground.errors import PlaygroundError
from playground.graph.model import Graph, Node
from playground.graph.shapes import flow_of
from playground.nn.layers import Input


def front_of(document: Document, node_ids: Collection[str], shape: Shape | None = None) -> Model:
    """A model for reading these nodes. Filters fit any picture, so it may take another `shape`."""

    def reshaped(node: Node) -> Node:
        return replace(node, kind=Input(shape)) if shape and isinstance(node.kind, Input) else node

    kept = document.graph.upstream(node_ids)
    graph = Graph(
        tuple(reshaped(node) for node in document.graph.nodes if node.id in kept),
        tuple(link for link in document.graph.links if link.target in kept),
    )
    for node_id, failure in flow_of(graph).failures.items():
        if failure:
            raise PlaygroundError(f"{graph[node_id].name} {failure}")
    plan = Plan(graph)
    weights = document.answering_weights.fitted(plan, document.settings.precision, document.draw)
    return Model(plan, weights.vector)
