"""Weighted sums: a whole layer of units as one matrix product."""

from collections.abc import Iterator

from playground.nn.calls import Call, product
from playground.nn.operation import Gradients, Operation


class Dense(Operation):
    """sum_j = Σ_i w_ij a_i, where the last a_i is a constant 1 and its weight is the bias.

    Inputs are (sources + 1, N), weights (sources + 1, units) and sums (units, N). Going forward,
    weights and sums may have a leading axis, to try many weight vectors at once.
    """

    def forward_calls(self) -> Iterator[Call]:
        (activations,), (matrix,) = self.inputs, self.weights
        yield product(matrix.mT, activations, out=self.sums)

    def backward_calls(self, gradients: Gradients) -> Iterator[Call]:
        (activations,), (matrix,) = self.inputs, self.weights
        (at_inputs,), at_weights, at_sums = gradients
        if at_weights is not None:
            # ∂L/∂w_ij = Σ over the batch of a_i ∂L/∂sum_j
            yield product(activations, at_sums.T, out=at_weights[0])
        if at_inputs is not None:
            # ∂L/∂a_i = Σ_j w_ij ∂L/∂sum_j, for all but the constant
            yield product(matrix[:-1], at_sums, out=at_inputs)
