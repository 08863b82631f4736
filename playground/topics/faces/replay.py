"""A finished scan, gone through again slowly enough to watch."""

from typing import NamedTuple

import numpy as np

from playground.arrays import Array
from playground.engine.model import Model
from playground.topics.faces.scan import Level, outputs_at
from playground.topics.faces.windows import SIDE, standardised, windows_of

SWEEPS = 4  # across each level, in the replay


class Sight(NamedTuple):
    """One window, and what the network makes of it."""

    level: int
    square: Array  # left, top and side, in the photo's pixels
    raw: Array
    prepared: Array
    output: float


def sight_at(model: Model, levels: list[Level], number: int, x: float, y: float) -> Sight:
    """The window of one level whose middle is nearest to a place in the photo."""
    picture, scale = levels[number].picture, levels[number].scale
    last = np.subtract(picture.shape, SIDE)
    top, left = place = (np.array([y, x]) / scale - SIDE / 2).round().clip(0, last).astype(int)
    raw, output = windows_of(picture)[top, left], outputs_at(model, picture, place[None])[0]
    square = np.array([left, top, SIDE]) * scale
    return Sight(number, square, raw, standardised(raw[None])[0], float(output))


def sight_of_hit(model: Model, levels: list[Level], hit: Array) -> Sight:
    left, top, side, _ = hit
    number = int(np.argmin([abs(SIDE * level.scale - side) for level in levels]))
    return sight_at(model, levels, number, left + side / 2, top + side / 2)


def hit_under(hits: Array, x: float, y: float) -> Array | None:
    """The hit whose middle is nearest, if the place lies well inside it."""
    apart = np.abs(hits[:, :2] + hits[:, 2:3] / 2 - (x, y)).max(axis=1) / hits[:, 2]
    return hits[apart.argmin()] if (apart < 0.25).any() else None


def replayed(model: Model, levels: list[Level], hits: Array, done: float) -> tuple[Sight, Array]:
    """Where the window is when a share of the scan is done, and the hits that it has passed."""
    number, share = divmod(min(done, 0.9999) * len(levels), 1)
    level = levels[int(number)]
    height, width = np.multiply(level.picture.shape, level.scale)
    sight = sight_at(model, levels, int(number), share * SWEEPS % 1 * width, share * height)
    _, top, side = sight.square
    earlier, same = hits[:, 2] < side / 1.05, hits[:, 2] < side * 1.05
    return sight, hits[earlier | (same & (hits[:, 1] <= top))]
