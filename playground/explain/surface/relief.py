"""A surface of losses as heights, and those as a solid seen from some angle."""

from typing import NamedTuple

import numpy as np

from playground.arrays import Array
from playground.explain.spaces.plane import Bounds
from playground.numerals import on_screen

TALL = 0.62  # the solid's height, where its floor is 1 by 1
DEEPEST = 1e-6  # of the highest loss: where a log scale stops
LIGHT = np.array([-0.45, -0.35, 0.82])  # towards the lamp, as the viewer stands
MOST_FACETS_ACROSS = 32


class Heights(NamedTuple):
    """The scale on which losses become colours and heights."""

    low: float
    high: float
    logarithmic: bool

    @classmethod
    def of(cls, losses: Array, logarithmic: bool) -> "Heights":
        losses = losses[np.isfinite(losses)]
        high = float(losses.max(initial=0)) or 1.0
        low = float(losses.min(initial=high))
        if logarithmic:  # a loss of zero has no logarithm: it goes just below the least other
            low = max(low or float(losses[losses > 0].min(initial=high)) / 2, DEEPEST * high)
        return cls(low, high if high > low * (1 + 1e-6) else 2 * low, logarithmic)

    def written(self) -> tuple[str, str]:
        """Both ends, with enough digits to tell them apart."""
        ends = ((on_screen(self.low, n), on_screen(self.high, n)) for n in range(2, 8))
        return next((pair for pair in ends if pair[0] != pair[1]), ("0", "0"))

    def shares(self, losses: Array) -> Array:
        """0 at the low end, and 1 at the high end and for whatever is beyond it."""
        losses = np.nan_to_num(losses, nan=self.high).clip(self.low, self.high)
        warp = np.log if self.logarithmic else np.positive
        shares: Array = (warp(losses) - warp(self.low)) / (warp(self.high) - warp(self.low))
        return shares


class Camera(NamedTuple):
    turn: float = 0.55  # radians about the upright axis
    tilt: float = 0.7  # 0 looks from the side, and π/2 from above

    def moved(self, turn: float, tilt: float) -> "Camera":
        return Camera(self.turn + turn, min(max(self.tilt + tilt, 0.05), np.pi / 2))

    def turned(self, places: Array) -> Array:
        """(..., 3) places of the solid as: to the viewer's right, away from them, and up."""
        cos, sin = np.cos(self.turn), np.sin(self.turn)
        turned: Array = places @ np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]])
        return turned

    def seen(self, places: Array) -> Array:
        """(..., 2): to the right and upward in the picture."""
        picture = np.array([[1, 0], [0, np.sin(self.tilt)], [0, np.cos(self.tilt)]])
        seen: Array = self.turned(places) @ picture
        return seen


class Facets(NamedTuple):
    """The quadrilaterals of a surface, the furthest first, so that nearer ones cover them."""

    corners: Array  # (N, 4, 3)
    shares: Array  # (N,) of the height
    light: Array  # (N,) from 0 to 1


def places_of(points: Array, shares: Array, bounds: Bounds) -> Array:
    """(N, 2) points of the slice at some heights, as (N, 3) places about the solid's middle."""
    floor = (points - (bounds.left, bounds.bottom)) / (bounds.width, bounds.height)
    return np.column_stack([floor - 0.5, (shares - 0.5) * TALL])


def facets_of(shares: Array, camera: Camera) -> Facets:
    """For the (side, side) heights of a grid."""
    side = len(shares)
    kept = np.linspace(0, side - 1, min(side, MOST_FACETS_ACROSS + 1)).round().astype(int)
    steps = (kept + 0.5) / side - 0.5
    mesh = np.dstack([*np.meshgrid(steps, -steps), (shares[np.ix_(kept, kept)] - 0.5) * TALL])
    corners = np.stack([mesh[:-1, :-1], mesh[:-1, 1:], mesh[1:, 1:], mesh[1:, :-1]], axis=2)
    corners = corners.reshape(-1, 4, 3)
    turned = camera.turned(corners)
    normals = np.cross(turned[:, 3] - turned[:, 1], turned[:, 2] - turned[:, 0])
    light = (normals @ LIGHT / np.linalg.norm(normals, axis=1)).clip(0, 1)
    order = np.argsort(-turned[..., 1].mean(axis=1))
    return Facets(corners[order], corners[order, :, 2].mean(axis=1) / TALL + 0.5, light[order])


def value_at(values: Array, bounds: Bounds, point: Array) -> float:
    """A grid's value at any point, from the four cells around it."""
    side = len(values)
    column = (point[0] - bounds.left) / bounds.width * side - 0.5
    row = (bounds.top - point[1]) / bounds.height * side - 0.5
    across, down = (
        np.maximum(1 - np.abs(np.arange(side) - np.clip(place, 0, side - 1)), 0)
        for place in (column, row)
    )
    near = np.ix_(down > 0, across > 0)
    return float((np.outer(down, across)[near] * values[near]).sum())
