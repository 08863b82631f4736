"""Layers that keep learning steady: dropout and normalisation."""

from math import prod
from typing import Annotated

from playground import tensor as T
from playground.fields import Need, setting
from playground.nn.layers.base import KEEP_HELP, Layer, ShapeError, UnitActivation, layer
from playground.nn.parameters import Parameters
from playground.tensor import Tensor

DROPS = Need(lambda node: node.keep < 1, "every unit is kept")
RUNNING_SHARE = 0.1  # how far each batch moves the running statistics


@layer("dropout", "Dropout", "drop", icon="dice-5-outline", common=True)
class Dropout(Layer, frozen=True):
    """Silences a random share of its inputs at each training step."""

    keep: Annotated[float, setting("Keep", KEEP_HELP, 0, 1)] = 0.5
    rescale: Annotated[
        bool, setting("Rescale in training", "PyTorch's way: divide by Keep while training, "
                      "and change nothing at other times.", advanced=True, needs=DROPS)
    ] = False  # fmt: skip

    def forward(self, own: Parameters, x: Tensor) -> Tensor:
        """The engine applies `dropout` to every node that has a `keep` below 1."""
        return x


def dropout(kept: Tensor | None, keep: float, rescale: bool) -> Tensor:
    """What outputs are multiplied by. In training, `kept` is 1 with the chance `keep`, else 0."""
    if kept is None:
        return Tensor(1 if rescale else keep)
    return kept / keep if rescale and keep else kept


@layer("batch_norm", "Batch norm", "norm", icon="chart-bell-curve", common=True)
class BatchNorm(Layer, frozen=True):
    """Shifts and scales each unit or map so that, over a batch, it has a learned spread."""

    activation: UnitActivation = "identity"
    epsilon: Annotated[
        float, setting("Epsilon", "Added to the variance before dividing.", 1e-12, 1, advanced=True)
    ] = 1e-5
    fixed: Annotated[
        bool, setting("Fixed", "Learn nothing: only standardise, by the mean and variance that "
                      "it holds.", advanced=True)
    ] = False  # fmt: skip

    def forward(self, own: Parameters, x: Tensor) -> Tensor:
        channels, others = x.shape[1:2], (0, *range(2, len(x.shape)))
        each_channel = (-1, 1, 1) if len(x.shape) == 4 else (-1,)
        held = own.statistic if self.fixed else own.scale
        scale, shift = held("scale", channels, 1), held("shift", channels, 0)
        mean, variance = own.statistic("mean", channels), own.statistic("variance", channels, 1)
        count = prod(x.shape) // x.shape[1]
        if own.training and count > 1:  # a single value has no variance
            z = T.standardise(x, axis=others, epsilon=self.epsilon)
            unbiased = T.variance(x, others) * count / (count - 1)
            own.update(mean, mean + RUNNING_SHARE * (T.mean(x, others) - mean))
            own.update(variance, variance + RUNNING_SHARE * (unbiased - variance))
        else:
            deviation = T.sqrt(variance.reshape(*each_channel) + self.epsilon)
            z = (x - mean.reshape(*each_channel)) / deviation
        return scale.reshape(*each_channel) * z + shift.reshape(*each_channel)


@layer("response_norm", "Response norm", "lrn")
class ResponseNorm(Layer, frozen=True):
    """Damps each map wherever its neighbours in the stack respond strongly, as in AlexNet."""

    size: Annotated[int, setting("Neighbours", "How many maps compete.", 1, 64)] = 5
    alpha: Annotated[float, setting("α", "The weight of their mean square.", 0, 1e3)] = 1e-4
    beta: Annotated[float, setting("β", "The power of the divisor.", 0, 10)] = 0.75
    offset: Annotated[
        float, setting("Offset", "The divisor where all is quiet.", 1e-6, 1e3, advanced=True)
    ] = 1.0

    def forward(self, own: Parameters, x: Tensor) -> Tensor:
        if len(x.shape) != 4 or x.shape[1] > 4096:
            raise ShapeError("needs a picture, with at most 4,096 maps.")
        if self.size % 2 == 0:
            raise ShapeError(
                "needs an odd number of neighbours, so that each map is in the middle."
            )
        squares = T.pad(x**2, [(self.size // 2, self.size // 2), (0, 0), (0, 0)])
        first, *others = (squares[:, start : start + x.shape[1]] for start in range(self.size))
        return x / (self.offset + self.alpha * sum(others, first) / self.size) ** self.beta
