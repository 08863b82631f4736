"""Weighted sums: a whole layer of units as one matrix product."""

import numpy as np

from playground.nn.operation import Gradients, Operation, Ports


class Dense(Operation):
    """sum_j = Σ_i w_ij a_i, where the last a_i is a constant 1 and its weight is the bias.

    Inputs are (sources + 1, N), weights (sources + 1, units) and sums (units, N). Going forward,
    weights and sums may have a leading axis, to try many weight vectors at once.
    """

    def __init__(self, ports: Ports) -> None:
        super().__init__(ports)
        (self.activations,), (matrix,) = ports.inputs, ports.weights
        self.by_unit = matrix.mT
        self.without_biases = matrix[..., :-1, :]
        # `dot` is the quicker call, but only `matmul` knows about a leading axis.
        self.product = np.ndarray.dot if matrix.ndim == 2 else np.matmul

    def forward(self) -> None:
        self.product(self.by_unit, self.activations, self.sums)

    def backward(self, gradients: Gradients) -> None:
        (at_inputs,), at_weights, at_sums = gradients
        if at_weights is not None:
            # ∂L/∂w_ij = Σ over the batch of a_i ∂L/∂sum_j
            self.activations.dot(at_sums.T, at_weights[0])
        if at_inputs is not None:
            # ∂L/∂a_i = Σ_j w_ij ∂L/∂sum_j
            self.without_biases.dot(at_sums, at_inputs)
