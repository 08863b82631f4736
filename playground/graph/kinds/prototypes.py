"""Nodes whose units each stand for a point among the inputs."""

from collections.abc import Sequence
from math import prod
from typing import Annotated

from playground.fields import setting
from playground.graph.kinds.base import BaseKind
from playground.nn.arrays import Shape
from playground.nn.initialisers import Block
from playground.nn.operation import Operation, Ports
from playground.nn.prototypes import Bumps, Compete, grid_places


class RadialBasis(BaseKind, frozen=True, tag="radial_basis"):
    """Units that each answer to the inputs near one centre. k-means places the centres."""

    label, prefix, most_sources = "Radial basis", "rbf", None

    units: Annotated[int, setting("Units", "How many centres: the k of k-means.", 1, 500)] = 10
    spread: Annotated[
        float, setting("Spread", "Widens every bump. At 1, σ is half the distance from a centre "
                       "to its nearest others.", 0.05, 20)
    ] = 1.0  # fmt: skip

    def output_shape(self, sources: Sequence[Shape]) -> Shape:
        return (self.units,)

    def blocks(self, sources: Sequence[Shape]) -> list[Block]:
        return [
            Block("centres", (self.units, sum(map(prod, sources))), "statistic"),
            Block("widths", (self.units,), "statistic"),  # 0 until the centres are placed
        ]

    def operation(self, ports: Ports) -> Operation:
        return Bumps(ports, self.spread)


class KohonenMap(BaseKind, frozen=True, tag="kohonen"):
    """A grid of units that compete for each input, and learn without targets to map the data."""

    label, prefix, most_sources = "Kohonen map", "map", None

    rows: Annotated[int, setting("Rows", "The height of the grid; 1 makes a chain.", 1, 50)] = 10
    columns: Annotated[int, setting("Columns", "The width of the grid.", 1, 100)] = 10
    first_radius: Annotated[
        float, setting("First radius", "How far along the grid the winner's neighbours are "
                       "pulled with it, at the start.", 0.01, 100)
    ] = 5.0  # fmt: skip
    last_radius: Annotated[
        float, setting("Last radius", "What that radius shrinks to.", 0.01, 100)
    ] = 1.0
    steps: Annotated[
        int, setting("Shrink over", "How many examples the shrinking takes.", 1, 1_000_000)
    ] = 10_000

    def output_shape(self, sources: Sequence[Shape]) -> Shape:
        return (self.rows * self.columns,)

    def blocks(self, sources: Sequence[Shape]) -> list[Block]:
        features = sum(map(prod, sources))
        return [
            Block("prototypes", (self.rows * self.columns, features), fan_in=max(features, 16)),
            Block("progress", (1,), "statistic"),
        ]

    def operation(self, ports: Ports) -> Operation:
        radii = self.first_radius, self.last_radius
        return Compete(ports, grid_places(self.rows, self.columns), radii, self.steps)
