"""Making, naming and dissolving blocks, and linking them as if each were one node."""

from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import count
from string import digits

from msgspec.structs import replace

from playground.document.document import Document
from playground.document.nodes import checked_name
from playground.document.wiring import with_links, without_weights
from playground.errors import PlaygroundError
from playground.graph.blocks import Block, Blocks, blocks_in, entries, exits
from playground.graph.model import Graph, WeightRef
from playground.graph.shapes import flow_of


def blocks_of(document: Document) -> Blocks:
    """After a rewind, `document.blocks` may name nodes that are yet to come."""
    return document.blocks and blocks_in(document.graph, document.blocks)


def blocks_around(document: Document, ids: Collection[str]) -> list[Block]:
    """Those that hold all these nodes, the innermost first."""
    return [block for block in blocks_of(document) if ids and set(block.nodes).issuperset(ids)]


def blocks_among(document: Document, ids: Collection[str]) -> list[Block]:
    """Those that these nodes make up entirely, the innermost first."""
    return [block for block in blocks_of(document) if set(ids).issuperset(block.nodes)]


def block_of(document: Document, ids: Collection[str]) -> Block | None:
    """The one that has just these nodes."""
    return next((b for b in blocks_around(document, ids) if len(b.nodes) == len(set(ids))), None)


def with_blocks(document: Document, *blocks: Block) -> Document:
    """Each is added, or takes the place of the one that has the same nodes."""
    changed = blocks_in(document.graph, (*document.blocks, *blocks))
    return document if changed == document.blocks else replace(document, blocks=changed)


def without_block(document: Document, block: Block) -> Document:
    """Its nodes stay."""
    others = (other for other in blocks_of(document) if other.nodes != block.nodes)
    return replace(document, blocks=tuple(others))


def new_block(document: Document, ids: Collection[str]) -> Block:
    """An open one, with whatever lies between the nodes, and the whole of any block they cut."""
    graph, nodes, size = document.graph, set(ids), 0
    while size < len(nodes):
        size, before = len(nodes), graph.upstream(nodes)
        for node in filter(before.__contains__, flow_of(graph).depths):  # sources come first
            if any(link.source in nodes for link in graph.links_into[node]):
                nodes.add(node)
        for block in blocks_of(document):
            if not (nodes.isdisjoint(block.nodes) or nodes.issubset(block.nodes)):
                nodes.update(block.nodes)
    if len(nodes) < 2:
        raise PlaygroundError("Select two or more nodes to fold them into a block.")
    members = tuple(filter(nodes.__contains__, graph.by_id))
    return block_of(document, nodes) or Block(free_name("block 1", document.blocks), members, False)


def free_name(wanted: str, blocks: Iterable[Block]) -> str:
    """`encoder 2`, if there is an `encoder` or an `encoder 1` already."""
    taken, stem = {block.name for block in blocks}, wanted.rstrip(digits).strip()
    numbered = (f"{stem} {number}".strip() for number in count(2))
    return next(name for name in numbered if name not in taken) if wanted in taken else wanted


def renamed_block(document: Document, block: Block, name: str) -> Document:
    name = checked_name(name)
    if any(other.name == name and other != block for other in blocks_of(document)):
        raise PlaygroundError(f"The name “{name}” is taken.")
    return with_blocks(document, replace(block, name=name))


def with_members(document: Document, blocks: Iterable[Block], ids: Collection[str]) -> Document:
    """Nodes that are in no block yet join some that lie inside one another."""
    grown = {block: replace(block, nodes=(*block.nodes, *ids)) for block in blocks}
    changed = (grown.get(block, block) for block in blocks_of(document))
    return replace(document, blocks=blocks_in(document.graph, changed)) if grown else document


def senders(document: Document, ids: Sequence[str]) -> tuple[str, ...]:
    """The nodes, but of a whole block only its exits."""
    return _ends(document, ids, exits)


def linked(document: Document, sources: Sequence[str], targets: Sequence[str]) -> Document:
    """Like `with_links`. A block gives up all its old links if one of its entries has to."""
    graph, sources = document.graph, senders(document, sources)
    receivers, old = _ends(document, targets, entries), []
    for block in blocks_among(document, targets):
        ends = [node for node in block.nodes if node in receivers]
        if len(sources) == 1 and any(graph[node].kind.most_sources == 1 for node in ends):
            into = (link for node in ends for link in graph.links_into[node])
            old += [link.key for link in into if link.source not in (*targets, *sources)]
    if not receivers and targets:
        raise PlaygroundError("This block begins with inputs, so it cannot receive links.")
    document = with_links(document, sources, receivers)
    return without_weights(document, map(WeightRef, old)) if old else document


def _ends(
    document: Document, ids: Sequence[str], ends_of: Callable[[Graph, Collection[str]], list[str]]
) -> tuple[str, ...]:
    inner = set[str]()
    for block in blocks_among(document, ids):
        inner |= set(block.nodes).difference(ends_of(document.graph, block.nodes))
    return tuple(node for node in ids if node not in inner)
