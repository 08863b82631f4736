"""The numbers of a finished forward pass, node by node."""

import numpy as np

from playground.engine.forward import ForwardPass, Quantity
from playground.engine.weights import Weights
from playground.nn.arrays import PAPER_ZERO, Array
from playground.nn.normalisation import Normalise
from playground.nn.operation import Operation


class Reading:
    """A node's values are (N, *shape), for the N examples of the batch."""

    def __init__(self, forward: ForwardPass, weights: Weights) -> None:
        self.forward, self.plan, self.size = forward, forward.plan, forward.batch
        self.weights = weights  # those that the pass was made with

    def values(self, node_id: str, quantity: Quantity = "outputs") -> Array:
        return self.forward.read(node_id, quantity)

    def sums(self, node_id: str) -> Array:
        """What is zero on paper, and so counts as zero at a threshold, is given as zero."""
        sums = self.values(node_id, "sums")
        return np.where(np.abs(sums) <= PAPER_ZERO[sums.dtype], 0, sums)

    def operation(self, node_id: str) -> Operation:
        return self.forward.operations[self.plan.places[node_id].stage]

    def standardised(self, node_id: str) -> Array:
        """The inputs of a batch norm, less their mean and over their deviation."""
        operation = self.operation(node_id)
        assert isinstance(operation, Normalise)
        return self.forward.node_view(operation.standard.reshape(-1, self.size), node_id)

    def gates(self, node_id: str) -> Array | None:
        """What dropout, or a switch, multiplies a node's activations by; None if nothing does."""
        gate = self.forward.signals[self.plan.places[node_id].stage].gate
        if gate is None:
            return None
        return self.forward.node_view(np.broadcast_to(gate, (len(gate), self.size)), node_id)
