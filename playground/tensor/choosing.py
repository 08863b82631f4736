"""The primitives that compare and choose. True is 1 and false is 0, and neither has a gradient.

Comparisons come out as they would on paper: a difference that is only rounding error is none.
"""

import numpy as np

from playground.arrays import PAPER_ZERO, Array
from playground.tensor.primitives import primitive, reduced_shape
from playground.tensor.tensor import Operand, Tensor


def _greater(a: Array, b: Array) -> Array:
    dtype = np.result_type(a, b)
    return np.asarray(a > b + PAPER_ZERO[dtype], dtype)


def _at_least(a: Array, b: Array) -> Array:
    dtype = np.result_type(a, b)
    return np.asarray(a >= b - PAPER_ZERO[dtype], dtype)


def _winner(x: Array, axis: int) -> Array:
    places: Array = np.indices(x.shape, sparse=True)[axis]
    return np.asarray(places == x.argmax(axis, keepdims=True), x.dtype)


greater = primitive("greater", _greater, None, "Greater", "[{} > {}]")
at_least = primitive("at_least", _at_least, None, "GreaterOrEqual", "[{} ≥ {}]")
sign = primitive("sign", np.sign, None, "Sign", "sgn({})")
abs = primitive("abs", np.abs, lambda g, y, x: (g * sign(x),), "Abs", "|{}|")
maximum = primitive(
    "maximum", np.maximum, lambda g, y, a, b: (g * (a > b), g * (a <= b)), "Max", "max({}, {})"
)
minimum = primitive(
    "minimum", np.minimum, lambda g, y, a, b: (g * (a < b), g * (a >= b)), "Min", "min({}, {})"
)
where = primitive(
    "where", np.where, lambda g, y, holds, a, b: (None, g * holds, g * (1 - holds)),
    "Where", "({1} if {0} else {2})",
)  # fmt: skip
# 1 at the largest cell along an axis, and 0 at the others. Of tied cells, the first wins.
winner = primitive("winner", _winner, None, "Hardmax", shape=lambda shape, axis: shape)
largest = primitive(
    "max", np.max, lambda g, y, x, axis, keepdims: (g * winner(x, axis=axis[0]),),
    "ReduceMax", shape=reduced_shape,
)  # fmt: skip


def max(x: Tensor, axis: int = -1, keepdims: bool = False) -> Tensor:
    axis %= len(x.shape)
    result = largest(x, axis=(axis,), keepdims=True)
    return result if keepdims else result.reshape(*x.shape[:axis], *x.shape[axis + 1 :])


def clip(x: Tensor, low: Operand, high: Operand) -> Tensor:
    return maximum(minimum(x, high), low)
