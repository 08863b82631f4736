"""The size and build of each node on the canvas, wherever it may stand."""

from dataclasses import dataclass
from functools import cached_property
from math import prod

from PySide6.QtCore import QPointF, QRectF

from playground.arrays import Shape
from playground.fields import fields_of
from playground.graph.blocks import Block
from playground.graph.layout import NARROW_GAP, WIDE_GAP, Size
from playground.graph.model import Node
from playground.nn.layers import Feature, Input, Neurons

MOST_SHOWN_UNITS = 12  # a wider layer is a card
MOST_LARGE_TILES = 8  # of a layer of units; more would make it too tall to read
MOST_CARD_PINS = 5
INPUT_NAME_WIDTH, CLASS_NAME_WIDTH = 130.0, 84.0  # beside the tiles of a layer
CARD_WIDTH, CARD_HEIGHT = 70.0, 104.0
BADGE_RADIUS = 7.5
BOX_WIDTH = 96.0  # of a folded block


@dataclass(frozen=True)
class Body:
    """A column of tiles, one for each unit, or else a card. Its centre is the origin."""

    node: Node
    shape: Shape | None  # None while a mistake keeps the node from computing
    among_cards: bool  # in a network that reads pictures
    in_long_row: bool  # of so many nodes that they must stand close
    as_card: bool  # however few units it has
    block: Block | None = None  # the folded one that it is the box of

    @cached_property
    def units(self) -> int:
        """How many tiles it has; none if it is a card."""
        kind = self.node.kind
        shape = kind.output_shape([]) if isinstance(kind, Neurons) else self.shape
        if isinstance(kind, Input | Neurons | Feature) and shape and len(shape) == 1:
            return shape[0] if shape[0] <= MOST_SHOWN_UNITS and not self.as_card else 0
        return 0

    @cached_property
    def compact(self) -> bool:
        """Whether its tiles are small, and go without numbers."""
        is_tall = isinstance(self.node.kind, Neurons) and self.units > MOST_LARGE_TILES
        return self.among_cards or is_tall

    @property
    def side(self) -> float:
        return 26.0 if self.compact else 44.0

    @cached_property
    def size(self) -> Size:
        gap = NARROW_GAP
        if isinstance(self.node.kind, Neurons):
            gap = WIDE_GAP / 2.4 if self.in_long_row else WIDE_GAP
        if not self.units:
            return Size(2 * self.reach, CARD_HEIGHT, gap)
        frame = 0 if self.units == 1 else 10 if self.compact else 20
        return Size(self.side + frame, self.pins[-1] * 2 + self.side + frame, gap)

    @cached_property
    def rect(self) -> QRectF:
        width, height = self.size[:2]
        return QRectF(-width / 2, -height / 2, width, height)

    @cached_property
    def outline(self) -> QRectF:
        """Where a ring goes: around it, clear of the bias and the badge of a lone unit."""
        if self.units == 1 and isinstance(self.node.kind, Neurons) and not self.compact:
            return self.rect.adjusted(-9, -7, 9, 14)
        return self.rect.adjusted(-4, -11 if self.block else -4, 4, 4)

    @cached_property
    def pins(self) -> list[float]:
        """The heights at which weights meet it. A card has pins for a few of its units."""
        number = self.units or min(prod(self.shape or (1,)), MOST_CARD_PINS)
        has_bias_between = isinstance(self.node.kind, Neurons) and not self.compact
        pitch = self.side + (20 if has_bias_between else 5) if self.units else 18
        return [(pin - (number - 1) / 2) * pitch for pin in range(number)]

    @property
    def reach(self) -> float:
        """How far from its centre links end, to the left and to the right."""
        return (self.side if self.units else BOX_WIDTH if self.block else CARD_WIDTH) / 2

    @property
    def ports(self) -> list[int | None]:
        """Where links can be drawn from: each tile, or else the whole card."""
        return [*range(self.units)] or [None]

    def bias_place(self, unit: int) -> QPointF:
        """Under a tile, or on the corner of a small one."""
        tile = self.tiles[unit]
        return tile.bottomLeft() + QPointF(0, -3) if self.compact else QPointF(0, tile.bottom() + 3)

    def unit_at(self, pin: int) -> int:
        """The unit that a pin stands for, counted through the flattened shape."""
        return (2 * pin + 1) * prod(self.shape or (self.units,)) // (2 * len(self.pins))

    @cached_property
    def tiles(self) -> list[QRectF]:
        side = self.side
        return [QRectF(-side / 2, y - side / 2, side, side) for y in self.pins[: self.units]]

    @cached_property
    def badges(self) -> list[QPointF]:
        """Where its activation is shown: on each large tile, or else once, on its own corner."""
        if self.block or "activation" not in fields_of(type(self.node.kind)):
            return []
        if not self.units and self.node.activation == "identity":  # as for most joins and norms
            return []
        if self.compact or not self.units:
            return [self.rect.topRight() + QPointF(*((2, -1) if self.units else (-2, 2)))]
        return [tile.topRight() + QPointF(-2, 2) for tile in self.tiles]

    @cached_property
    def faces(self) -> list[QRectF]:
        """The part of each tile that shows the unit's response."""
        return [tile.adjusted(1, 1, -1, -1) for tile in self.tiles]
