"""The primitives of arithmetic, each beside its derivative.

A derivative is one link of the chain rule. It is handed g = ∂loss/∂y for the result y, and gives
g × ∂y/∂x for each operand x. It is written with tensors too, so it is recorded like any formula.
"""

from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_tuple

from playground.arrays import Shape
from playground.tensor.tensor import PRIMITIVES, Primitive, Tensor

Axes = int | tuple[int, ...] | None


def primitive(name: str, *entry: Any, **more: Any) -> Primitive:
    PRIMITIVES[name] = Primitive(name, *entry, **more)
    return PRIMITIVES[name]


add = primitive("add", np.add, lambda g, y, a, b: (g, g), "Add", "{} + {}")
subtract = primitive("subtract", np.subtract, lambda g, y, a, b: (g, -g), "Sub", "{} − {}")
multiply = primitive("multiply", np.multiply, lambda g, y, a, b: (g * b, g * a), "Mul", "{}·{}")
divide = primitive("divide", np.divide, lambda g, y, a, b: (g / b, -g * y / b), "Div", "{} / {}")
negative = primitive("negative", np.negative, lambda g, y, x: (-g,), "Neg", "−{}")
square = primitive("square", np.square, lambda g, y, x: (2 * g * x,), written="{}²")
sqrt = primitive("sqrt", np.sqrt, lambda g, y, x: (g / (2 * y),), "Sqrt", "√({})")
exp = primitive("exp", np.exp, lambda g, y, x: (g * y,), "Exp", "exp({})")
log = primitive("log", np.log, lambda g, y, x: (g / x,), "Log", "ln({})")
tanh = primitive("tanh", np.tanh, lambda g, y, x: (g * (1 - y**2),), "Tanh", "tanh({})")
power = primitive(
    "power", np.power, lambda g, y, a, b: (g * b * a ** (b - 1), g * y * log(a)), "Pow", "{}^{}"
)


def _product_shape(left: Shape, right: Shape) -> Shape:
    if min(len(left), len(right)) < 2 or left[-1] != right[-2]:
        raise ValueError(f"matrices of shapes {left} and {right} cannot be multiplied")
    stack = np.broadcast_shapes(left[:-2], right[:-2]) if len(left + right) > 4 else ()
    return (*stack, left[-2], right[-1])


def reduced_shape(shape: Shape, axis: tuple[int, ...], keepdims: bool) -> Shape:
    return tuple(1 if number in axis else size for number, size in enumerate(shape))


# y_nj = Σ_i a_ni b_ij, so ∂loss/∂a_ni = Σ_j g_nj b_ij and ∂loss/∂b_ij = Σ_n a_ni g_nj.
matmul = primitive(
    "matmul", np.matmul, lambda g, y, a, b: (g @ b.T, a.T @ g), "MatMul", shape=_product_shape
)
# Every term of a sum gets the whole gradient.
summation = primitive(
    "sum", np.sum, lambda g, y, x, **_: (PRIMITIVES["broadcast"](g, shape=x.shape),),
    "ReduceSum", shape=reduced_shape,
)  # fmt: skip


def sum(x: Tensor, axis: Axes = None, keepdims: bool = False) -> Tensor:
    rank = len(x.shape)
    axes = normalize_axis_tuple(tuple(range(rank)) if axis is None else axis, rank)
    total = summation(x, axis=axes, keepdims=True)
    return total if keepdims else total.reshape(*(x.shape[a] for a in range(rank) if a not in axes))
