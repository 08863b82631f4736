"""What every layer's arithmetic looks like from outside."""

from collections.abc import Sequence
from typing import NamedTuple

from playground.nn.arrays import Array


class Ports(NamedTuple):
    """The arrays that an operation works on, made once and reused for every batch."""

    inputs: Sequence[Array]  # (H, C, W, N) each
    weights: Sequence[Array]  # views into the flat vector
    sums: Array  # (H, C, W, N), the result before the activation
    training: bool


class Gradients(NamedTuple):
    """The gradient of the loss at each of the ports. None stands for one that nobody needs."""

    inputs: Sequence[Array | None]
    weights: Sequence[Array] | None
    sums: Array


class Operation:
    """Reads and writes its ports, and remembers nothing from one batch to the next."""

    def __init__(self, ports: Ports) -> None:
        self.inputs, self.weights, self.sums, self.training = ports

    def forward(self) -> None:
        """Write the sums."""
        raise NotImplementedError

    def backward(self, gradients: Gradients) -> None:
        """From the gradient at the sums, write those at the inputs and weights."""
        raise NotImplementedError
