"""Receptive fields: which cells of the earlier layers can affect a given cell."""

from collections.abc import Collection, Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from playground.arrays import Shape
from playground.engine.plan import Plan
from playground.nn.layers import Layer
from playground.nn.parameters import Parameters
from playground.tensor import Tensor
from playground.tensor.cells import reached


class Box(NamedTuple):
    """A block of a node's cells. A layer of units counts as many channels of one cell."""

    channels: range
    rows: range
    columns: range

    @classmethod
    def at(cls, channel: int, row: int = 0, column: int = 0) -> "Box":
        return cls(*(range(index, index + 1) for index in (channel, row, column)))

    @classmethod
    def whole(cls, shape: Shape) -> "Box":
        return cls(*map(range, (*shape, 1, 1)[:3]))

    @classmethod
    def around(cls, index: tuple[np.ndarray, ...]) -> "Box":
        sides = [range(int(side.min()), int(side.max()) + 1) for side in index]
        return cls(*[*sides, range(1), range(1)][:3])

    def joined(self, other: "Box") -> "Box":
        """The smallest box around both."""
        pairs = zip(self, other, strict=True)
        return Box(*(range(min(a.start, b.start), max(a.stop, b.stop)) for a, b in pairs))


def receptive_fields(
    plan: Plan, node_id: str, box: Box, until: Collection[str] = ()
) -> dict[str, Box]:
    """For a node and each one before it, the box around all the cells that `box` depends on.

    It looks no further back than the nodes `until`.
    """
    fields = {node_id: box}
    for later in reversed(plan.shapes):
        if later == node_id or (later in fields and later not in until):
            for source, seen in _seen_by(plan, later, fields[later]):
                fields[source] = fields.get(source, seen).joined(seen)
    return fields


def _seen_by(plan: Plan, node_id: str, box: Box) -> Iterator[tuple[str, Box]]:
    links = [link for link in plan.graph.links_into[node_id] if link.source in plan.shapes]
    if plan.stages[plan.places[node_id].stage].dense:  # its links say which weights exist
        for link in links:
            if (exists := plan.slots[link.key].exists) is None:
                yield link.source, Box.whole(plan.shapes[link.source])
            elif (seen := exists[..., box.channels].any(-1)).any():
                yield link.source, Box.around(np.nonzero(seen))
    elif links:
        shapes = tuple(plan.shapes[link.source] for link in links)
        boxes = _through_formula(plan.graph[node_id].kind, shapes, box)
        yield from ((links[number].source, seen) for number, seen in boxes.items())


@lru_cache(maxsize=128)
def _recorded(kind: Layer, shapes: tuple[Shape, ...]) -> tuple[list[Tensor], Tensor]:
    sources = [Tensor.made((1, *shape)) for shape in shapes]
    return sources, kind.forward(Parameters(lambda wanted: Tensor.made(wanted.shape)), *sources)


@lru_cache(maxsize=1024)
def _through_formula(kind: Layer, shapes: tuple[Shape, ...], box: Box) -> dict[int, Box]:
    """By the number of each source that is seen. A window may hold nothing but padding."""
    sources, result = _recorded(kind, shapes)
    # To be quick, it follows only the cells that can widen a box: all the channels at two
    # opposite corners, and the diagonal between those.
    along = np.arange(max(len(box.rows), len(box.columns)))
    rows, columns = (side[0] + along * (len(side) - 1) // max(along[-1], 1) for side in box[1:])
    sides = (*result.shape[1:], 1, 1)[:3]
    channels = np.arange(box.channels.start, box.channels.stop)[:, None]
    corners = np.ravel_multi_index((channels, rows[[0, -1]], columns[[0, -1]]), sides)
    diagonal = np.ravel_multi_index((channels[0], rows, columns), sides)
    cells = reached(result, np.append(corners, diagonal), sources, True)
    return {
        number: Box.around(np.unravel_index(cells[x], x.shape[1:]))
        for number, x in enumerate(sources)
        if x in cells
    }
