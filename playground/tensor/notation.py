"""How a formula wants its worked steps written. None of this changes what is computed."""

from typing import NamedTuple

from playground.tensor.tensor import Tensor


class Notation(NamedTuple):
    pattern: str  # with a gap for each operand; without any, it is a symbol
    operands: tuple[Tensor, ...]
    note: str


def notation_of(x: Tensor) -> Notation | None:
    return vars(x).get("notation")


def named(x: Tensor, symbol: str, meaning: str = "") -> Tensor:
    """x goes by this symbol. Unless its meaning is given in words, it gets a line of its own."""
    return written(x, symbol, note=meaning and f"{symbol} is {meaning}")


def written(x: Tensor, pattern: str, *operands: Tensor, note: str = "") -> Tensor:
    """x is written in this way, such as `step({})`."""
    vars(x)["notation"] = Notation(pattern, operands, note)
    return x


def on_paper(x: Tensor, simpler: Tensor) -> Tensor:
    """x is written as the simpler formula, wherever that comes to the same number."""
    return written(x, "{}", simpler)
