"""A tensor is an array that remembers how it was made."""

from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from playground.arrays import Array, Shape


@dataclass(eq=False, repr=False)
class Primitive:
    """One of the few operations that every formula comes down to. Calling it records a step."""

    name: str
    compute: Callable[..., Any]  # its NumPy call
    # From the gradient g at the result y, and the operands, to the gradient at each operand.
    derivative: Callable[..., Sequence["Tensor | None"]] | None
    onnx: str = ""
    written: str = ""  # one cell of it, with a gap for each operand
    shape: Callable[..., Shape] | None = None  # None if it works cell by cell

    def __call__(self, *values: "Operand", **options: Any) -> "Tensor":
        operands = tuple(each if isinstance(each, Tensor) else Tensor(each) for each in values)
        shapes = [operand.shape for operand in operands]
        shape = self.shape(*shapes, **options) if self.shape else _broadcast_shape(*shapes)
        return Tensor.made(shape, self, operands, options)


PRIMITIVES: dict[str, Primitive] = {}
_broadcast_shape = lru_cache(np.broadcast_shapes)


def _operator(name: str, swapped: bool = False) -> Callable[["Tensor", "Operand"], "Tensor"]:
    return lambda a, b: PRIMITIVES[name](b, a) if swapped else PRIMITIVES[name](a, b)


class Tensor:
    """Arithmetic on tensors computes nothing: it is recorded, until `value` is asked for."""

    __array_ufunc__ = None  # so that in `array * tensor`, NumPy leaves the work to the tensor
    primitive: Primitive | None = None
    operands: tuple["Tensor", ...] = ()
    options: dict[str, Any]
    given: Array | None = None  # the numbers that it was made from, if it was

    def __init__(self, numbers: ArrayLike) -> None:
        array = np.asarray(numbers)
        self.given = array if array.dtype.kind == "f" else array.astype(float)
        self.shape: Shape = array.shape

    @classmethod
    def made(cls, shape: Shape, primitive: Primitive | None = None,
             operands: tuple["Tensor", ...] = (), options: Any = None) -> Self:  # fmt: skip
        """A result. With only a shape, it is an unknown, whose numbers a replay will supply."""
        tensor = cls.__new__(cls)
        tensor.shape, tensor.primitive = shape, primitive
        tensor.operands, tensor.options = operands, options
        return tensor

    @property
    def value(self) -> Array:
        values: dict[Tensor, Any] = {}
        for step in in_order([self]):
            if step.primitive:
                operands = (values[operand] for operand in step.operands)
                values[step] = step.primitive.compute(*operands, **step.options)
            elif step.given is None:
                raise TypeError("a formula is recorded before its numbers are known")
            else:
                values[step] = step.given if step.shape else step.given.item()
        return np.asarray(values[self])

    __add__, __radd__ = _operator("add"), _operator("add", swapped=True)
    __sub__, __rsub__ = _operator("subtract"), _operator("subtract", swapped=True)
    __mul__, __rmul__ = _operator("multiply"), _operator("multiply", swapped=True)
    __truediv__, __rtruediv__ = _operator("divide"), _operator("divide", swapped=True)
    __matmul__, __rmatmul__ = _operator("matmul"), _operator("matmul", swapped=True)
    __gt__, __lt__ = _operator("greater"), _operator("greater", swapped=True)
    __ge__, __le__ = _operator("at_least"), _operator("at_least", swapped=True)
    __rpow__ = _operator("power", swapped=True)

    def __pow__(self, exponent: "Operand") -> "Tensor":
        squared = isinstance(exponent, int | float) and exponent == 2
        return PRIMITIVES["square"](self) if squared else PRIMITIVES["power"](self, exponent)

    __and__, __or__ = _operator("multiply"), _operator("maximum")  # of 0s and 1s
    __hash__ = object.__hash__  # as a key it is only itself; elsewhere, ask with `is`

    def __eq__(self, other: Any) -> Any:
        return (self >= other) & (self <= other)

    def __ne__(self, other: Any) -> Any:
        return 1 - (self == other)

    def __neg__(self) -> "Tensor":
        return PRIMITIVES["negative"](self)

    def __abs__(self) -> "Tensor":
        return PRIMITIVES["abs"](self)

    def __getitem__(self, at: Any) -> "Tensor":
        return PRIMITIVES["index"](self, at=np.index_exp[at])

    def reshape(self, *shape: int) -> "Tensor":
        return PRIMITIVES["reshape"](self, shape=shape)

    def transpose(self, *axes: int) -> "Tensor":
        return PRIMITIVES["transpose"](self, axes=axes)

    @property
    def T(self) -> "Tensor":
        """With the last two axes swapped."""
        *others, rows, columns = range(len(self.shape))
        return self.transpose(*others, columns, rows)

    def __bool__(self) -> bool:
        raise TypeError("`if` cannot choose for each cell of a tensor; use where(condition, a, b)")

    def __repr__(self) -> str:
        known = all(step.primitive or step.given is not None for step in in_order([self]))
        return f"Tensor({self.value})" if known else f"Tensor of shape {self.shape}"


Operand = Tensor | float | Array


def in_order(results: Iterable[Tensor], skip: Container[Tensor] = ()) -> list[Tensor]:
    """The recording: these tensors and all that went into them, each after its operands."""
    order: dict[Tensor, None] = {}
    waiting = list(results)[::-1]
    while waiting:
        if missing := [x for x in waiting[-1].operands if x not in order and x not in skip]:
            waiting += missing[::-1]
        else:
            order[waiting.pop()] = None
    return list(order)
