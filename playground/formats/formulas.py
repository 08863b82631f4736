"""A formula's recording, made fit for another tool: for a batch of any size, and without the
marks of functions that the tool does not know."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from playground import tensor as T
from playground.arrays import Shape
from playground.errors import PlaygroundError
from playground.tensor import Tensor
from playground.tensor.functions import Function, mixes_cells
from playground.tensor.primitives import add, exp, log
from playground.tensor.rearranging import broadcast, index, place, reshape
from playground.tensor.replay.rewriting import is_number, operands_of
from playground.tensor.tensor import in_order

# A recording holds plain sizes. Comparing three shows which of them stand for the batch.
BATCHES = (7, 14, 21)
SIZED = (reshape, broadcast, place, index)  # their options may hold the size of the batch
Formula = Callable[..., Sequence[Tensor]]
Knows = Callable[[Tensor], bool]


class Unwritable(PlaygroundError):
    """A formula has no form in the other tool. The message follows the name of its part."""


class Unknown(Tensor):
    """An argument, by its number, or a parameter, by its name."""

    def __init__(self, key: int | str, shape: Shape) -> None:
        self.key, self.shape = key, shape


class PerExample(NamedTuple):
    """In the `shape` option of a step, a size that is this many times that of the batch."""

    each: int


EXAMPLES = Unknown("how many examples", ())


def for_any_batch(formula: Formula, shapes: Sequence[Shape], knows: Knows) -> list[Tensor]:
    """The formula's results for batches of examples of these shapes.

    A marked function that the tool `knows` has only its arguments as operands.
    """

    def recorded(batch: int) -> list[Tensor]:
        unknowns = (Unknown(number, (batch, *shape)) for number, shape in enumerate(shapes))
        return _unmarked(formula(*unknowns), knows)

    first = recorded(BATCHES[0])
    if not any(step.given is not None or step.primitive in SIZED for step in in_order(first)):
        return first
    plain = [first, *map(recorded, BATCHES[1:])]
    steps = [in_order(results) for results in plain]
    _require(len({len(each) for each in steps}) == 1)
    done: dict[Tensor, Tensor] = {}
    for step, *others in zip(*steps, strict=True):
        if step.given is not None:
            done[step] = _constant(step, *others)
        elif step.primitive:
            operands, options = tuple(done[x] for x in step.operands), _options(step, *others)
            fixed = step.shape == others[0].shape and all(x.given is not None for x in operands)
            if fixed and not isinstance(step.primitive, Function):
                numbers = (x.given for x in operands)
                done[step] = Tensor(step.primitive.compute(*numbers, **step.options))
            else:
                done[step] = Tensor.made(step.shape, step.primitive, operands, options)
        else:
            done[step] = step
    return [done[result] for result in first]


def with_stated_slopes(results: Sequence[Tensor], knows: Knows) -> list[Tensor]:
    """For a tool that would differentiate a function's formula, whatever derivative it states."""
    done: dict[Tensor, Tensor] = {}
    for step in in_order(results):
        operands = tuple(done[x] for x in step.operands)
        made = Tensor.made(step.shape, step.primitive, operands, step.options) if operands else step
        if isinstance(step.primitive, Function) and step.primitive.stated and not knows(step):
            blanks = [Tensor.made(x.shape) for x in (step, step, *operands)]
            if not mixes_cells([slope for slope, _ in _slopes(step, *blanks)]):
                slopes = _slopes(step, Tensor(1), operands[0], *operands)
                line = sum((T.stop_gradient(slope) * x for slope, x in slopes), Tensor(0))
                made = T.straight_through(operands[0], line)
        done[step] = made
    return [done[result] for result in results]


def _slopes(step: Tensor, g: Tensor, y: Tensor, *xs: Tensor) -> list[tuple[Tensor, Tensor]]:
    """Each share of the gradient, with the operand that gets it."""
    assert step.primitive
    assert step.primitive.derivative
    shares = step.primitive.derivative(g, y, *xs, **step.options)
    return [(share, x) for share, x in zip(shares, xs, strict=True) if share is not None]


def _unmarked(results: Sequence[Tensor], knows: Knows) -> list[Tensor]:
    done: dict[Tensor, Tensor] = {}
    for step in in_order(results):
        operands = tuple(done[x] for x in step.operands)
        if isinstance(step.primitive, Function):
            if not knows(step):
                done[step] = operands[0]
                continue
            operands = operands[1:]
        elif step.primitive is log and (x := _exponent_in_one_plus_exp(*operands)) is not None:
            done[step] = Tensor.made(step.shape, T.softplus(x).primitive, (x,), {})
            continue
        made = Tensor.made(step.shape, step.primitive, operands, step.options) if operands else step
        done[step] = made
    return [done[result] for result in results]


def _exponent_in_one_plus_exp(total: Tensor) -> Tensor | None:
    """As in a replay, ln(1 + exp(x)) must not overflow."""
    terms = operands_of(total, add)
    for one, power in (terms, terms[::-1]) if terms else ():
        if is_number(one, 1) and operands_of(power, exp):
            return power.operands[0]
    return None


def _constant(*twins: Tensor) -> Tensor:
    first, second, third = (np.asarray(each.given) for each in twins)
    if first.shape != second.shape:  # such as a column of ones
        _require(all(np.array_equiv(each, first[:1]) for each in (first, second, third)))
        return Tensor.made(first.shape, broadcast, (Tensor(first[:1]),), {"shape": _sizes(*twins)})
    if np.array_equal(first, second, equal_nan=True):
        return twins[0]
    _require(np.allclose(third - second, second - first, 1e-12, 0))  # such as a mean's divisor
    each, more = (second - first) / BATCHES[0], 2 * first - second
    count = EXAMPLES if np.all(each == 1) else EXAMPLES * each
    return count + more if more.any() else count


def _options(step: Tensor, *others: Tensor) -> dict[str, Any]:
    if step.primitive in (reshape, broadcast):
        return {"shape": _sizes(step, *others)}
    if step.primitive is place:
        inside, options = step.operands[0].shape, step.options
        before = [getattr(part, "start", None) or 0 for part in options["at"]]
        spans = tuple(slice(start, start + n) for start, n in zip(before, inside, strict=False))
        if options["at"] != spans or len(spans) != len(step.shape):
            raise Unwritable("spreads its values out in a way that cannot be exported.")
        borders = [(at.start, size - at.stop) for at, size in zip(spans, step.shape, strict=True)]
        return {"borders": borders, "fill": options["fill"]}
    _require(all(repr(each.options) == repr(step.options) for each in others))
    if step.primitive is index and ... in (at := step.options["at"]):
        skipped = len(step.operands[0].shape) - sum(part not in (None, ...) for part in at)
        return {"at": (*at[: at.index(...)], *[slice(None)] * skipped, *at[at.index(...) + 1 :])}
    return dict(step.options)


def _sizes(*twins: Tensor) -> tuple[int | PerExample, ...]:
    sizes = list(zip(*(each.shape for each in twins), strict=True))
    _require(all(a == b or (b, c) == (2 * a, 3 * a) for a, b, c in sizes))
    return tuple(a if a == b else PerExample(a // BATCHES[0]) for a, b, _ in sizes)


def _require(holds: bool) -> None:
    if not holds:
        raise Unwritable(
            "has a formula that changes with the size of the batch, or each time that it is run."
        )


def fixed_sizes(step: Tensor) -> list[int] | None:
    """The shape that a reshaping gives, with −1 for the batch's axis. None if it has several."""
    sizes = [-1 if isinstance(size, PerExample) else size for size in step.options["shape"]]
    return sizes if sizes.count(-1) < 2 else None


def flattens(step: Tensor) -> bool:
    """Whether it lays each example out as a row."""
    rows = step.primitive is reshape and step.options["shape"][:-1] == (PerExample(1),)
    return rows and step.operands[0].shape[0] == step.shape[0]
