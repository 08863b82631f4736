"""Planes through input space, and what every unit answers across them."""

import math
from collections.abc import Iterable
from functools import lru_cache
from typing import Any, NamedTuple, Protocol

import numpy as np
from contourpy import FillType, LineType, SerialContourGenerator, ZInterp

from playground.arrays import Array
from playground.data.dataset import Dataset, Scaling
from playground.document.checks import input_problems
from playground.document.document import Document

THUMBNAIL_SIDE = 24
MOST_THUMBNAIL_UNITS = 400
FEW_POINTS = 16
_NO_MASK: Any = np.ma.nomask


class Bounds(NamedTuple):
    left: float
    right: float
    bottom: float
    top: float

    @property
    def width(self) -> float:
        return self.right - self.left

    @property
    def height(self) -> float:
        return self.top - self.bottom

    @property
    def is_square(self) -> bool:
        return math.isclose(self.width, self.height, rel_tol=1e-3)

    def holds(self, points: Array) -> bool:
        return bool(
            ((points >= (self.left, self.bottom)) & (points <= (self.right, self.top))).all()
        )


class Ruler(NamedTuple):
    """From a number that the network sees to the one in the user's table."""

    mean: float = 0.0
    deviation: float = 1.0

    @classmethod
    def at(cls, scaling: Scaling | None, place: int) -> "Ruler":
        if scaling is None:
            return cls()
        return cls(float(scaling.means[place]), float(scaling.deviations[place]))

    def of(self, value: float) -> float:
        return float(value) * self.deviation + self.mean


class Flat(Protocol):
    """Any plane in the space of a network's inputs."""

    def inputs_at(self, points: Array) -> Array: ...


class Plane(NamedTuple):
    """One or two inputs that vary, while the others stand still."""

    axes: tuple[int, ...] = (0, 1)  # the inputs' numbers
    held: tuple[float, ...] = (0, 0)  # a value for every input; those of the axes are not used

    def inputs_at(self, points: Array) -> Array:
        """(N, 2) points of the plane as (N, features) inputs."""
        if self.axes == (0, 1) and len(self.held) == 2:
            return points
        inputs = np.tile(np.array(self.held, float), (len(points), 1))
        inputs[:, self.axes] = points[:, : len(self.axes)]
        return inputs


def bounds_around(points: Array, square: bool = True) -> Bounds:
    """A box around (N, 2) points, with a margin. It is no square if one axis dwarfs the other."""
    points = points[np.isfinite(points).all(axis=1)].astype(float)
    if not len(points):
        return Bounds(-1, 1, -1, 1)
    low, high = points.min(axis=0), points.max(axis=0)
    # A few points, such as a gate's, need room around them for the lines that part them.
    middle, halves = (low + high) / 2, (0.57 if len(points) > FEW_POINTS else 0.8) * (high - low)
    if (square and halves.max() < 4 * halves.min()) or not halves.min():
        halves[:] = halves.max() or 1
    halves = np.maximum(halves, 1e-6 * np.abs(middle))  # axes need ends that can be told apart
    (left, bottom), (right, top) = (middle - halves).tolist(), (middle + halves).tolist()
    return Bounds(left, right, bottom, top)


@lru_cache(maxsize=4)
def data_bounds(dataset: Dataset) -> Bounds:
    return bounds_around(dataset.inputs[:, :2][:, [0, -1]])


def steadied(old: Bounds | None, points: Array, square: bool = True) -> Bounds:
    """Bounds for points that move: the old ones for as long as those fit them fairly well."""
    points = points[np.isfinite(points).all(axis=1)]
    new = bounds_around(points, square)
    if old and old.holds(points) and old.width < 1.6 * new.width and old.height < 1.6 * new.height:
        return old
    return new


def grid(bounds: Bounds, side: int) -> Array:
    """The centres of side × side cells as (side², 2) points, in reading order: top row first."""
    steps = (np.arange(side) + 0.5) / side
    across = bounds.left + steps * bounds.width
    down = bounds.top - steps * bounds.height
    return np.column_stack([np.tile(across, side), down.repeat(side)])


def level_lines(values: Array, bounds: Bounds, levels: Iterable[float] = (0,)) -> list[Array]:
    """Where the values of a `grid` pass each level, as lines of (N, 2) points."""
    tracer = _tracer(values, bounds)
    return [np.asarray(line) for level in levels for line in tracer.lines(level)]


def regions_above_zero(values: Array, bounds: Bounds) -> list[Array]:
    """The outlines of those regions, and of the holes in them."""
    regions: Any = _tracer(values, bounds).filled(0, np.inf)
    return [
        outline
        for points, offsets in zip(*regions, strict=True)
        for outline in np.split(points, offsets[1:-1])
    ]


def _tracer(values: Array, bounds: Bounds) -> SerialContourGenerator:
    # One more cell all round takes the lines from the outermost centres past the edge.
    side = len(values)
    padded = np.empty((side + 2, side + 2))
    padded[1:-1, 1:-1] = values
    with np.errstate(all="ignore"):
        for edges in (padded[:, 1:-1], padded.T):
            edges[0], edges[-1] = 2 * edges[1] - edges[2], 2 * edges[-2] - edges[-3]
    if not np.isfinite(padded).all():
        padded = np.nan_to_num(padded, posinf=0, neginf=0)
    steps = (np.arange(-1, side + 1) + 0.5) / side
    across, down = np.empty((2, *padded.shape))
    across[:], down.T[:] = bounds.left + steps * bounds.width, bounds.top - steps * bounds.height
    # Made directly, because `contour_generator` spends longer on masks than the tracing takes.
    return SerialContourGenerator(
        across, down, padded, _NO_MASK, corner_mask=False, quad_as_tri=False,
        line_type=LineType.Separate, fill_type=FillType.OuterOffset, z_interp=ZInterp.Linear,
    )  # fmt: skip


@lru_cache(maxsize=2)
def unit_maps(document: Document) -> dict[str, Array]:
    """By node id, each unit's output over the data's plane: (units, side, side), top row first.

    Empty unless the data has two inputs and the network is small enough to show its units.
    """
    plan = document.plan
    too_large = plan.activations > MOST_THUMBNAIL_UNITS
    if document.data.schema.shape != (2,) or too_large or any(input_problems(document)):
        return {}
    points = grid(data_bounds(document.dataset), THUMBNAIL_SIDE)
    outputs = document.model().read(points, plan.places)
    return {
        node: values.reshape(THUMBNAIL_SIDE, THUMBNAIL_SIDE, -1).transpose(2, 0, 1)
        for node, values in outputs.items()
    }
