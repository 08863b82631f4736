"""The classic hand-made filters, as weights of an ordinary convolution."""

from collections.abc import Callable
from functools import partial
from math import comb
from typing import NamedTuple

import numpy as np

from playground.arrays import Array
from playground.document.document import Document
from playground.document.edits import with_weights
from playground.errors import PlaygroundError
from playground.graph.model import WeightRef

SOBEL = np.array([[1, 0, -1], [2, 0, -2], [1, 0, -1]])
SHARPEN = np.array([[0, -1, 0], [-1, 5, -1], [0, -1, 0]])


class Filter(NamedTuple):
    label: str
    weights: Callable[[int, int], Array]  # for a height and a width


def box(height: int, width: int) -> Array:
    return np.full((height, width), 1 / (height * width))


def gaussian(*sides: int) -> Array:
    """A row of Pascal's triangle, such as 1 2 1, down and across."""
    down, across = ([comb(n - 1, place) / 2 ** (n - 1) for place in range(n)] for n in sides)
    return np.outer(down, across)


def _in_the_middle(pattern: Array, *sides: int) -> Array:
    if min(spares := [side - len(pattern) for side in sides]) < 0:
        raise PlaygroundError(f"This filter needs a size of at least {len(pattern)}.")
    return np.pad(pattern, [(spare // 2, spare - spare // 2) for spare in spares])


FILTERS = {
    "sobel_vertical": Filter("Sobel, vertical edges", partial(_in_the_middle, SOBEL)),
    "sobel_horizontal": Filter("Sobel, horizontal edges", partial(_in_the_middle, SOBEL.T)),
    "box": Filter("Box blur", box),
    "gaussian": Filter("Gaussian blur", gaussian),
    "sharpen": Filter("Sharpen", partial(_in_the_middle, SHARPEN)),
    "identity": Filter("Identity", partial(_in_the_middle, np.ones((1, 1)))),
}


def with_filter(document: Document, node_id: str, number: int, name: str) -> Document:
    """Make one filter a classic one, without a bias. It acts on the mean of its channels."""
    node = document.graph[node_id]
    _, channels, *sides = document.plan.slots[node.key("filters")].shape
    values = {WeightRef(node.key("filters"), (number,)): FILTERS[name].weights(*sides) / channels}
    if node.key("bias") in document.plan.slots:
        values[WeightRef(node.key("bias"), (number,))] = np.zeros(())
    return with_weights(document, values)


def filter_name(weights: Array) -> str:
    """Which classic filter these (C, k, k) weights are; empty if none."""
    channels, *sides = weights.shape
    for name, classic in FILTERS.items() if min(sides) >= len(SOBEL) else ():
        if np.allclose(weights, classic.weights(*sides) / channels, atol=1e-6):
            return name
    return ""
