"""In a layout by hand, neighbours make way for a block that opens, and close up as it folds."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import reduce

from msgspec.structs import replace
from PySide6.QtCore import QPointF, QRectF

from playground.document.blocks import with_blocks
from playground.document.document import Document, Position
from playground.document.nodes import with_positions
from playground.graph.blocks import Block, exits, outermost
from playground.ui.editor.scene import Scene

CLEARANCE = 12
Groups = dict[tuple[str, ...], QRectF]  # nodes that move as one, and the room that they take


def with_folded(document: Document, blocks: Sequence[Block], folded: bool) -> Document:
    if not document.positions:
        return with_blocks(document, *(replace(block, folded=folded) for block in blocks))
    for block in blocks:
        before = with_blocks(document, block)
        after = with_blocks(document, replace(block, folded=folded))
        document = _spaced(Scene(before), after, block)
    return document


def _spaced(old: Scene, after: Document, block: Block) -> Document:
    """The block keeps its left edge, and the level at which its signal leaves."""
    if old.folding.hidden.get(block.box, block) != block:  # it lies inside a folded one
        return after
    new = Scene(replace(after, positions=old.places))
    if not old.places.keys() >= set(new.folding.shown(block.nodes)):  # they were never on show
        new = Scene(replace(after, positions={}))
    ends = exits(after.graph, block.nodes) or block.nodes
    was, now = old.extent(block.nodes), new.extent(block.nodes)
    rise = old.box_around(ends).center().y() - new.box_around(ends).center().y()
    shift = QPointF(was.left() - now.left(), rise)
    inner = moved({node: new.places[node] for node in block.nodes if node in new.places}, shift)
    return with_positions(after, make_way(old, block.nodes, now.translated(shift)) | inner)


def make_way(scene: Scene, nodes: Collection[str], room: QRectF) -> dict[str, Position]:
    """All the places, once some nodes take up `room` instead of what they do."""
    was, groups, places = scene.extent(nodes), _others(scene, nodes), dict(scene.places)
    clear = room.adjusted(-CLEARANCE, -CLEARANCE, CLEARANCE, CLEARANCE)
    for way, growth in (
        (QPointF(1, 0), room.right() - was.right()),
        (QPointF(0, -1), was.top() - room.top()),
        (QPointF(0, 1), room.bottom() - was.bottom()),
    ):
        side = {g: rect for g, rect in groups.items() if -_reach(rect, -way) >= _reach(was, way)}
        if growth > 0:
            wanted = any(map(clear.intersects, side.values()))
        else:
            rest = _around([room, *(groups[group] for group in groups.keys() - side.keys())])
            wanted = not _around(side.values()).translated(way * growth).intersects(rest)
        for group in side if wanted else ():
            groups[group] = groups[group].translated(way * growth)
            places |= moved({node: places[node] for node in group if node in places}, way * growth)
    return places


def moved(places: Mapping[str, Position], shift: QPointF) -> dict[str, Position]:
    return {node: (x + shift.x(), y + shift.y()) for node, (x, y) in places.items()}


def _others(scene: Scene, nodes: Collection[str]) -> Groups:
    apart = outermost([block for block in scene.folding.open if set(nodes).isdisjoint(block.nodes)])
    taken = set(nodes).union(*(block.nodes for block in apart))
    loose = (scene.folding.members([node]) for node in scene.bodies if node not in taken)
    return {group: scene.extent(group) for group in (*(block.nodes for block in apart), *loose)}


def _reach(rect: QRectF, way: QPointF) -> float:
    """How far a rectangle extends in a direction."""
    return max(QPointF.dotProduct(corner, way) for corner in (rect.topLeft(), rect.bottomRight()))


def _around(rects: Iterable[QRectF]) -> QRectF:
    return reduce(QRectF.united, rects, QRectF())
