"""Inputs, units, and the nodes that treat or combine any signal."""

from collections.abc import Sequence
from typing import Annotated

from msgspec import Meta

from playground.fields import setting
from playground.graph.kinds.base import (
    KEEP_HELP,
    AnyActivation,
    BaseKind,
    HasBias,
    ShapeError,
    UnitActivation,
    shape_text,
)
from playground.nn.arrays import Shape
from playground.nn.features import FEATURES
from playground.nn.initialisers import Block
from playground.nn.joins import Stack
from playground.nn.normalisation import Normalise
from playground.nn.operation import Operation, Ports
from playground.numerals import count


class Input(BaseKind, frozen=True, tag="input"):
    """Reads one number, a row of numbers or a picture from each example."""

    label, prefix, most_sources = "Input", "x", 0

    shape: Annotated[tuple[Annotated[int, Meta(ge=1)], ...], Meta(min_length=1)] = (1,)
    column: Annotated[int, setting("Column", "The first data column that it reads.", 1)] = 1

    def output_shape(self, sources: Sequence[Shape]) -> Shape:
        if len(self.shape) not in (1, 3):
            raise ShapeError("must be a row of numbers, or channels × height × width.")
        return self.shape


class Neurons(BaseKind, frozen=True, tag="neurons"):
    """Units that weigh all that is linked to them. A single unit is a layer of width 1.

    Their weights belong to the links, and the engine computes many such nodes as one product.
    """

    label, prefix, most_sources = "Layer", "h", None

    units: Annotated[int, setting("Units", "How many units the layer has.", 1, 1_000_000)] = 1
    activation: AnyActivation = "tanh"
    bias: HasBias = True
    keep: Annotated[float, setting("Keep", KEEP_HELP, 0, 1, advanced=True)] = 1.0

    def output_shape(self, sources: Sequence[Shape]) -> Shape:
        return (self.units,)


class Dropout(BaseKind, frozen=True, tag="dropout"):
    """Silences a random share of its inputs at each training step."""

    label, prefix = "Dropout", "drop"

    keep: Annotated[float, setting("Keep", KEEP_HELP, 0, 1)] = 0.5
    rescale: Annotated[
        bool, setting("Rescale in training", "PyTorch's way: divide by Keep while training, "
                      "and change nothing at other times.", advanced=True)
    ] = False  # fmt: skip


class BatchNorm(BaseKind, frozen=True, tag="batch_norm"):
    """Shifts and scales each unit or map so that, over a batch, it has a learned spread."""

    label, prefix = "Batch norm", "norm"

    activation: UnitActivation = "identity"
    epsilon: Annotated[
        float, setting("Epsilon", "Added to the variance before dividing.", 1e-12, 1, advanced=True)
    ] = 1e-5
    fixed: Annotated[
        bool, setting("Fixed", "Learn nothing: only standardise, by the mean and variance that "
                      "it holds.", advanced=True)
    ] = False  # fmt: skip

    def blocks(self, sources: Sequence[Shape]) -> list[Block]:
        channels = sources[0][:1]
        return [
            Block("scale", channels, "statistic" if self.fixed else "scale", fill=1),
            Block("shift", channels, "statistic" if self.fixed else "scale"),
            Block("mean", channels, "statistic"),
            Block("variance", channels, "statistic", fill=1),
        ]

    def operation(self, ports: Ports) -> Operation:
        return Normalise(ports, self.epsilon)


class Add(BaseKind, frozen=True, tag="add"):
    """Adds signals of one shape cell by cell, as a residual link needs."""

    label, prefix, most_sources = "Add", "add", None

    activation: AnyActivation = "identity"

    def output_shape(self, sources: Sequence[Shape]) -> Shape:
        if len(set(sources)) > 1:
            raise ShapeError(f"can only add equal shapes, but receives {_listed(sources)}.")
        return sources[0]


class Concatenate(BaseKind, frozen=True, tag="concatenate"):
    """Joins layers end to end, or pictures of one size channel by channel."""

    label, prefix, most_sources = "Concatenate", "join", None

    def output_shape(self, sources: Sequence[Shape]) -> Shape:
        if len({shape[1:] for shape in sources}) > 1:
            raise ShapeError(f"can only join maps of one size, but receives {_listed(sources)}.")
        return (sum(shape[0] for shape in sources), *sources[0][1:])

    def operation(self, ports: Ports) -> Operation:
        return Stack(ports)


class Feature(BaseKind, frozen=True, tag="feature"):
    """An extra input without weights: the square or sine of a signal, or the product of two."""

    label, prefix, most_sources = "Feature", "f", 2

    function: Annotated[str, setting("Function", "What it computes.", choices=FEATURES)] = "square"

    def output_shape(self, sources: Sequence[Shape]) -> Shape:
        wanted = FEATURES[self.function].sources
        if len(sources) != wanted:
            raise ShapeError(f"is a {self.function}, which takes {count(wanted, 'link')}.")
        if len(set(sources)) > 1:
            raise ShapeError(f"can only multiply equal shapes, but receives {_listed(sources)}.")
        return sources[0]

    def operation(self, ports: Ports) -> Operation:
        return FEATURES[self.function].operation(ports)


def _listed(shapes: Sequence[Shape]) -> str:
    return " and ".join(map(shape_text, shapes))
