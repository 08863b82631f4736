"""The numbers of a finished forward pass, node by node."""

import numpy as np

from playground.arrays import PAPER_ZERO, Array
from playground.engine.passes import Pass
from playground.engine.recording import Quantity
from playground.engine.weights import Weights


class Reading:
    """A node's values are (N, *shape), for the N examples of the batch."""

    training = False

    def __init__(self, forward: Pass, weights: Weights) -> None:
        self.forward, self.plan, self.size = forward, forward.plan, forward.batch
        self.weights = weights  # those that the pass was made with

    def values(self, node_id: str, quantity: Quantity = "outputs") -> Array:
        return self.forward.read(node_id, quantity)

    def sums(self, node_id: str) -> Array:
        """What is zero on paper, and so counts as zero at a threshold, is given as zero."""
        sums = self.values(node_id, "sums")
        return np.where(np.abs(sums) <= PAPER_ZERO[sums.dtype], 0, sums)

    def deviations(self, node_id: str) -> tuple[Array, Array, bool]:
        """Of a batch norm: each channel's mean and deviation, and whether they are the batch's."""
        node, plan = self.plan.graph[node_id], self.plan
        x = self.values(plan.graph.links_into[node_id][0].source)
        others = (0, *range(2, x.ndim))
        own = self.training and plan.learns(plan.places[node_id].stage) and x[:, 0].size > 1
        mean, variance = (self.weights[node.key(name)] for name in ("mean", "variance"))
        if own:
            mean, variance = x.mean(others), x.var(others)
        return mean, np.sqrt(variance + node.kind.epsilon), own  # type: ignore[attr-defined]

    def standardised(self, node_id: str) -> Array:
        """The inputs of a batch norm, less their mean and over their deviation."""
        x = self.values(self.plan.graph.links_into[node_id][0].source)
        mean, deviation, _ = self.deviations(node_id)
        return np.asarray(((x.swapaxes(1, -1) - mean) / deviation).swapaxes(1, -1))

    def gates(self, node_id: str) -> Array | None:
        return self.forward.gates(node_id)
