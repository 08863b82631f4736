"""A document follows the user's own parts when they are defined anew."""

from msgspec.structs import asdict, replace

from playground.document.document import Document
from playground.document.edits import refitted
from playground.fields import fields_of
from playground.graph.model import Node
from playground.nn.layers import LAYERS
from playground.nn.registry import Registry


def with_current_parts(document: Document) -> Document:
    """A new document, of which nothing is remembered, with the same settings and weights."""
    if not Registry.revision:
        return document
    graph = document.graph
    if (nodes := tuple(map(_current, graph.nodes))) != graph.nodes:
        return refitted(replace(document, graph=replace(graph, nodes=nodes)))
    return document if document.plan.revision == Registry.revision else refitted(document)


def _current(node: Node) -> Node:
    old, new = type(node.kind), LAYERS.get(node.kind.tag())
    if new is None or new is old:
        return node
    before, now = fields_of(old), fields_of(new)
    kept = {
        name: value
        for name, value in asdict(node.kind).items()
        if name in before and name in now and before[name].type is now[name].type
    }
    return replace(node, kind=new(**kept))
