"""Index maps: which cells of its operands some cells of a result are made from.

A cell is its number in the flattened tensor. Nothing here needs the tensors' values.
"""

from collections.abc import Collection, Iterator
from functools import lru_cache
from math import prod

import numpy as np

from playground.arrays import Array, Shape
from playground.tensor.functions import Function
from playground.tensor.primitives import matmul
from playground.tensor.rearranging import VIEWS, concatenation, place, reshape
from playground.tensor.tensor import Tensor, in_order
from playground.tensor.windows import fold

OUTER_LINES, OUTER_TERMS = 8, 128  # at each end of a product, that make its outline


def only_moves(y: Tensor) -> bool:
    """Whether each of its cells is a copy of one cell, or padding."""
    step = y.primitive
    return step in VIEWS or step in (place, concatenation) or isinstance(step, Function)


def origins(y: Tensor, cells: Array) -> Iterator[tuple[Tensor, Array | slice, Array]]:
    """Of a move: each operand, which of the cells come from it, and where they lie in it."""
    if y.primitive is reshape or isinstance(y.primitive, Function):
        yield y.operands[0], slice(None), cells
    elif y.primitive in VIEWS:
        first, strides = _strides(y)
        yield y.operands[0], slice(None), _strided(cells, y.shape, strides) + first
    else:
        pads = y.primitive is place and [*map(type, y.options["at"])] == [slice] * len(y.shape)
        numbers = _unpadded(y, cells) if pads else _numbered(y).flat[cells]
        for x in y.operands:
            if (inside := (numbers >= 0) & (numbers < prod(x.shape))).any():
                yield x, inside, numbers[inside]
            numbers = numbers - prod(x.shape)


def sources(y: Tensor, cells: Array) -> list[tuple[Tensor, Array]]:
    """Each operand, with the cells of it that are used. Those of a product go in pairs."""
    if only_moves(y):
        return [(x, at) for x, _, at in origins(y, cells)]
    assert y.primitive
    if y.primitive is matmul:
        return [_factor(y, side, cells, np.arange(y.operands[0].shape[-1])) for side in (0, 1)]
    if not y.primitive.shape and all(x.shape in (y.shape, ()) for x in y.operands):
        return [(x, cells if x.shape else 0 * cells) for x in y.operands]
    index = [each[:, None] for each in _unravelled(cells, y.shape)]
    if y.primitive is fold:
        return [_patches_over(y, *index)]
    if y.primitive.shape:  # it works along some axes, as a sum does
        (x,), axes = y.operands, np.atleast_1d(y.options["axis"]).tolist()
        sides = tuple(x.shape[axis] for axis in axes)
        for axis, along in zip(axes, _unravelled(np.arange(prod(sides)), sides), strict=True):
            index[axis] = along
        return [_at(x, *index)]
    return [_at(x, *index) for x in y.operands]


def reached(
    y: Tensor, cells: Array, leaves: Collection[Tensor], outline: bool = False
) -> dict[Tensor, Array]:
    """The cells of some leaves that these cells of y depend on.

    For only their `outline`, the middle of each large product is left out, which is far quicker.
    """
    order, leading = in_order([y]), set(leaves)
    for step in order:
        if leading.intersection(step.operands):
            leading.add(step)
    found = {y: cells}
    for step in reversed(order):
        if step in found and step.operands:
            at = found[step] if only_moves(step) else _distinct(found[step])
            used = _lines(step, at, outline) if step.primitive is matmul else sources(step, at)
            for x, at in used:
                if x in leading and len(at):
                    found[x] = np.append(found[x], at) if x in found else at
    return {leaf: found[leaf] for leaf in leaves if leaf in found}


def _lines(y: Tensor, cells: Array, outline: bool) -> Iterator[tuple[Tensor, Array]]:
    """All of a product's row uses one row on the left, and all of a column one on the right."""
    rows, columns = y.shape[-2:]
    along = np.arange(y.operands[0].shape[-1])
    for side, starts in enumerate((cells % columns, cells // columns % rows * columns)):
        lines = _distinct(cells - starts)
        if outline:
            lines, along = _ends(lines, OUTER_LINES), _ends(along, OUTER_TERMS)
        yield _factor(y, side, lines, along)


def _distinct(cells: Array) -> Array:
    """Several times quicker than `np.unique`, which hashes."""
    cells = np.sort(cells)
    return np.asarray(cells[np.append(True, cells[1:] != cells[:-1])[: len(cells)]])


def _ends(numbers: Array, each: int) -> Array:
    return np.append(numbers[:each], numbers[each:][-each:])


def _factor(y: Tensor, side: int, cells: Array, along: Array) -> tuple[Tensor, Array]:
    *stack, row, column = (each[:, None] for each in _unravelled(cells, y.shape))
    return _at(y.operands[side], *stack, *((along, column) if side else (row, along)))


def _strided(cells: Array, shape: Shape, strides: Shape) -> Array:
    """Σ index × stride. NumPy divides by one number far faster than it unravels."""
    found = 0 * cells
    for side, stride in zip(shape[::-1], strides[::-1], strict=True):
        if side > 1:
            outer = cells // side
            found += (cells - outer * side) * stride
            cells = outer
    return found


def _unravelled(cells: Array, shape: Shape) -> tuple[Array, ...]:
    return np.unravel_index(cells, shape) if shape else ()


def _at(x: Tensor, *index: Array) -> tuple[Tensor, Array]:
    """Along an axis that x lacks, or has just one cell of, broadcasting repeats that cell."""
    shape = (1,) * (len(index) - len(x.shape)) + x.shape
    return x, np.ravel_multi_index(index, shape, mode="clip").ravel()


def _patches_over(y: Tensor, *index: Array) -> tuple[Tensor, Array]:
    """The cells of all the patches that lie over some cells of a map."""
    (patches,), places, inside = y.operands, [], np.asarray(True)
    taps = np.indices(patches.shape[4:]).reshape(2, -1)
    for axis, window in enumerate(y.options["windows"]):
        at, between = np.divmod(index[2 + axis] - taps[axis] * window.dilation, window.stride)
        inside = inside & (between == 0) & (at >= 0) & (at < patches.shape[2 + axis])
        places.append(at)
    return patches, _at(patches, *index[:2], *places, *taps)[1][inside.ravel()]


def _unpadded(y: Tensor, cells: Array) -> Array:
    """As `_numbered` would give them, without numbering all of a large picture."""
    found, inside = 0 * cells, np.asarray(True)
    for at, side, part in zip(_unravelled(cells, y.shape), y.shape, y.options["at"], strict=True):
        numbers, count = np.full(side, -1), len(range(side)[part])
        numbers[part] = np.arange(count)
        found, inside = found * count + numbers[at], inside & (numbers[at] >= 0)
    return np.where(inside, found, -1)


@lru_cache(maxsize=256)
def _strides(y: Tensor) -> tuple[int, tuple[int, ...]]:
    """Of a view. In an array of bytes, addresses and strides count cells."""
    assert y.primitive
    whole = np.empty(y.operands[0].shape, np.uint8)
    moved = y.primitive.compute(whole, **y.options)
    return moved.ctypes.data - whole.ctypes.data, moved.strides


@lru_cache(maxsize=4)
def _numbered(y: Tensor) -> Array:
    """The move, made with the numbers of its operands' cells. Padding gets -1."""
    assert y.primitive
    ends = np.cumsum([prod(x.shape) for x in y.operands])
    parts = np.split(np.arange(ends[-1]), ends[:-1])
    shaped = (part.reshape(x.shape) for part, x in zip(parts, y.operands, strict=True))
    options = y.options | {"fill": -1} if y.primitive is place else y.options
    return np.asarray(y.primitive.compute(*shaped, **options))
