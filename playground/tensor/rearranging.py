"""The primitives that only move cells about. Each one's derivative moves the gradient back."""

from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise
from math import prod
from typing import Any

import numpy as np

from playground.arrays import Array, Shape
from playground.tensor.primitives import primitive
from playground.tensor.tensor import Operand, Primitive, Tensor

VIEWS: set[Primitive] = set()  # NumPy does these without copying, as a rule


def view(name: str, compute: Callable[..., Array], derivative: Any, onnx: str = "") -> Primitive:
    def shape_of(source: Shape, **options: Any) -> Shape:
        one_cell_everywhere = np.ndarray(source, bool, b"\0", strides=(0,) * len(source))
        moved = compute(one_cell_everywhere, **options)
        if moved.size and not np.may_share_memory(moved, one_cell_everywhere):
            raise ValueError("a tensor is indexed by whole numbers and slices only")
        return moved.shape

    VIEWS.add(entry := primitive(name, compute, derivative, onnx, shape=shape_of))
    return entry


def _placed(x: Array, at: Any, shape: Shape, fill: float) -> Array:
    whole = np.full(shape, fill, np.result_type(x))
    whole[at] = x
    return whole


def _joined_shape(*shapes: Shape, axis: int) -> Shape:
    if len({(shape[:axis], shape[axis + 1 :]) for shape in shapes}) > 1:
        raise ValueError(f"the shapes {shapes} differ along more than axis {axis}")
    return (*shapes[0][:axis], sum(shape[axis] for shape in shapes), *shapes[0][axis + 1 :])


def parts_along(axis: int, parts: Sequence[Tensor]) -> list[tuple[slice, ...]]:
    """Where each part lies in their concatenation."""
    ends = accumulate((part.shape[axis] for part in parts), initial=0)
    return [(*[slice(None)] * axis, slice(*span)) for span in pairwise(ends)]


reshape = view(
    "reshape", lambda x, shape: np.reshape(x, shape),
    lambda g, y, x, shape: (g.reshape(*x.shape),), "Reshape",
)  # fmt: skip
transpose = view(
    "transpose", np.transpose,
    lambda g, y, x, axes: (g.transpose(*np.argsort(np.mod(axes, len(axes))).tolist()),),
    "Transpose",
)  # fmt: skip
index = view(
    "index", lambda x, at: np.asarray(x)[at if ... in at else (*at, ...)],
    lambda g, y, x, at: (place(g, at=at, shape=x.shape, fill=0),), "Slice",
)  # fmt: skip
# `gradient` itself adds up over the copies.
broadcast = view("broadcast", np.broadcast_to, lambda g, y, x, shape: (g,), "Expand")
place: Primitive = primitive(
    "place", _placed, lambda g, y, x, at, **_: (g[at],), "Pad", shape=lambda x, shape, **_: shape
)
concatenation = primitive(
    "concatenate", lambda *parts, axis: np.concatenate(parts, axis),
    lambda g, y, *parts, axis: [g[at] for at in parts_along(axis, parts)],
    "Concat", shape=_joined_shape,
)  # fmt: skip


def broadcast_to(x: Operand, shape: Shape) -> Tensor:
    return broadcast(x, shape=shape)


def concatenate(parts: Sequence[Tensor], axis: int = 1) -> Tensor:
    return concatenation(*parts, axis=axis % len(parts[0].shape)) if parts[1:] else parts[0]


def flatten(x: Tensor) -> Tensor:
    """(N, ...) as (N, features)."""
    return x if len(x.shape) == 2 else x.reshape(x.shape[0], prod(x.shape[1:]))


def pad(x: Tensor, borders: Sequence[tuple[int, int]], fill: float = 0) -> Tensor:
    """With so many cells (before, after) added along each of its last axes."""
    sides = list(zip([(0, 0)] * (len(x.shape) - len(borders)) + [*borders], x.shape, strict=True))
    inside = tuple(slice(before, before + size) for (before, _), size in sides)
    shape = tuple(before + size + after for (before, after), size in sides)
    return x if shape == x.shape else place(x, at=inside, shape=shape, fill=fill)
