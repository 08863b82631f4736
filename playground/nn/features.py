"""Fixed functions of the inputs, which can make a hard problem one that a single line solves."""

from collections.abc import Callable
from typing import NamedTuple

from playground import tensor as T
from playground.tensor import Tensor


class Function(NamedTuple):
    label: str
    formula: str  # with a gap for the name of each source
    compute: Callable[..., Tensor]

    @property
    def sources(self) -> int:
        return self.formula.count("{}")


FEATURES = {
    "square": Function("Square", "{}²", lambda x: x**2),
    "product": Function("Product", "{}·{}", lambda a, b: a * b),
    "sine": Function("Sine", "sin {}", T.sin),
}
