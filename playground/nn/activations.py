"""Activation functions, each beside its derivative.

Arrays are (units, N). A function writes g(sums) into `out`. Its `backward` is the chain rule:
given the gradient of the loss at the outputs, it writes gradient × g'(sums) into `out`.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from playground.nn.arrays import PAPER_ZERO, Array
from playground.nn.calls import Call, row_by_row

LEAK = 0.01
ONE = np.ones((), np.float32)  # NumPy takes this twice as fast as the number 1


def step(sums: Array, out: Array) -> None:
    np.greater_equal(sums, -PAPER_ZERO[sums.dtype], out)


def sign(sums: Array, out: Array) -> None:
    step(sums, out)
    out *= 2
    out -= 1


def flat_backward(sums: Array, outputs: Array, gradient: Array, out: Array) -> None:
    out.fill(0)


def identity(sums: Array, out: Array) -> None:
    out[...] = sums


def identity_backward(sums: Array, outputs: Array, gradient: Array, out: Array) -> None:
    out[...] = gradient


def sigmoid(sums: Array, out: Array) -> None:
    np.negative(sums, out)
    np.exp(out, out)
    out += ONE
    np.reciprocal(out, out)


def sigmoid_backward(sums: Array, outputs: Array, gradient: Array, out: Array) -> None:
    # g' = o (1 - o) = o - o²
    np.square(outputs, out)
    np.subtract(outputs, out, out)
    out *= gradient


def tanh_backward(sums: Array, outputs: Array, gradient: Array, out: Array) -> None:
    # g' = 1 - o², so the result is gradient - gradient × o²
    np.square(outputs, out)
    out *= gradient
    np.subtract(gradient, out, out)


def hard_tanh(sums: Array, out: Array) -> None:
    sums.clip(-1, 1, out)


def hard_tanh_backward(sums: Array, outputs: Array, gradient: Array, out: Array) -> None:
    np.multiply(gradient, np.abs(sums) < 1 - PAPER_ZERO[sums.dtype], out)


def relu(sums: Array, out: Array) -> None:
    out.fill(0)  # NumPy compares with an array of zeros twice as fast as with the number 0
    np.maximum(sums, out, out=out)


def relu_backward(sums: Array, outputs: Array, gradient: Array, out: Array) -> None:
    np.multiply(gradient, sums > PAPER_ZERO[sums.dtype], out)


def leaky_relu(sums: Array, out: Array) -> None:
    np.multiply(sums, LEAK, out)
    np.maximum(sums, out, out=out)


def leaky_relu_backward(sums: Array, outputs: Array, gradient: Array, out: Array) -> None:
    np.greater(sums, PAPER_ZERO[sums.dtype], out)
    np.maximum(out, LEAK, out=out)
    out *= gradient


def softmax(sums: Array, out: Array) -> None:
    # Subtracting the largest sum changes no output and keeps exp from overflowing.
    np.subtract(sums, np.maximum.reduce(sums, axis=-2, keepdims=True), out)
    np.exp(out, out)
    out /= np.add.reduce(out, axis=-2, keepdims=True)


def softmax_backward(sums: Array, outputs: Array, gradient: Array, out: Array) -> None:
    # Every output depends on every sum: result_j = o_j (gradient_j - Σ_k gradient_k o_k)
    np.subtract(gradient, (gradient * outputs).sum(axis=-2, keepdims=True), out)
    out *= outputs


def log_softmax(sums: Array, out: Array) -> None:
    np.subtract(sums, np.maximum.reduce(sums, axis=-2, keepdims=True), out)
    out -= np.log(np.exp(out).sum(axis=-2, keepdims=True))


def log_softmax_backward(sums: Array, outputs: Array, gradient: Array, out: Array) -> None:
    # result_j = gradient_j - exp(o_j) Σ_k gradient_k
    np.subtract(gradient, np.exp(outputs) * gradient.sum(axis=-2, keepdims=True), out)


@dataclass(frozen=True)
class Activation:
    label: str
    forward: Callable[[Array, Array], object]
    backward: Callable[[Array, Array, Array, Array], None]
    low: int = 0  # the target that means "no" at such an output; "yes" is always 1
    threshold: bool = False  # flat on both sides of a jump, so no gradient gets through
    rectifier: bool = False  # passes about half of its input, so wants larger first weights
    joint: bool = False  # the units of a layer depend on each other

    def __call__(self, sums: Array) -> Array:
        outputs = np.empty_like(sums)
        with np.errstate(over="ignore"):
            self.forward(sums, outputs)
        return outputs

    def slope(self, sums: Array) -> Array:
        """g'(sums), for an activation that treats each unit alone."""
        slopes = np.empty_like(sums)
        self.backward(sums, self(sums), np.ones_like(sums), slopes)
        return slopes

    def forward_call(self, sums: Array, out: Array) -> Call:
        return (partial if self.joint else row_by_row)(self.forward, sums, out)

    def backward_call(self, sums: Array, outputs: Array, gradient: Array, out: Array) -> Call:
        return (partial if self.joint else row_by_row)(self.backward, sums, outputs, gradient, out)


ACTIVATIONS = {
    "step": Activation("Step", step, flat_backward, threshold=True),
    "sign": Activation("Sign", sign, flat_backward, low=-1, threshold=True),
    "identity": Activation("Identity", identity, identity_backward, low=-1),
    "sigmoid": Activation("Sigmoid", sigmoid, sigmoid_backward),
    "tanh": Activation("Tanh", np.tanh, tanh_backward, low=-1),
    "hard_tanh": Activation("Hard tanh", hard_tanh, hard_tanh_backward, low=-1),
    "relu": Activation("ReLU", relu, relu_backward, rectifier=True),
    "leaky_relu": Activation("Leaky ReLU", leaky_relu, leaky_relu_backward, rectifier=True),
    "softmax": Activation("Softmax", softmax, softmax_backward, joint=True),
    "log_softmax": Activation("Log softmax", log_softmax, log_softmax_backward, joint=True),
}
