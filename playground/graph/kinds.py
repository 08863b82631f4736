"""The kinds of node. Each entry holds its settings, shape rule, weights and operation.

The palette, forms, files, `--set` and the gradient tests all read this one table.
"""

from collections.abc import Sequence
from typing import Annotated, ClassVar, get_args

from msgspec import Meta, Struct

from playground.errors import PlaygroundError
from playground.fields import setting
from playground.nn.activations import ACTIVATIONS
from playground.nn.arrays import Shape
from playground.nn.convolution import Convolve
from playground.nn.features import FEATURES
from playground.nn.initialisers import Block
from playground.nn.joins import Stack, Sum
from playground.nn.normalisation import Normalise
from playground.nn.operation import Operation, Ports
from playground.nn.pooling import AverageMaps, AveragePool, MaxPool
from playground.nn.windows import Window
from playground.numerals import count

_ACTIVATION_HELP = "The function that turns a unit's weighted sum into its output."
_UNIT_WISE = {name: entry for name, entry in ACTIVATIONS.items() if not entry.joint}
_KEEP_HELP = (
    "Dropout: the chance that a unit takes part in a training step. At all other times every "
    "unit takes part and what it sends on is multiplied by this. 1 means no dropout."
)

AnyActivation = Annotated[str, setting("Activation", _ACTIVATION_HELP, choices=ACTIVATIONS)]
UnitActivation = Annotated[str, setting("Activation", _ACTIVATION_HELP, choices=_UNIT_WISE)]
HasBias = Annotated[bool, setting("Bias", "Add a learned constant to each sum.", advanced=True)]
Stride = Annotated[int, setting("Stride", "How many cells the window moves at a time.", 1, 64)]
Padding = Annotated[int, setting("Padding", "Cells of border added on every side.", 0, 64)]


class ShapeError(PlaygroundError):
    """A node cannot work on what flows into it. The message follows the node's name."""


class BaseKind(Struct, frozen=True, tag_field="kind", forbid_unknown_fields=True):
    label: ClassVar[str]
    prefix: ClassVar[str]  # of the names that new nodes get
    most_sources: ClassVar[int | None] = 1

    @classmethod
    def tag(cls) -> str:
        """Its name in files and scripts."""
        return str(cls.__struct_config__.tag)

    def output_shape(self, sources: Sequence[Shape]) -> Shape:
        return sources[0]

    def blocks(self, sources: Sequence[Shape]) -> list[Block]:
        """The weights that the node itself holds, in the order that its operation takes them."""
        return []

    def operation(self, ports: Ports) -> Operation:
        return Sum(ports)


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
    keep: Annotated[float, setting("Keep", _KEEP_HELP, 0, 1, advanced=True)] = 1.0

    def output_shape(self, sources: Sequence[Shape]) -> Shape:
        return (self.units,)


class Convolution(BaseKind, frozen=True, tag="convolution"):
    """Slides small filters over a picture; each makes a map of where its pattern occurs."""

    label, prefix = "Convolution", "conv"

    filters: Annotated[int, setting("Filters", "How many maps it makes.", 1, 65_536)] = 6
    size: Annotated[int, setting("Filter size", "The side of each square filter.", 1, 64)] = 5
    stride: Stride = 1
    padding: Padding = 0
    activation: UnitActivation = "relu"
    bias: HasBias = True
    groups: Annotated[
        int, setting("Groups", "Each filter sees one of this many equal shares of the channels.",
                     1, advanced=True)
    ] = 1  # fmt: skip

    @property
    def window(self) -> Window:
        return Window(self.size, self.stride, self.padding)

    def output_shape(self, sources: Sequence[Shape]) -> Shape:
        sides = _slide(self.window, sources[0], "filter")
        if sources[0][0] % self.groups or self.filters % self.groups:
            raise ShapeError(
                f"cannot share {sources[0][0]} channels and {self.filters} filters "
                f"equally among {self.groups} groups."
            )
        return (self.filters, *sides)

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

    @property
    def window(self) -> Window:
        return Window(self.size, self.stride, self.padding)

    def output_shape(self, sources: Sequence[Shape]) -> Shape:
        if self.padding >= self.size:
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


class Dropout(BaseKind, frozen=True, tag="dropout"):
    """Silences a random share of its inputs at each training step."""

    label, prefix = "Dropout", "drop"

    keep: Annotated[float, setting("Keep", _KEEP_HELP, 0, 1)] = 0.5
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

    def blocks(self, sources: Sequence[Shape]) -> list[Block]:
        channels = sources[0][:1]
        return [
            Block("scale", channels, "scale", fill=1),
            Block("shift", channels, "scale"),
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


Kind = (
    Input | Neurons | Convolution | Pooling | GlobalPooling | Dropout | BatchNorm | Add
    | Concatenate | Feature
)  # fmt: skip
KINDS: dict[str, type[Kind]] = {kind.tag(): kind for kind in get_args(Kind)}


def shape_text(shape: Shape) -> str:
    return "×".join(map(str, shape))


def _listed(shapes: Sequence[Shape]) -> str:
    return " and ".join(map(shape_text, shapes))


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
