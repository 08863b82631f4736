"""Copying nodes, with the links among them and their weights."""

from collections.abc import Mapping
from typing import NamedTuple

from msgspec.structs import replace

from playground.document.document import Document, Position
from playground.document.edits import with_graph, with_weights
from playground.document.moving_weights import with_frozen_among
from playground.document.nodes import with_positions
from playground.document.seen import inheriting
from playground.graph.model import Graph, WeightRef


class Clipping(NamedTuple):
    """Documents never change, so a copy is only a note of what was chosen in one."""

    document: Document
    places: Mapping[str, Position]  # of the chosen nodes


def pasted(
    document: Document, clipping: Clipping, shift: Position, keep_sources: bool = False
) -> Document:
    """The copies come last among the nodes. With `keep_sources` they hear what the originals do."""
    original, graph = clipping.document, document.graph
    chosen = {n.id: n.kind.prefix for n in original.graph.nodes if n.id in clipping.places}
    ids = dict(zip(chosen, graph.new_names(chosen.values()), strict=True))
    names = {node.name for node in graph.nodes} | set(ids.values())
    nodes = [
        replace(
            node,
            id=ids[node.id],
            name=ids[node.id] if node.name in names else node.name,
            output=node.output and not any(each.output for each in graph.nodes),
        )
        for node in original.graph.nodes
        if node.id in ids
    ]
    links = {
        link.key: replace(link, source=ids.get(link.source, link.source), target=ids[link.target])
        for link in original.graph.links
        if link.target in ids and (keep_sources or link.source in ids)
    }
    keys = {key: link.key for key, link in links.items()} | {
        key: f"{ids[slot.node]}.{slot.block.name}"
        for key, slot in original.plan.slots.items()
        if slot.node in ids and "->" not in key
    }
    frozen = [WeightRef(keys[key], cell) for key, cell in original.graph.frozen if key in keys]
    grown = Graph((*graph.nodes, *nodes), (*graph.links, *links.values()))
    edited = with_graph(document, with_frozen_among(grown, (*graph.frozen, *frozen)))
    places = {ids[node]: (x + shift[0], y + shift[1]) for node, (x, y) in clipping.places.items()}
    return with_positions(_with_copied_weights(edited, original, keys), edited.positions | places)


def _with_copied_weights(document: Document, original: Document, keys: dict[str, str]) -> Document:
    """Copies of weights that are still only a seed are drawn afresh."""
    old, new = original.plan.slots, document.plan.slots
    if original.start is None and original.run is None:
        return document
    copies = {
        WeightRef(copy): original.weights[key]
        for key, copy in keys.items()
        if key in old and copy in new and old[key].shape == new[copy].shape
    }
    return inheriting(with_weights(document, copies), original) if copies else document
