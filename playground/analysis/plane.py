"""What every unit answers across the plane of the first two inputs."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from playground.data.dataset import Dataset
from playground.document.checks import input_problems
from playground.document.document import Document
from playground.nn.arrays import Array

THUMBNAIL_SIDE = 24
MOST_THUMBNAIL_UNITS = 400


class Bounds(NamedTuple):
    left: float
    right: float
    bottom: float
    top: float


@lru_cache(maxsize=4)
def data_bounds(dataset: Dataset) -> Bounds:
    """A square around the points, with a margin."""
    points = dataset.inputs[:, :2] if len(dataset.inputs) else np.zeros((1, 1))
    low, high = points.min(axis=0), points.max(axis=0)
    half = 0.6 * float((high - low).max()) or 1.0
    across, up = (float(middle) for middle in ((low + high) / 2)[[0, -1]])
    return Bounds(across - half, across + half, up - half, up + half)


def grid(bounds: Bounds, side: int) -> Array:
    """The centres of side × side cells as (side², 2) points, in reading order: top row first."""
    steps = (np.arange(side) + 0.5) / side
    across = bounds.left + steps * (bounds.right - bounds.left)
    down = bounds.top - steps * (bounds.top - bounds.bottom)
    return np.stack(np.meshgrid(across, down), axis=-1).reshape(-1, 2)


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
