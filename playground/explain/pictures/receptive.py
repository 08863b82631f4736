"""Receptive fields: which cells of the earlier layers can affect a given cell."""

from collections.abc import Iterator
from typing import NamedTuple

from playground.arrays import Shape
from playground.engine.plan import Plan
from playground.graph.model import Node
from playground.nn.layers import (
    Concatenate,
    Convolution,
    KohonenMap,
    LocallyConnected,
    Neurons,
    RadialBasis,
    ResponseNorm,
)
from playground.tensor.windows import Window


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

    def joined(self, other: "Box") -> "Box":
        """The smallest box around both."""
        pairs = zip(self, other, strict=True)
        return Box(*(range(min(a.start, b.start), max(a.stop, b.stop)) for a, b in pairs))

    def within(self, other: "Box") -> "Box":
        pairs = zip(self, other, strict=True)
        return Box(*(range(max(a.start, b.start), min(a.stop, b.stop)) for a, b in pairs))


def receptive_fields(plan: Plan, node_id: str, box: Box) -> dict[str, Box]:
    """For a node and each one before it, the box around all the cells that `box` depends on."""
    fields = {node_id: box}
    for later in reversed(plan.shapes):
        if later in fields:
            for source, seen in _seen_by(plan, plan.graph[later], fields[later]):
                inside = seen.within(Box.whole(plan.shapes[source]))
                if all(inside):  # a window may hold nothing but padding
                    fields[source] = fields.get(source, inside).joined(inside)
    return fields


def covered(window: Window, places: range) -> range:
    """The cells of a side that lie under the window in these places; padding lies outside it."""
    first, last = (place * window.stride - window.padding for place in (places[0], places[-1]))
    return range(first, last + window.size)


def channels_seen(kind: Convolution, filters: range, channels: int) -> range:
    """The input channels of the groups that these filters belong to."""
    first, last = (number * kind.groups // kind.filters for number in (filters[0], filters[-1]))
    share = channels // kind.groups
    return range(first * share, (last + 1) * share)


def _seen_by(plan: Plan, node: Node, box: Box) -> Iterator[tuple[str, Box]]:
    kind, stacked = node.kind, 0
    for link in plan.graph.links_into[node.id]:
        if link.source not in plan.shapes:
            continue
        shape = plan.shapes[link.source]
        whole, seen = Box.whole(shape), box
        if isinstance(kind, Neurons):
            seen = whole
            if len(box.channels) == 1 and box.channels[0] < len(link.fields):
                top, left, height, width = link.fields[box.channels[0]]
                seen = Box(whole.channels, range(top, top + height), range(left, left + width))
        elif isinstance(kind, RadialBasis | KohonenMap):
            seen = whole
        elif window := getattr(kind, "window", None):
            seen = Box(box.channels, covered(window, box.rows), covered(window, box.columns))
        elif len(shape) > len(plan.shapes[node.id]):  # each whole map became one number
            seen = whole._replace(channels=box.channels)
        if isinstance(kind, Convolution):
            seen = seen._replace(channels=channels_seen(kind, box.channels, shape[0]))
        elif isinstance(kind, LocallyConnected):
            seen = seen._replace(channels=whole.channels)
        elif isinstance(kind, ResponseNorm):
            neighbours = Window(kind.size, 1, kind.size // 2)
            seen = seen._replace(channels=covered(neighbours, box.channels))
        elif isinstance(kind, Concatenate):
            own = range(box.channels.start - stacked, box.channels.stop - stacked)
            seen, stacked = seen._replace(channels=own), stacked + shape[0]
        yield link.source, seen
