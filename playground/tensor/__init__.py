"""Tensors, and all that a formula may do with them: `from playground import tensor as T`."""

from playground.tensor.choosing import abs, clip, max, maximum, minimum, sign, where, winner
from playground.tensor.functions import (
    cos,
    erf,
    function,
    identity,
    log_softmax,
    mean,
    relu,
    sigmoid,
    sin,
    softmax,
    softplus,
    squared_distances,
    standardise,
    stop_gradient,
    straight_through,
    variance,
)
from playground.tensor.gradient import gradient
from playground.tensor.notation import named, on_paper, written
from playground.tensor.primitives import exp, log, sqrt, square, sum, tanh
from playground.tensor.rearranging import broadcast_to, concatenate, flatten, pad
from playground.tensor.tensor import Tensor
from playground.tensor.windows import Window, average_pool, convolve, max_pool, patches_of

__all__ = [
    "Tensor", "Window", "abs", "average_pool", "broadcast_to", "clip", "concatenate", "convolve",
    "cos", "erf", "exp", "flatten", "function", "gradient", "identity", "log", "log_softmax", "max",
    "max_pool", "maximum", "mean", "minimum", "named", "on_paper", "pad", "patches_of", "relu",
    "sigmoid", "sign", "sin", "softmax", "softplus", "sqrt", "square", "squared_distances",
    "standardise", "stop_gradient", "straight_through", "sum", "tanh", "variance", "where",
    "winner", "written",
]  # fmt: skip
