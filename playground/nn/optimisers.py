"""Optimisers: from a gradient to the step that is subtracted from the weights.

All arrays are flat vectors with a cell for each weight, so nothing here knows about layers.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import ClassVar, Self

import numpy as np

from playground.nn.arrays import Array

EPSILON = 1e-8  # keeps a division by a root mean square of zero finite


class Optimiser:
    label: ClassVar[str]
    memories: ClassVar[int] = 0  # how many running vectors it keeps between updates

    def __init__(self, memory: Sequence[Array], momentum: float) -> None:
        self.memory = memory
        self.momentum = momentum

    def step(self, gradient: Array, rate: float, number: int, out: Array) -> None:
        """Write the step for update `number` (from 1) into `out`, which may be the gradient."""
        raise NotImplementedError

    def part(self, cells: slice) -> Self:
        """The same optimiser for some of the weights. It shares this one's memory."""
        return type(self)([vector[cells] for vector in self.memory], self.momentum)

    def flush(self) -> None:
        """Zero what has all but decayed: arithmetic on denormal numbers is very slow."""
        for vector in self.memory:
            vector *= np.abs(vector) > 1e-25


class GradientDescent(Optimiser):
    label = "SGD"

    def step(self, gradient: Array, rate: float, number: int, out: Array) -> None:
        np.multiply(gradient, _as_array(rate, gradient.dtype), out)


class Momentum(Optimiser):
    """v ← μ v + g; the step is α v."""

    label = "Momentum"
    memories = 1

    def step(self, gradient: Array, rate: float, number: int, out: Array) -> None:
        (velocity,) = self.memory
        velocity *= self.momentum
        velocity += gradient
        np.multiply(velocity, rate, out)


class RmsProp(Optimiser):
    """s ← 0.99 s + 0.01 g²; the step is α g / (√s + ε)."""

    label = "RMSProp"
    memories = 1
    decay = 0.99

    def step(self, gradient: Array, rate: float, number: int, out: Array) -> None:
        (mean_square,) = self.memory
        scratch = np.square(gradient)
        scratch *= 1 - self.decay
        _blend(mean_square, self.decay, scratch)
        np.divide(gradient, _root(mean_square, EPSILON, scratch), out)
        out *= rate


class Adam(Optimiser):
    """m ← 0.9 m + 0.1 g and s ← 0.999 s + 0.001 g²; the step is α m̂ / (√ŝ + ε).

    Both means start at zero. The hats undo that: m̂ = m / (1 - 0.9^t), ŝ = s / (1 - 0.999^t).
    """

    label = "Adam"
    memories = 2
    decays = (0.9, 0.999)

    def step(self, gradient: Array, rate: float, number: int, out: Array) -> None:
        mean, mean_square = self.memory
        first, second = self.decays
        _blend(mean, first, np.multiply(gradient, 1 - first, out))
        np.square(out, out)
        out *= (1 - second) / (1 - first) ** 2  # (0.1 g)² becomes 0.001 g²
        _blend(mean_square, second, out)
        # The hats are applied to the scalars, which saves two passes over the vectors.
        root = (1 - second**number) ** 0.5
        np.divide(mean, _root(mean_square, EPSILON * root, out), out)
        out *= rate * root / (1 - first**number)


@lru_cache(maxsize=1)
def _as_array(number: float, dtype: np.dtype[np.floating]) -> Array:
    """NumPy takes twice as long over a small array when it first has to convert a number."""
    return np.array(number, dtype)


def _blend(mean: Array, decay: float, news: Array) -> None:
    mean *= decay
    mean += news


def _root(values: Array, epsilon: float, out: Array) -> Array:
    """out ← √values + ε"""
    np.sqrt(values, out)
    out += epsilon
    return out


OPTIMISERS: dict[str, type[Optimiser]] = {
    "sgd": GradientDescent,
    "momentum": Momentum,
    "rmsprop": RmsProp,
    "adam": Adam,
}
