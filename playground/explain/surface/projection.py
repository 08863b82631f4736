"""Flattening many dimensions onto the two that show the most."""

from typing import NamedTuple

import numpy as np

from playground.arrays import Array

SPARE = 6  # directions followed beyond those wanted, which makes the search settle quickly
ROUNDS = 6


class Projection(NamedTuple):
    """A plane in a larger space: a point (a, b) of it is origin + a × first + b × second."""

    origin: Array  # (D,)
    directions: Array  # (2, D)

    def inputs_at(self, points: Array) -> Array:
        """(N, 2) points of the plane as (N, D) vectors."""
        vectors: Array = self.origin + points.astype(self.origin.dtype) @ self.directions
        return vectors

    def points_of(self, vectors: Array) -> Array:
        """The nearest point of the plane to each of (..., D) vectors."""
        overlaps = (self.directions @ self.directions.T).astype(float)
        with np.errstate(all="ignore"):
            points: Array = (vectors - self.origin) @ self.directions.T @ np.linalg.pinv(overlaps)
        return points

    def share_kept(self, vectors: Array) -> float:
        """How much of the vectors' squared distance from the origin lies within the plane."""
        whole = np.square(vectors - self.origin, dtype=float).sum()
        kept = np.square(self.inputs_at(self.points_of(vectors)) - self.origin, dtype=float).sum()
        return float(kept / whole) if whole else 1.0


def main_directions(offsets: Array, given: Array | None = None) -> Array:
    """Two perpendicular unit directions: any `given`, then those along which rows reach furthest.

    These are principal components. They are found by multiplying a few random directions by the
    (N, D) offsets again and again, which is far quicker than a whole decomposition.
    """
    size = offsets.shape[1]
    scale = float(np.abs(offsets).max(initial=0)) or 1.0
    offsets = offsets / scale
    found = np.random.default_rng(0).normal(size=(size, min(2 + SPARE, size))).astype(offsets.dtype)
    fixed = found[:, :0] if given is None else np.linalg.qr(given.T)[0].astype(offsets.dtype)
    offsets = offsets - offsets @ fixed @ fixed.T
    spare = found  # for rows that span fewer than two directions
    for _ in range(ROUNDS):
        # The short side is made perpendicular: `qr` holds the interpreter, and D may be a million.
        found = offsets.T @ np.linalg.qr(offsets @ found)[0]
    ranked = found @ np.linalg.eigh(found.T @ found)[1][:, ::-1]
    directions: Array = np.linalg.qr(np.hstack([fixed, ranked[:, :2], spare[:, :2]])[:, :2])[0].T
    return directions


def facing(directions: Array, before: Array | None) -> Array:
    """Flipped to point as the directions before them did, so that a picture does not jump."""
    if before is None or before.shape != directions.shape:
        return directions
    return np.where((directions * before).sum(axis=1, keepdims=True) < 0, -directions, directions)
