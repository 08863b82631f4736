"""A sliding window, one place at a time. The engine computes; this picks out the numbers."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from playground.arrays import Array
from playground.document.document import Document
from playground.engine.passes import Pass
from playground.engine.weights import Weights
from playground.explain.pictures.front import front_of
from playground.explain.pictures.overview import finishers
from playground.graph.model import Node
from playground.nn.activations import ACTIVATIONS
from playground.nn.layers import Add, BatchNorm, Convolution, Input, Pooling
from playground.numerals import on_screen
from playground.tensor.windows import Window, Windows

MOST_TERMS, MOST_PRODUCTS = 16, 9  # that are written out
PLACES = 3  # after the decimal point


class Step(NamedTuple):
    """Something that is then done to each cell of the map."""

    title: str
    formula: str  # with {} for the cell so far, and then for each of the others
    result: Array  # (colours, H', W')
    others: tuple[Array, ...] = ()  # maps of that shape


def sliding_nodes(document: Document) -> list[Node]:
    return [node for node in document.graph.nodes if isinstance(node.kind, Convolution | Pooling)]


def maker_of(document: Document, node_id: str) -> str | None:
    """The convolution or pooling whose slide ends in, or passes through, a node's maps."""
    for node in sliding_nodes(document):
        if node_id in (each.id for each in (node, *finishers(document.plan, node.id))):
            return node.id
    return None


def size_formula(window: Window, side: int) -> str:
    more = f" {'+' if window.overhang > 0 else '−'} {abs(window.overhang)}" * bool(window.overhang)
    reach = f"({window.dilation}×{window.size - 1} + 1)" if window.dilation > 1 else window.size
    room = f"{side} + 2×{window.padding}{more} − {reach}"
    return f"floor(({room}) / {window.stride}) + 1 = {window.places(side)}"


@dataclass(frozen=True, eq=False)
class Slide:
    """The making of one map. Arrays have a first axis of colours: three, or just one."""

    node: Node
    windows: Windows
    source: Node
    channels: range  # of the source: those that this map is made from
    inputs: Array  # (colours, channels, H, W)
    output: Array  # (colours, H', W'), with the bias
    steps: tuple[Step, ...]
    weights: Array | None = None  # (channels, k, k), of a convolution
    bias: float | None = None

    @property
    def on_picture(self) -> bool:
        return isinstance(self.source.kind, Input)

    @property
    def method(self) -> str:
        return getattr(self.node.kind, "method", "")

    @cached_property
    def padded(self) -> Array:
        """The inputs inside their padding: NaN where that is left out, as of a largest value."""
        borders = ((0, 0), (0, 0), *(window.border for window in self.windows))
        fill = 0 if self.method in ("", "average") else np.nan
        return np.pad(self.inputs, borders, constant_values=fill)

    @cached_property
    def shares(self) -> Array:
        """What each channel adds to a convolution's map, (colours, channels, H', W')."""
        assert self.weights is not None
        (down, across), (_, height, width) = self.windows, self.output.shape
        shares = np.zeros((*self.inputs.shape[:2], height, width))
        for row, column in np.ndindex(self.weights.shape[1:]):
            top, left = row * down.dilation, column * across.dilation
            met = self.padded[..., top :: down.stride, left :: across.stride][..., :height, :width]
            shares += met * self.weights[:, row, column, None, None]
        return shares

    def under(self, *place: int) -> list[range]:
        """The rows and columns of the padded input that the window sees at a place."""
        return [
            range(at * window.stride, at * window.stride + window.reach, window.dilation)
            for at, window in zip(place, self.windows, strict=True)
        ]

    def patch(self, colour: int, row: int, column: int) -> Array:
        """What lies under the window, (channels, k, k)."""
        rows, columns = self.under(row, column)
        return self.padded.take(rows, 2).take(columns, 3)[colour, ...]

    def kept(self, colour: int, row: int, column: int) -> Array:
        """What pooling takes of each cell under the window, (k, k). It adds up to the result."""
        patch = self.patch(colour, row, column)[0]
        if self.method != "max":
            return np.asarray(patch / max(np.count_nonzero(~np.isnan(patch)), 1))
        largest = np.nan_to_num(patch, nan=-np.inf).argmax()
        return np.where(np.arange(patch.size).reshape(patch.shape) == largest, patch, np.nan)

    def working(self, colour: int, channel: int, row: int, column: int) -> list[tuple[str, str]]:
        """The arithmetic at one place, as lines with their titles."""
        cell, patch = (colour, row, column), self.patch(colour, row, column)[channel]
        values, total = [_factor(each) for each in patch[~np.isnan(patch)]], self.output[cell]
        if self.method == "max":
            lines = [("Largest", f"max({_listed(values, ', ')})", total)]
        elif self.weights is None:
            lines = [("Mean", f"({_listed(values, ' + ')}) / {len(values)}", total)]
        else:
            pairs = zip(patch.flat, self.weights[channel].flat, strict=True)
            terms = [
                f"{_factor(a)}×{_factor(b)}" for a, b in pairs if a or patch.size <= MOST_PRODUCTS
            ]
            shares = self.shares[colour, :, row, column]
            title = f"Channel {self.channels[channel] + 1}" if len(shares) > 1 else "Sum"
            products = _listed(terms, " + ", MOST_PRODUCTS) or "all under the window is 0"
            lines = [(title, products, shares[channel])]
            if len(shares) > 1:
                terms = list(map(_factor, shares))
                lines.append((f"Sum of {len(shares)}", _listed(terms, " + "), shares.sum()))
            if self.bias is not None:
                lines.append(("Bias", f"{rounded(shares.sum())} + {_factor(self.bias)}", total))
        for title, formula, result, others in self.steps:
            operands = (rounded(total), *(_factor(each[cell]) for each in others))
            lines.append((title, formula.format(*operands), total := result[cell]))
        return [
            (title, f"{text} {'=' if _is_exact(value) else '≈'}\xa0{rounded(value)}")
            for title, text, value in lines
        ]


def slide_of(document: Document, node_id: str, number: int, picture: Array) -> Slide:
    """Run a (C, H, W) picture of any size through the network, as far as one of a node's maps.

    A network made for grey takes a colour picture as three grey ones: red, green and blue.
    """
    node = document.graph[node_id]
    chain, depth = [node, *finishers(document.plan, node_id)], document.data.schema.shape[0]
    pictures = picture[None] if len(picture) == depth else picture[:, None].repeat(depth, 1)
    model = front_of(document, [chain[-1].id], pictures.shape[1:])
    plan, weights = model.plan, Weights(model.plan, model.weights)
    forward = Pass(plan, model.weights, len(pictures))
    forward.run(pictures)
    number = min(number, plan.shapes[node_id][0] - 1)
    kind, source = node.kind, plan.graph[plan.graph.links_into[node_id][0].source]
    assert isinstance(kind, Convolution | Pooling)
    channels, kernels, bias = range(number, number + 1), None, None
    if isinstance(kind, Convolution):
        kernels = weights[node.key("filters")][number]
        first = number * kind.groups // kind.filters * len(kernels)
        channels = range(first, first + len(kernels))
        bias = float(weights[node.key("bias")][number]) if kind.bias else None
    inputs, sums = forward.read(source.id)[:, channels], forward.read(node_id, "sums")[:, number]
    steps = tuple(_steps(forward, weights, chain, number))
    return Slide(node, kind.windows, source, channels, inputs, sums, steps, kernels, bias)


def _steps(forward: Pass, weights: Weights, chain: list[Node], number: int) -> Iterator[Step]:
    for before, node in zip([None, *chain], chain, strict=False):
        sums, kind = forward.read(node.id, "sums")[:, number], node.kind
        if isinstance(kind, BatchNorm):
            scale, shift, mean, variance = (
                weights[node.key(name)][number] for name in ("scale", "shift", "mean", "variance")
            )
            spread = on_screen(np.sqrt(variance + kind.epsilon), 4)
            formula = f"({{}} − {_factor(mean)}) / {spread} × {_factor(scale)} + {_factor(shift)}"
            yield Step(node.name, formula, sums)
        elif before and isinstance(kind, Add):
            graph = forward.plan.graph
            others = [each.source for each in graph.links_into[node.id] if each.source != before.id]
            title = "".join(f"+ {graph[each].name} " for each in others).strip() or node.name
            maps = tuple(forward.read(each)[:, number] for each in others)
            yield Step(title, "{}" + " + {}" * len(maps), sums, maps)
        elif before and not np.array_equal(sums, forward.read(before.id)[:, number]):
            yield Step(node.name, "{}, damped by its neighbours,", sums)
        if node.activation != "identity":
            label = ACTIVATIONS[node.activation].label
            formula = "max(0, {})" if node.activation == "relu" else f"{label.lower()}({{}})"
            yield Step(label, formula, forward.read(node.id, "activations")[:, number])
        if (gates := forward.gates(node.id)) is not None and (gates[:, number] != 1).any():
            title = "Off" if number in node.off else "Dropout"
            yield Step(title, "{} × {}", forward.read(node.id)[:, number], (gates[:, number],))


def rounded(value: float) -> str:
    return on_screen(round(float(value), 4 if _is_exact(value) else PLACES))


def _is_exact(value: float) -> bool:
    return bool(abs(value - round(float(value), 4)) < 1e-7)  # as 1/16 is


def _factor(value: float) -> str:
    return f"({text})" if (text := rounded(value)).startswith("−") else text


def _listed(terms: list[str], separator: str, most: int = MOST_TERMS) -> str:
    return separator.join(terms if len(terms) <= most else [*terms[:4], "…", terms[-1]])
