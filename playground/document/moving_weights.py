"""Edits in which weights move to other blocks, so that the network computes what it did."""

from collections.abc import Iterable, Mapping, Sequence
from functools import partial
from types import EllipsisType
from typing import NamedTuple

from msgspec.structs import replace

from playground.document.document import Document
from playground.document.edits import reset, with_bare_graph, with_graph, with_schedule_restarted
from playground.engine.plan import plan_of
from playground.engine.weights import Draw, Weights
from playground.graph.model import Graph, Link, WeightRef

Part = tuple[slice | list[int] | EllipsisType, ...]


class Move(NamedTuple):
    """A part of an old block, and the part of a new block that it becomes."""

    old_key: str  # none stands for zeros
    new_key: str
    old_part: Part = ()
    new_part: Part = ()


def with_moved_weights(document: Document, graph: Graph, moves: Sequence[Move]) -> Document:
    """Like `with_graph`. The starting weights and the optimiser's memory move too."""
    edited = with_bare_graph(document, graph)
    plan, precision = edited.plan, document.settings.precision

    def moved(weights: Weights, fresh: Draw | None = None) -> Weights:
        old = weights.fitted(document.plan, precision, fresh)
        new = old.fitted(plan, precision, fresh)
        vector = new.vector.copy()
        for old_key, new_key, old_part, new_part in moves:
            plan.slots[new_key].view(vector)[new_part] = old[old_key][old_part] if old_key else 0
        return new.with_vector(vector)

    with_start = replace(edited, start=reset(document).weights)
    return with_start.converted(partial(moved, fresh=document.draw), moved)


def with_replaced_links(
    document: Document, graph: Graph, replacements: Mapping[Link, Link]
) -> Document:
    """Where a new link takes an old one's place and has its shape, it takes its weights too."""
    before, after = document.plan.slots, plan_of(graph).slots
    replacements = {
        old: replace(old, source=new.source)
        for old, new in replacements.items()
        if old.key in before and new.key in after and before[old.key].shape == after[new.key].shape
    }
    keys = {old.key: new.key for old, new in replacements.items()}
    links = {link.key: link for link in replacements.values()}
    frozen = (WeightRef(keys.get(key, key), cell) for key, cell in document.graph.frozen)
    if links:
        graph = replace(graph, links=tuple(links.get(link.key, link) for link in graph.links))
    graph = with_frozen_among(graph, frozen)
    if not keys or (document.start is None and document.run is None):
        return with_graph(document, graph)  # the seed draws a node's weights whatever their keys
    moves = [Move(old, new) for old, new in keys.items()]
    return with_moved_weights(with_schedule_restarted(document), graph, moves)


def with_frozen_among(graph: Graph, frozen: Iterable[WeightRef]) -> Graph:
    """Forget those whose node or link has gone, since its id may be given out again."""
    kept = tuple(
        weight
        for weight in frozen
        if all(owner in graph for owner in weight.key.split(".")[0].split("->"))
    )
    if kept:
        links = {link.key for link in graph.links}
        kept = tuple(weight for weight in kept if "->" not in weight.key or weight.key in links)
    return graph if kept == graph.frozen else replace(graph, frozen=kept)
