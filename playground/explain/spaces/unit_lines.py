"""Where the sum of a first-layer unit is zero, and the weights that put that line elsewhere."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from playground.arrays import Array
from playground.document.document import Document
from playground.document.edits import with_weights
from playground.explain.spaces.plane import (
    Bounds,
    Flat,
    Plane,
    grid,
    level_lines,
    regions_above_zero,
)
from playground.graph.model import Graph, WeightRef
from playground.graph.names import unit_name
from playground.nn.layers import Input, Neurons
from playground.numerals import on_screen

MOST_LINES = 32


class UnitLine(NamedTuple):
    name: str
    lines: list[Array]  # straight, unless the unit takes extra features
    region: list[Array]  # the outlines of where its sum is positive


class Equation(NamedTuple):
    """A unit's sum on the plane: slopes · point + constant. Held inputs join the constant."""

    slopes: Array  # along each axis
    constant: float
    weights: tuple[WeightRef | None, ...]  # behind the slopes; None where there is no link
    bias: WeightRef | None
    held: float  # what the other inputs add

    def nearest_to(self, point: Array) -> Array:
        """The point of its line that is closest. The slopes must not all be zero."""
        away = (self.slopes @ point + self.constant) / (self.slopes @ self.slopes)
        return np.asarray(point - away * self.slopes)

    def written(self, names: list[str]) -> str:
        """`0.5·x1 + 0.5·x2 − 0.75`"""
        terms = [f"{on_screen(w, 3)}·{name}" for w, name in zip(self.slopes, names, strict=True)]
        text = " + ".join([*terms, on_screen(self.constant, 3)])
        return text.replace("+ −", "− ")


@lru_cache(maxsize=4)
def first_units(graph: Graph) -> list[tuple[str, int]]:
    """The node and number of the units that have no other units before them."""
    layers = {node.id: node.kind for node in graph.nodes if isinstance(node.kind, Neurons)}
    feeding = {each: {link.source for link in graph.links_into[each]} for each in layers}
    return [
        (node_id, number)
        for node_id, sources in feeding.items()
        if sources and sources.isdisjoint(layers) and graph.upstream(sources).isdisjoint(layers)
        for number in range(layers[node_id].units)
    ]


def unit_lines(
    document: Document, plane: Flat, bounds: Bounds, units: list[tuple[str, int]]
) -> list[UnitLine]:
    side = 2 if all(_takes_inputs_only(document.graph, node) for node, _ in units) else 48
    inputs = plane.inputs_at(grid(bounds, side))
    sums = document.model().read(inputs, {node for node, _ in units}, "sums")
    found = []
    for node, number in units:
        values = sums[node][:, number].reshape(side, side)
        name = unit_name(document.graph, node, (number,))
        found.append(
            UnitLine(name, level_lines(values, bounds), regions_above_zero(values, bounds))
        )
    return found


def equation_of(document: Document, plane: Plane, node_id: str, number: int) -> Equation | None:
    """None unless the unit's sum is linear in the inputs."""
    graph, values = document.graph, document.answering_weights
    if not _takes_inputs_only(graph, node_id):
        return None
    by_column = np.zeros(len(plane.held))
    weights: dict[int, WeightRef] = {}
    for link in graph.links_into[node_id]:
        source = graph[link.source].kind
        assert isinstance(source, Input)
        first = source.column - 1
        block = values[link.key][..., number].ravel()
        by_column[first : first + len(block)] += block
        for axis in plane.axes:
            cell = (axis - first, number)
            if (
                0 <= axis - first < len(block)
                and len(source.shape) == 1
                and cell not in link.absent
            ):
                weights[axis] = WeightRef(link.key, cell)
    slopes = by_column[list(plane.axes)]
    held = float(by_column @ plane.inputs_at(np.zeros((1, 2)))[0])
    key = graph[node_id].key("bias")
    bias = WeightRef(key, (number,)) if key in document.plan.slots else None
    constant = held + (float(values[key][number]) if bias else 0)
    return Equation(slopes, constant, tuple(map(weights.get, plane.axes)), bias, held)


def with_line(document: Document, equation: Equation, start: Array, end: Array) -> Document:
    """Make the sum zero from `start` to `end`, and positive to the left of that way.

    The slopes keep their length, so the unit stays as sure of itself as it was.
    """
    along = end - start
    slopes = np.array([-along[1], along[0]]) * np.hypot(*equation.slopes) / np.hypot(*along)
    return _with_equation(document, equation, slopes, -float(slopes @ start))


def with_fit(document: Document, equation: Equation, start: Array, end: Array) -> Document:
    """For a single input: make the sum pass through two points of (input, output)."""
    slope = (end[1] - start[1]) / (end[0] - start[0])
    return _with_equation(document, equation, np.array([slope]), start[1] - slope * start[0])


def _with_equation(
    document: Document, equation: Equation, slopes: Array, constant: float
) -> Document:
    weights, values = (*equation.weights, equation.bias), (*slopes, constant - equation.held)
    pairs = zip(weights, values, strict=True)
    return with_weights(document, {weight: value for weight, value in pairs if weight})


def _takes_inputs_only(graph: Graph, node_id: str) -> bool:
    return all(isinstance(graph[link.source].kind, Input) for link in graph.links_into[node_id])
