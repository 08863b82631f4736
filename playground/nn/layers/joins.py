"""Layers without weights that combine signals."""

from collections.abc import Sequence
from typing import Annotated

from playground import tensor as T
from playground.fields import setting
from playground.nn.features import FEATURES
from playground.nn.layers.base import (
    AnyActivation,
    Layer,
    ShapeError,
    layer,
    listed,
)
from playground.nn.parameters import Parameters
from playground.numerals import count
from playground.tensor import Tensor


@layer("add", "Add", "add", icon="plus-circle-outline", common=True)
class Add(Layer, frozen=True):
    """Adds signals of one shape cell by cell, as a residual link needs."""

    activation: AnyActivation = "identity"

    def forward(self, own: Parameters, first: Tensor, *others: Tensor) -> Tensor:
        _require_alike("can only add equal shapes", [first, *others])
        return sum(others, first)


@layer("concatenate", "Concatenate", "join", icon="call-merge", common=True)
class Concatenate(Layer, frozen=True):
    """Joins layers end to end, or pictures of one size channel by channel."""

    def forward(self, own: Parameters, *sources: Tensor) -> Tensor:
        _require_alike("can only join maps of one size", sources, from_axis=2)
        return T.concatenate(sources)


@layer("feature", "Feature", "f")
class Feature(Layer, frozen=True):
    """An extra input without weights: the square or sine of a signal, or the product of two."""

    function: Annotated[str, setting("Function", "What it computes.", choices=FEATURES)] = "square"

    def forward(self, own: Parameters, first: Tensor, second: Tensor | None = None) -> Tensor:
        sources, function = [first] if second is None else [first, second], FEATURES[self.function]
        if len(sources) != function.sources:
            links = count(function.sources, "link")
            raise ShapeError(f"is a {self.function}, which takes {links}.")
        _require_alike("can only multiply equal shapes", sources)
        return function.compute(*sources)


def _require_alike(rule: str, sources: Sequence[Tensor], from_axis: int = 1) -> None:
    if len({source.shape[from_axis:] for source in sources}) > 1:
        raise ShapeError(f"{rule}, but receives {listed([each.shape[1:] for each in sources])}.")
