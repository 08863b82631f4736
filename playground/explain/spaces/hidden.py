"""The data, and a grid on the input plane, as a hidden layer sees them."""

from collections.abc import Callable
from functools import lru_cache
from math import prod
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from playground.arrays import Array
from playground.document.document import Document
from playground.explain.spaces.boundary import (
    Decisions,
    affordable_side,
    decisions,
    mistakes,
    shown_rows,
)
from playground.explain.spaces.plane import Bounds, data_bounds
from playground.explain.spaces.unit_lines import UnitLine, first_units, unit_lines
from playground.explain.surface.projection import Projection, facing, main_directions
from playground.explain.wording import unit_names
from playground.graph.model import Graph, Node
from playground.graph.shapes import flow_of
from playground.nn.layers import Feature, Input, Neurons

Layer = tuple[str, ...]  # node ids; units drawn one by one count as a layer too

MOST_EXAMPLES, MOST_VALUES = 1_000, 20_000_000
GRID_LINES, GRID_STEPS = 13, 49
MOST_NEXT_LINES = 8
_PROJECTED_TITLES = (
    ("Widest direction", "Second widest direction"),
    ("What the next layer weighs", "Widest other direction"),
    ("First direction that the next layer weighs", "Second direction that it weighs"),
)


class HiddenSpace(NamedTuple):
    document: Document
    layer: Layer
    rows: Array  # of the data
    projection: Projection
    share_kept: float  # of the variance of what the layer sends on
    points: Array  # (rows, 2)
    wrong: Array  # (rows,): whether the network gets the example wrong
    grid: Array  # (lines, steps, 2); no lines unless there are one or two inputs
    rest: Document | None  # what follows the layer, as a network whose inputs are its outputs
    decisive: int  # how many axes were chosen to hold all that the next layer weighs

    @property
    def width(self) -> int:
        return len(self.projection.origin)

    @property
    def exact(self) -> bool:
        """Whether a point's place in the picture is enough to tell its class."""
        return self.width <= 2 or self.decisive > 0

    @property
    def titles(self) -> tuple[str, str]:
        if self.width > 2:
            return _PROJECTED_TITLES[self.decisive]
        names = [name for node in self.layer for name in unit_names(self.document, node)]
        return names[0], names[1] if self.width == 2 else "Examples, spread out"


@lru_cache(maxsize=4)
def hidden_layers(graph: Graph) -> list[Layer]:
    """The working nodes between inputs and outputs, grouped by depth."""
    flow, outputs = flow_of(graph), [node.id for node in graph.outputs]
    in_use = (graph.upstream(outputs) - set(outputs)) & flow.shapes.keys()
    by_depth: dict[int, list[str]] = {}
    for node in graph.nodes:
        if node.id in in_use and not isinstance(node.kind, Input | Feature):
            by_depth.setdefault(flow.depths[node.id], []).append(node.id)
    return [tuple(by_depth[depth]) for depth in sorted(by_depth)]


def layer_name(graph: Graph, layer: Layer) -> str:
    names = [graph[node].name for node in layer]
    return ", ".join(names) if len(names) <= 3 else f"{names[0]} … {names[-1]}"


def hidden_space(
    document: Document,
    layer: Layer,
    before: Projection | None = None,
    watch: Callable[[], object] = lambda: None,
) -> HiddenSpace:
    dataset = document.dataset
    rows = shown_rows(
        dataset, min(MOST_EXAMPLES, max(MOST_VALUES // document.plan.activations, 20))
    )
    values = layer_values(document, layer, dataset.inputs[rows], watch)
    rest = _rest_after(document, layer)
    width, weighed = values.shape[1], None
    if width <= 2:
        projection = Projection(np.zeros(width, values.dtype), np.eye(2, width, dtype=values.dtype))
    else:
        middle = values.sum(axis=0) / max(len(rows), 1)
        weighed = _decisive_directions(rest) if rest else None
        directions = main_directions(values - middle, weighed)
        projection = Projection(middle, facing(directions, before.directions if before else None))
    points, lines = projection.points_of(values), _input_grid(document)
    bent = projection.points_of(layer_values(document, layer, lines.reshape(-1, lines.shape[-1])))
    if width == 1:
        points[:, 1], bent = np.linspace(0, 1, len(rows)), bent[:0]
    return HiddenSpace(
        document, layer, rows, projection, projection.share_kept(values), points,
        np.isin(rows, mistakes(document, rows)),
        bent.reshape(-1, GRID_STEPS, 2), rest, 0 if weighed is None else len(weighed),
    )  # fmt: skip


def layer_values(
    document: Document, layer: Layer, inputs: Array, watch: Callable[[], object] = lambda: None
) -> Array:
    model = document.model()
    width = sum(prod(document.plan.shapes[node]) for node in layer)
    values = np.empty((len(inputs), width), model.weights.dtype)
    for rows, forward in model.passes(inputs):
        watch()
        values[rows] = np.hstack([forward.read(node).reshape(forward.batch, -1) for node in layer])
    return np.nan_to_num(values, copy=False, posinf=0, neginf=0)


def next_layer(
    space: HiddenSpace, bounds: Bounds, side: int
) -> tuple[Decisions | None, list[UnitLine]]:
    """What the rest of the network decides across the picture, and the next hidden units' lines."""
    if (rest := space.rest) is None:
        return None, []
    units = first_units(rest.graph)
    found, lines = None, []
    if space.exact or not rest.graph.hidden:
        found = decisions(rest, space.projection, bounds, affordable_side(rest, side))
    if rest.graph.hidden and len(units) <= MOST_NEXT_LINES:
        lines = unit_lines(rest, space.projection, bounds, units)
    return found, lines


def _input_grid(document: Document) -> Array:
    """(lines, steps, inputs): upright and level lines or, for one input, its number line."""
    schema = document.data.schema
    if schema.shape not in ((1,), (2,)):
        return np.empty((0, GRID_STEPS, 1))
    left, right, bottom, top = data_bounds(document.dataset)
    if schema.size == 1:
        return np.linspace(left, right, GRID_STEPS)[None, :, None]
    shares = np.stack(np.meshgrid(np.linspace(0, 1, GRID_STEPS), np.linspace(0, 1, GRID_LINES)), -1)
    lines: Array = np.concatenate([shares, shares[..., ::-1]]) * (right - left, top - bottom)
    lines += (left, bottom)
    return lines


def _rest_after(document: Document, layer: Layer) -> Document | None:
    graph = _graph_after(document.graph, layer)
    if graph is None:
        return None
    return replace(document, graph=graph, start=document.answering_weights, run=None)


@lru_cache(maxsize=4)
def _graph_after(graph: Graph, layer: Layer) -> Graph | None:
    """None if a link bypasses the layer, or if more than plain units follow it."""
    flow, in_use = flow_of(graph), graph.upstream(node.id for node in graph.outputs)
    later = [n for n in graph.nodes if n.id in in_use and flow.depths[n.id] > flow.depths[layer[0]]]
    known = {*layer, *(node.id for node in later)}
    links = tuple(link for node in later for link in graph.links_into[node.id])
    needed = {node.id for node in graph.outputs} | {link.source for link in links}
    if not needed <= known or not all(isinstance(node.kind, Neurons) for node in later):
        return None
    columns = np.cumsum([1, *(prod(flow.shapes[node]) for node in layer)]).tolist()
    inputs = [
        Node(node, graph[node].name, Input(flow.shapes[node], column))
        for node, column in zip(layer, columns, strict=False)
    ]
    return Graph((*inputs, *(replace(node, shares="") for node in later)), links)


def _decisive_directions(rest: Document) -> Array | None:
    """If all that follows depends on two directions at most, those directions."""
    plan, graph = rest.plan, rest.graph
    sources = [node.id for node in graph.inputs]
    targets = dict.fromkeys(link.target for each in sources for link in graph.links_from[each])
    # Among several classes, only the differences between the outputs' sums decide.
    compared = bool(rest.data.schema.classes) and not graph.hidden and plan.output_size > 1
    if not 0 < sum(plan.shapes[target][0] for target in targets) - compared <= 2:
        return None

    def block(source: str, target: str) -> Array:
        weights = rest.weights.get(f"{source}->{target}")
        shape = (prod(plan.shapes[source]), *plan.shapes[target])
        return np.zeros(shape) if weights is None else weights.reshape(shape)

    by_unit = np.block([[block(source, target) for target in targets] for source in sources]).T
    return by_unit[1:] - by_unit[0] if compared else by_unit
