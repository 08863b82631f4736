"""In a layout by hand, neighbours make way for a block that opens, and close up as it folds."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace
from PySide6.QtCore import QPointF, QRectF

from playground.arrays import Array
from playground.document.blocks import with_blocks
from playground.document.document import Document, Position
from playground.document.nodes import with_positions
from playground.graph.blocks import Block, exits, outermost
from playground.ui.editor import ink
from playground.ui.editor.bodies import BOX_WIDTH, CARD_HEIGHT
from playground.ui.editor.scene import Scene, framed

CLEARANCE = 12
# To the right, upward and downward: the edge of (left, top, right, bottom) that leads, and a step.
_WAYS = (2, np.array([1, 0, 1, 0])), (1, np.array([0, -1, 0, -1])), (3, np.array([0, 1, 0, 1]))


class Piece(NamedTuple):
    """Nodes that move as one, with the room that they took and the room that they want."""

    nodes: Collection[str]
    was: QRectF
    now: QRectF


def with_folded(document: Document, blocks: Sequence[Block], folded: bool) -> Document:
    after = with_blocks(document, *(replace(block, folded=folded) for block in blocks))
    if not document.positions:
        return after
    refolding = _Refolding(with_blocks(document, *blocks), after)
    refolding.arrange([*after.graph.by_id], after.blocks)
    return with_positions(after, refolding.places)


def with_room(scene: Scene, nodes: Collection[str], room: QRectF) -> dict[str, Position]:
    """All the places, once some nodes take up `room` instead of what they do."""
    apart = outermost([block for block in scene.folding.open if set(nodes).isdisjoint(block.nodes)])
    taken = set(nodes).union(*(block.nodes for block in apart))
    others = [(block.nodes, scene.frames[block]) for block in apart] + [
        (scene.folding.members([n]), scene.node_rect(n)) for n in scene.bodies if n not in taken
    ]
    pieces, places = [Piece(group, rect, rect) for group, rect in others], dict(scene.places)
    _make_way([Piece(nodes, scene.extent(nodes), room), *pieces], places)
    return places


def moved(places: Mapping[str, Position], nodes: Iterable[str], by: QPointF) -> dict[str, Position]:
    """The new places of those of some nodes that have one."""
    return {n: (places[n][0] + by.x(), places[n][1] + by.y()) for n in nodes if n in places}


class _Refolding:
    """Works from the innermost blocks outward, so that each is measured once."""

    def __init__(self, before: Document, after: Document) -> None:
        self._old, self._after = Scene(before), after
        self._new = Scene(replace(after, positions=self._old.places))
        self._were_folded = {block.nodes for block in before.blocks if block.folded}
        self.places = dict(self._old.places)
        # The level at which each node's signal left, and the box that hides it now.
        self._levels = {node: y for node, (_, y) in self.places.items()}
        self._boxes: dict[str, str] = {}

    def arrange(self, nodes: Sequence[str], blocks: Sequence[Block]) -> list[Piece]:
        """Some nodes side by side, with the blocks that lie among them."""
        inner: dict[str, list[Block]] = {block.box: [] for block in outermost(blocks)}
        boxes = {node: block.box for block in outermost(blocks) for node in block.nodes}
        for block in blocks:
            inner[boxes[block.box]].append(block)
        pieces = [self._piece(block, within) for *within, block in inner.values()]
        for node in (node for node in nodes if node not in boxes):
            bodies = self._old.bodies if node not in self._old.folding.hidden else self._new.bodies
            rect = bodies[node].rect.translated(*self.places[node])
            pieces.append(Piece([node], rect, rect))
        return _make_way(pieces, self.places)

    def _piece(self, block: Block, within: list[Block]) -> Piece:
        """The block keeps its left edge, and the level at which its signal leaves."""
        was_folded, was = block.nodes in self._were_folded, self._box(block)
        shown = self._new.folding.shown(block.nodes)
        if was_folded and block.folded:
            now = was
        elif was_folded and not all(node in self.places for node in shown):  # never yet on show
            self.places |= {node: self._automatic.places[node] for node in shown}
            self._boxes |= {node: self._new.shown(node) for node in block.nodes}
            now = self._automatic.frames[block]
        else:
            pieces = self.arrange(block.nodes, within)
            was = was if was_folded else framed(piece.was for piece in pieces)
            now = self._box(block) if block.folded else framed(piece.now for piece in pieces)
        self._levels |= dict.fromkeys(block.nodes if was_folded else (), was.center().y())
        self._boxes |= dict.fromkeys(block.nodes if block.folded else (), block.box)
        ends = exits(self._after.graph, block.nodes) or block.nodes
        rises = [self._levels[n] - self.places[self._boxes.get(n, n)][1] for n in ends]
        shift = QPointF(was.left() - now.left(), (min(rises) + max(rises)) / 2)
        self.places |= moved(self.places, block.nodes, shift)
        return Piece(block.nodes, was, now.translated(shift))

    def _box(self, block: Block) -> QRectF:
        return ink.around(QPointF(*self.places[block.box]), BOX_WIDTH, CARD_HEIGHT)

    @cached_property
    def _automatic(self) -> Scene:
        return Scene(replace(self._after, positions={}))


def _make_way(pieces: list[Piece], places: dict[str, Position]) -> list[Piece]:
    """Let one piece after another take its new size, and move the others in `places` to suit."""
    rects = np.array([piece.was.getCoords() for piece in pieces]).reshape(-1, 4)
    wanted = np.array([piece.now.getCoords() for piece in pieces]).reshape(-1, 4)
    changes = wanted - rects
    for number in np.flatnonzero(np.abs(changes).sum(axis=1) > 1e-6):
        was, others = rects[number].copy(), np.arange(len(pieces)) != number
        rects[number] += changes[number]
        clear = rects[number] + CLEARANCE * np.array([-1, -1, 1, 1])
        for edge, step in _WAYS:
            side = others & (step[edge] * rects[:, edge - 2] >= step[edge] * was[edge])
            growth = step[edge] * changes[number, edge]
            if not side.any():
                continue
            if growth > 0:
                moves = _overlap(rects[side], clear)
            else:  # they close up, unless something else keeps them apart
                moves = not _overlap(_hull(rects[side]) + growth * step, _hull(rects[~side]))
            rects[side] += moves * growth * step
    shifts = [QPointF(x, y) for x, y in (rects - wanted)[:, :2].tolist()]
    for piece, shift in zip(pieces, shifts, strict=True):
        places |= moved(places, piece.nodes, shift)
    return [p._replace(now=p.now.translated(by)) for p, by in zip(pieces, shifts, strict=True)]


def _overlap(rects: Array, other: Array) -> bool:
    return bool(((rects[..., :2] < other[2:]) & (rects[..., 2:] > other[:2])).all(axis=-1).any())


def _hull(rects: Array) -> Array:
    return np.hstack([rects[:, :2].min(axis=0), rects[:, 2:].max(axis=0)])
