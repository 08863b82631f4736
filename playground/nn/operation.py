"""What every layer's arithmetic looks like from outside."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from playground.nn.arrays import Array
from playground.nn.calls import Call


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
    """Reads and writes its ports, and remembers nothing from one batch to the next.

    Most operations define `forward` and `backward`. The busiest list their NumPy calls instead,
    so that the views and work arrays are made once rather than for every batch.
    """

    def __init__(self, ports: Ports) -> None:
        self.inputs, self.weights, self.sums, self.training = ports

    def forward(self) -> None:
        """Write the sums."""
        raise NotImplementedError

    def backward(self, gradients: Gradients) -> None:
        """From the gradient at the sums, write those at the inputs and weights."""
        raise NotImplementedError

    def forward_calls(self) -> Iterator[Call]:
        yield self.forward

    def backward_calls(self, gradients: Gradients) -> Iterator[Call]:
        yield partial(self.backward, gradients)
