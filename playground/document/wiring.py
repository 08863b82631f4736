"""Linking and deleting."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from msgspec.structs import replace

from playground.document.carrying import with_frozen_among, with_heirs
from playground.document.document import Document
from playground.document.edits import with_graph
from playground.errors import PlaygroundError
from playground.graph.checks import MOST_LINKS
from playground.graph.kinds import Neurons
from playground.graph.model import Cell, Graph, Link, WeightRef


def with_links(document: Document, sources: Sequence[str], targets: Sequence[str]) -> Document:
    """Link every source to every target. A link that had lost some weights gets them back.

    A node that takes one link only gives up its old one.
    """
    graph = document.graph
    if len(sources) * len(targets) > MOST_LINKS:
        raise PlaygroundError(f"A network can have at most {MOST_LINKS:,} links.")
    links = {link.key: link for link in graph.links}
    for target in targets:
        limit = graph[target].kind.most_sources
        if limit == 0:
            raise PlaygroundError(f"{graph[target].name} is an input, so it cannot receive links.")
        fresh = [Link(source, target) for source in sources if source != target]
        if limit == len(fresh) == 1:
            for old in graph.links_into[target]:
                links.pop(old.key, None)
        links |= {link.key: replace(links.get(link.key, link), absent=()) for link in fresh}
    return _with_only(document, links.values())


def with_restored(document: Document, weight: WeightRef) -> Document:
    """Bring back one deleted weight of a link between layers."""
    links = (
        replace(link, absent=tuple(cell for cell in link.absent if cell != weight.cell))
        if link.key == weight.key
        else link
        for link in document.graph.links
    )
    return _with_only(document, links)


def without_weights(document: Document, weights: Iterable[WeightRef]) -> Document:
    """Delete links, or single weights of them. A link goes with its last weight."""
    cells: dict[str, list[Cell]] = defaultdict(list)
    for key, cell in weights:
        cells[key].append(cell)
    links = []
    for link in document.graph.links:
        if link.key not in cells:
            links.append(link)
        elif () not in cells[link.key]:
            thinned = replace(link, absent=tuple(sorted({*link.absent, *cells[link.key]})))
            mask = thinned.mask(document.plan.slots[link.key].shape)
            links += [thinned] if mask is None or mask.any() else []
    return _with_only(document, links)


def without_nodes(document: Document, gone: Collection[str], close_gap: bool = False) -> Document:
    """Delete nodes. The chain closes behind a layer, and with `close_gap` behind units too."""
    graph, gone = document.graph, set(gone)
    if not gone:
        return document
    bridged = {node for node in gone if close_gap or not _is_unit(graph, node)}
    kept = {link.key for link in graph.links if gone.isdisjoint((link.source, link.target))}
    links: dict[str, Link] = {}
    heirs = {}
    for link in graph.links:
        if link.key in kept:
            links[link.key] = link
        elif link.source in bridged and link.target not in gone:
            feeders = _feeders(graph, link.source, gone, bridged)
            for source in feeders[: graph[link.target].kind.most_sources]:
                bridge = Link(source, link.target)
                if source != link.target and bridge.key not in kept:
                    links[bridge.key] = bridge
                    if len(feeders) == 1 and not isinstance(graph[link.source].kind, Neurons):
                        heirs[link] = bridge
    nodes = tuple(node for node in graph.nodes if node.id not in gone)
    return with_heirs(document, replace(graph, nodes=nodes, links=tuple(links.values())), heirs)


def _is_unit(graph: Graph, node_id: str) -> bool:
    kind = graph[node_id].kind
    return isinstance(kind, Neurons) and kind.units == 1


def _feeders(graph: Graph, node_id: str, gone: set[str], bridged: set[str]) -> list[str]:
    """The surviving nodes whose signals reached a deleted one."""
    seen = [node_id]
    for node in seen:  # the list grows as the search goes back
        if node in bridged:
            seen += [link.source for link in graph.links_into[node] if link.source not in seen]
    return [node for node in seen if node not in gone]


def _with_only(document: Document, links: Iterable[Link]) -> Document:
    graph = replace(document.graph, links=tuple(links))
    if graph.links == document.graph.links:
        return document
    return with_graph(document, with_frozen_among(graph, graph.frozen))
