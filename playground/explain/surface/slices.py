"""Planes through weight space, over which a loss can be drawn."""

from math import prod
from typing import NamedTuple

import numpy as np

from playground.arrays import Array
from playground.document.document import Document
from playground.engine.plan import Plan
from playground.explain.surface.projection import Projection, facing, main_directions
from playground.graph.model import WeightRef, lies_within
from playground.graph.names import weight_name
from playground.randomness import stream

Pair = tuple[WeightRef, WeightRef]


class Slice(NamedTuple):
    projection: Projection
    titles: tuple[str, str]


def weight_slice(document: Document, pair: Pair) -> Slice:
    """Two weights vary, and all others stay as they are."""
    origin = document.weights.vector.copy()
    places = [document.plan.position(weight) for weight in pair]
    directions = np.zeros((2, len(origin)), origin.dtype)
    directions[[0, 1], places], origin[places] = 1, 0
    across, up = (weight_name(document.graph, weight) for weight in pair)
    return Slice(Projection(origin, directions), (across, up))


def path_slice(vectors: Array, before: Array | None = None) -> Slice:
    """Through the last of (K, size) states, along their two principal components."""
    directions = facing(main_directions(vectors - vectors[-1]), before)
    titles = ("Path direction 1", "Path direction 2")
    return Slice(Projection(vectors[-1], directions), titles)


def random_slice(document: Document, attempt: int = 0) -> Slice:
    """Li et al. 2018: each unit's part of a random direction is as long as that unit's weights.

    A step of 1 then disturbs every unit alike, whatever its scale. Biases stay as they are.
    """
    plan, origin = document.plan, document.weights.vector
    moving = plan.mask("weights") & plan.trainable
    if np.count_nonzero(moving) < 2:
        moving = plan.mask("weights", "bias")
    units = _unit_numbers(plan)
    noise = stream(document.seed, "directions", attempt).normal(size=(2, plan.size)) * moving

    def lengths(vector: Array) -> Array:
        found = np.sqrt(np.bincount(units, np.square(vector, dtype=float)))
        return np.where(found > 0, found, 1)[units]  # a unit at zero must be able to leave it

    directions = np.array([each / lengths(each) for each in noise]) * lengths(origin * moving)
    titles = ("Random direction 1", "Random direction 2")
    return Slice(Projection(origin, directions.astype(origin.dtype)), titles)


def single_weights(plan: Plan, most: int) -> list[WeightRef]:
    """The first so many weights that exist."""
    found: list[WeightRef] = []
    for key, slot in plan.slots.items():
        for cell in np.ndindex(slot.shape):
            if len(found) == most:
                return found
            if exists(plan, weight := WeightRef(key, cell)):
                found.append(weight)
    return found


def as_single(plan: Plan, weight: WeightRef) -> WeightRef | None:
    """A link between two units is picked as a whole block, but stands for its one weight."""
    slot = plan.slots.get(weight.key)
    if slot and not weight.cell and prod(slot.shape) == 1:
        weight = WeightRef(weight.key, (0,) * len(slot.shape))
    return weight if exists(plan, weight) else None


def exists(plan: Plan, weight: WeightRef) -> bool:
    slot = plan.slots.get(weight.key)
    if slot is None or slot.parameter.role == "statistic" or len(weight.cell) != len(slot.shape):
        return False
    inside = lies_within(weight.cell, slot.shape)
    return inside and (slot.exists is None or bool(slot.exists[weight.cell]))


def _unit_numbers(plan: Plan) -> Array:
    """For each cell of the flat vector, a number for the unit or filter that it belongs to."""
    numbers = np.zeros(plan.size, int)
    firsts = np.cumsum([0, *(shape[0] for shape in plan.shapes.values())])
    first_of = dict(zip(plan.shapes, firsts, strict=False))
    for key, slot in plan.slots.items():
        # A link's block has its units last, and a node's own block has them first.
        by_unit = slot.view(numbers) if "->" in key else slot.view(numbers).T
        by_unit[...] = first_of[slot.node] + np.arange(by_unit.shape[-1])
    return numbers
