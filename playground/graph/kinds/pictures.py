"""The nodes that work on pictures and their maps."""

from collections.abc import Sequence
from math import prod
from typing import Annotated

from playground.fields import setting
from playground.graph.kinds.base import (
    BaseKind,
    HasBias,
    ShapeError,
    UnitActivation,
    shape_text,
)
from playground.nn.arrays import Shape
from playground.nn.convolution import Convolve
from playground.nn.initialisers import Block
from playground.nn.local import ConnectLocally
from playground.nn.normalisation import Inhibit
from playground.nn.operation import Operation, Ports
from playground.nn.pooling import AverageMaps, AveragePool, MaxPool
from playground.nn.windows import Window

FilterSize = Annotated[int, setting("Filter size", "The side of each square filter.", 1, 64)]
Stride = Annotated[int, setting("Stride", "How many cells the window moves at a time.", 1, 64)]
Padding = Annotated[int, setting("Padding", "Cells of border added on every side.", 0, 64)]


class Filtering(BaseKind, frozen=True):
    """What the layers that weigh a window at every place have in common."""

    filters: Annotated[int, setting("Filters", "How many maps it makes.", 1, 65_536)] = 6
    size: FilterSize = 5
    stride: Stride = 1
    padding: Padding = 0
    activation: UnitActivation = "relu"

    @property
    def window(self) -> Window:
        return Window(self.size, self.stride, self.padding)

    def output_shape(self, sources: Sequence[Shape]) -> Shape:
        return (self.filters, *_slide(self.window, sources[0], "filter"))


class Convolution(Filtering, frozen=True, tag="convolution"):
    """Slides small filters over a picture; each makes a map of where its pattern occurs."""

    label, prefix = "Convolution", "conv"

    bias: HasBias = True
    groups: Annotated[
        int, setting("Groups", "Each filter sees one of this many equal shares of the channels.",
                     1, advanced=True)
    ] = 1  # fmt: skip

    def output_shape(self, sources: Sequence[Shape]) -> Shape:
        shape = super().output_shape(sources)
        if sources[0][0] % self.groups or self.filters % self.groups:
            raise ShapeError(
                f"cannot share {sources[0][0]} channels and {self.filters} filters "
                f"equally among {self.groups} groups."
            )
        return shape

    def blocks(self, sources: Sequence[Shape]) -> list[Block]:
        channels, area = sources[0][0] // self.groups, self.size**2
        filters = Block(
            "filters",
            (self.filters, channels, self.size, self.size),
            fan_in=channels * area,
            fan_out=self.filters * area,
            stored_as=(0, 2, 1, 3),
        )
        return [filters, Block("bias", (self.filters,), "bias")] if self.bias else [filters]

    def operation(self, ports: Ports) -> Operation:
        return Convolve(ports, self.window, self.groups)


class LocallyConnected(Filtering, frozen=True, tag="locally_connected"):
    """Like a convolution, but without shared weights: every place learns filters of its own."""

    label, prefix = "Local layer", "local"

    filters: Annotated[int, setting("Filters", "How many units each place has.", 1, 65_536)] = 4
    size: FilterSize = 3

    def blocks(self, sources: Sequence[Shape]) -> list[Block]:
        units, patch = self.output_shape(sources), (sources[0][0], self.size, self.size)
        weights = Block(
            "weights",
            units + patch,
            fan_in=prod(patch),
            fan_out=self.filters * self.size**2,
            stored_as=(1, 2, 0, 4, 5, 3),
        )
        return [weights, Block("bias", units, "bias")]

    def operation(self, ports: Ports) -> Operation:
        return ConnectLocally(ports, self.window)


class Pooling(BaseKind, frozen=True, tag="pooling"):
    """Shrinks each map by keeping the largest value, or the mean, of every window."""

    label, prefix = "Pooling", "pool"

    method: Annotated[
        str, setting("Method", "What is kept of each window.",
                     choices={"max": "Largest", "average": "Average"})
    ] = "max"  # fmt: skip
    size: Annotated[int, setting("Window size", "The side of the square window.", 1, 64)] = 2
    stride: Stride = 2
    padding: Padding = 0
    overhang: Annotated[
        int, setting("Overhang", "More border, at the bottom and the right only.", 0, 64,
                     advanced=True)
    ] = 0  # fmt: skip

    @property
    def window(self) -> Window:
        return Window(self.size, self.stride, self.padding, self.overhang)

    def output_shape(self, sources: Sequence[Shape]) -> Shape:
        if self.padding + self.overhang >= self.size:
            raise ShapeError("has so much padding that some windows would hold nothing else.")
        return (sources[0][0], *_slide(self.window, sources[0], "window"))

    def operation(self, ports: Ports) -> Operation:
        return (MaxPool if self.method == "max" else AveragePool)(ports, self.window)


class GlobalPooling(BaseKind, frozen=True, tag="global_pooling"):
    """Shrinks each whole map to one number, its mean."""

    label, prefix = "Global pooling", "mean"

    def output_shape(self, sources: Sequence[Shape]) -> Shape:
        return sources[0][:1]

    def operation(self, ports: Ports) -> Operation:
        return AverageMaps(ports)


class ResponseNorm(BaseKind, frozen=True, tag="response_norm"):
    """Damps each map wherever its neighbours in the stack respond strongly, as in AlexNet."""

    label, prefix = "Response norm", "lrn"

    size: Annotated[int, setting("Neighbours", "How many maps compete.", 1, 64)] = 5
    alpha: Annotated[float, setting("α", "The weight of their mean square.", 0, 1e3)] = 1e-4
    beta: Annotated[float, setting("β", "The power of the divisor.", 0, 10)] = 0.75
    offset: Annotated[
        float, setting("Offset", "The divisor where all is quiet.", 1e-6, 1e3, advanced=True)
    ] = 1.0

    def output_shape(self, sources: Sequence[Shape]) -> Shape:
        if len(sources[0]) != 3 or sources[0][0] > 4096:
            raise ShapeError("needs a picture, with at most 4,096 maps.")
        if self.size % 2 == 0:
            raise ShapeError(
                "needs an odd number of neighbours, so that each map is in the middle."
            )
        return sources[0]

    def operation(self, ports: Ports) -> Operation:
        return Inhibit(ports, self.size, self.alpha, self.beta, self.offset)


def _slide(window: Window, shape: Shape, noun: str) -> tuple[int, int]:
    if len(shape) != 3:
        raise ShapeError("needs a picture, but receives a row of numbers.")
    height, width = window.places(shape[1]), window.places(shape[2])
    if min(height, width) < 1:
        raise ShapeError(
            f"has a {window.size}×{window.size} {noun}, larger than its "
            f"{shape_text(shape[1:])} input. Make it smaller, or add padding."
        )
    return height, width
