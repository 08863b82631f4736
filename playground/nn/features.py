"""Fixed functions of the inputs, which can make a hard problem one that a single line solves."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from playground.nn.operation import Gradients, Operation, Ports


class Square(Operation):
    def forward(self) -> None:
        np.square(self.inputs[0], self.sums)

    def backward(self, gradients: Gradients) -> None:
        if (at_input := gradients.inputs[0]) is not None:
            np.multiply(2 * self.inputs[0], gradients.sums, at_input)


class Product(Operation):
    def forward(self) -> None:
        np.multiply(self.inputs[0], self.inputs[1], self.sums)

    def backward(self, gradients: Gradients) -> None:
        # The slope along each factor is the other factor.
        for at_input, other in zip(gradients.inputs, reversed(self.inputs), strict=True):
            if at_input is not None:
                np.multiply(other, gradients.sums, at_input)


class Sine(Operation):
    def forward(self) -> None:
        np.sin(self.inputs[0], self.sums)

    def backward(self, gradients: Gradients) -> None:
        if (at_input := gradients.inputs[0]) is not None:
            np.multiply(np.cos(self.inputs[0]), gradients.sums, at_input)


class Function(NamedTuple):
    label: str
    formula: str  # with a gap for the name of each source
    operation: Callable[[Ports], Operation]

    @property
    def sources(self) -> int:
        return self.formula.count("{}")


FEATURES = {
    "square": Function("Square", "{}²", Square),
    "product": Function("Product", "{}·{}", Product),
    "sine": Function("Sine", "sin {}", Sine),
}
