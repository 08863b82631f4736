"""A sliding window, one place at a time. The engine computes; this picks out the numbers."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from playground.arrays import Array
from playground.document.document import Document
from playground.engine.passes import Pass
from playground.engine.weights import Weights
from playground.explain.pictures.front import front_of
from playground.graph.model import Graph, Node
from playground.graph.shapes import flow_of
from playground.nn.activations import ACTIVATIONS
from playground.nn.layers import Convolution, Input, Pooling
from playground.numerals import on_screen
from playground.tensor.windows import Window, Windows

MOST_TERMS = 25  # that are written out
FEW_TERMS = 9
PLACES = 3  # after the decimal point; one less where there are more than a few terms


class Sweep(NamedTuple):
    """One thing that is done at every place of a map: a node's window, or its activation."""

    node: str
    activation: bool = False


def sweeps_of(graph: Graph) -> dict[Sweep, str]:
    """All that slides in a network, with its title."""
    sweeps = {}
    for node in graph.nodes:
        if isinstance(node.kind, Convolution):
            sweeps[Sweep(node.id)] = f"{node.name}: multiply and add"
        elif isinstance(node.kind, Pooling):
            sweeps[Sweep(node.id)] = f"{node.name}: pooling"
        if node.activation != "identity" and len(flow_of(graph).shapes.get(node.id, ())) == 3:
            sweeps[Sweep(node.id, True)] = f"{node.name}: {ACTIVATIONS[node.activation].label}"
    return sweeps


def size_formula(window: Window, side: int) -> str:
    more = f" {'+' if window.overhang > 0 else '−'} {abs(window.overhang)}" * bool(window.overhang)
    reach = f"({window.dilation}×{window.size - 1} + 1)" if window.dilation > 1 else window.size
    room = f"{side} + 2×{window.padding}{more} − {reach}"
    return f"floor(({room}) / {window.stride}) + 1 = {window.places(side)}"


@dataclass(frozen=True, eq=False)
class Slide:
    """The making of one map. Arrays have a first axis of colours: three, or just one."""

    node: Node
    activation: bool
    windows: Windows
    inputs: Array  # (colours, channels, H, W): those that this map is made from
    output: Array  # (colours, H', W')
    on_picture: bool = False  # the inputs are the picture itself
    weights: Array | None = None  # (channels, k, k), of a convolution
    bias: float | None = None

    @property
    def border(self) -> float:
        """What the padding holds. NaN where it is left out, as it is of any largest value."""
        kind = self.node.kind
        left_out = isinstance(kind, Pooling) and kind.method != "average"
        return np.nan if left_out else 0.0

    def padded(self, fill: float) -> Array:
        """The inputs inside their padding."""
        borders = ((0, 0), (0, 0), *(window.border for window in self.windows))
        return np.pad(self.inputs, borders, constant_values=fill)

    def under(self, *place: int) -> list[range]:
        """The rows and columns of the padded input that the window sees at a place."""
        return [
            range(at * window.stride, at * window.stride + window.reach, window.dilation)
            for at, window in zip(place, self.windows, strict=True)
        ]

    def patch(self, colour: int, row: int, column: int) -> Array:
        """What lies under the window, (channels, k, k)."""
        down, across = self.windows
        rows, columns = map(np.array, self.under(row, column))
        rows, columns = rows - down.padding, columns - across.padding
        _, _, height, width = self.inputs.shape
        cells = self.inputs[colour][
            :, rows.clip(0, height - 1)[:, None], columns.clip(0, width - 1)
        ]
        inside = ((rows >= 0) & (rows < height))[:, None] & (columns >= 0) & (columns < width)
        return np.where(inside, cells, self.border)

    def working(self, colour: int, channel: int, row: int, column: int) -> tuple[str, str]:
        """The arithmetic at one place, and what it comes to. One channel is written out."""
        patch, result = self.patch(colour, row, column), _text(self.output[colour, row, column])
        places = PLACES if patch[0].size <= FEW_TERMS else PLACES - 1
        values = [_factor(value, places) for value in patch[channel].flat if not np.isnan(value)]
        if self.activation:
            name = self.node.activation
            function = "max(0, " if name == "relu" else f"{ACTIVATIONS[name].label.lower()}("
            return f"{function}{_text(patch.item())})", f"= {result}"
        if self.weights is None:
            if getattr(self.node.kind, "method", "") == "max":
                return f"max({_listed(values, ', ')})", f"= {result}"
            return f"({_listed(values, ' + ')}) / {len(values)}", f"= {result}"
        weights = (_factor(weight, places) for weight in self.weights[channel].flat)
        terms = _listed([f"{a}×{b}" for a, b in zip(values, weights, strict=True)], " + ")
        sums = (patch * self.weights).sum(axis=(1, 2))
        more = [f"other channels {_text(sums.sum() - sums[channel])}"] * (len(sums) > 1)
        if self.bias is not None:
            more.append(f"bias {_text(self.bias)}")
        parts = f"{_text(sums[channel])}; with {' and '.join(more)}: " * bool(more)
        return terms, f"= {parts}{result}"


def slide_of(document: Document, sweep: Sweep, number: int, picture: Array) -> Slide:
    """Run a (C, H, W) picture of any size through the network, as far as one of a node's maps.

    A network made for grey takes a colour picture as three grey ones: red, green and blue.
    """
    node = document.graph[sweep.node]
    channels = document.data.schema.shape[0]
    pictures = picture[None] if len(picture) == channels else picture[:, None].repeat(channels, 1)
    model = front_of(document, [node.id], pictures.shape[1:])
    plan, weights = model.plan, Weights(model.plan, model.weights)
    forward = Pass(plan, model.weights, len(pictures))
    forward.run(pictures)
    number = min(number, plan.shapes[node.id][0] - 1)
    sums = forward.read(node.id, "sums")[:, number]
    if sweep.activation:
        activations = forward.read(node.id, "activations")[:, number]
        return Slide(node, True, (Window(1, 1, 0),) * 2, sums[:, None], activations)
    kind, source = node.kind, plan.graph[plan.graph.links_into[node.id][0].source]
    heard, on_picture = forward.read(source.id), isinstance(source.kind, Input)
    if isinstance(kind, Pooling):
        return Slide(node, False, kind.windows, heard[:, [number]], sums, on_picture)
    assert isinstance(kind, Convolution)
    seen = np.split(np.arange(heard.shape[1]), kind.groups)[number * kind.groups // kind.filters]
    bias = float(weights[node.key("bias")][number]) if kind.bias else None
    filters = weights[node.key("filters")]
    return Slide(node, False, kind.windows, heard[:, seen], sums, on_picture, filters[number], bias)


def _text(value: float, places: int = PLACES) -> str:
    exact = abs(value - round(float(value), 4)) < 1e-7  # as 1/16 is
    return on_screen(round(float(value), 4 if exact else places))


def _factor(value: float, places: int) -> str:
    return f"({text})" if (text := _text(value, places)).startswith("−") else text


def _listed(terms: list[str], separator: str) -> str:
    return separator.join(terms if len(terms) <= MOST_TERMS else [*terms[:6], "…", terms[-1]])
