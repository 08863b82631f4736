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
    weights: Callable[[int], Array]  # for a side


def box(side: int) -> Array:
    return np.full((side, side), 1 / side**2)


def gaussian(side: int) -> Array:
    """A row of Pascal's triangle, such as 1 2 1, down and across."""
    bell = np.array([comb(side - 1, place) / 2 ** (side - 1) for place in range(side)])
    return np.outer(bell, bell)


def _in_the_middle(pattern: Array, side: int) -> Array:
    if (spare := side - len(pattern)) < 0:
        raise PlaygroundError(f"This filter needs a size of at least {len(pattern)}.")
    return np.pad(pattern, (spare // 2, spare - spare // 2))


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
    _, channels, side, _ = document.plan.slots[node.key("filters")].shape
    values = {WeightRef(node.key("filters"), (number,)): FILTERS[name].weights(side) / channels}
    if node.key("bias") in document.plan.slots:
        values[WeightRef(node.key("bias"), (number,))] = np.zeros(())
    return with_weights(document, values)


def filter_name(weights: Array) -> str:
    """Which classic filter these (C, k, k) weights are; empty if none."""
    channels, side, _ = weights.shape
    for name, classic in FILTERS.items() if side >= len(SOBEL) else ():
        if np.allclose(weights, classic.weights(side) / channels, atol=1e-6):
            return name
    return ""
