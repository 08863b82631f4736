"""Optimisers: from the gradient g to the step that is subtracted from the weights.

A formula's further arguments are running values that it keeps for each weight. They start at zero,
and it returns their new values after the step. By keyword, it asks for what it needs of `OFFERED`.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from inspect import signature
from typing import TypeVar

from playground import tensor as T
from playground.nn.definitions import same_shape
from playground.nn.registry import Registry, label_of
from playground.tensor import Tensor
from playground.tensor.functions import mixes_cells

Formula = TypeVar("Formula", bound=Callable[..., Tensor | tuple[Tensor, ...]])
# `t` is the update's number, from 1. `weight_decay` is 0 for biases.
OFFERED = ("rate", "t", "weights", "momentum", "weight_decay")
_ARGUMENTS = f"the gradient, then its running values, and then any of {', '.join(OFFERED)}"
EPSILON = 1e-8  # keeps a division by a root mean square of zero finite


@dataclass(frozen=True, eq=False)
class Optimiser:
    formula: Callable[..., Tensor | tuple[Tensor, ...]]
    label: str
    memories: tuple[str, ...]  # the names of its running values
    needs: tuple[str, ...]  # of `OFFERED`
    own: bool  # the user's, so it may give a step even where there has never been a gradient
    pytorch: str  # its class in `torch.optim`

    @cached_property
    def joint(self) -> bool:
        """Whether a weight's step depends on other weights, as with the gradient's length."""
        vector, number = Tensor.made((12,)), Tensor.made(())
        offered = dict.fromkeys(OFFERED, number) | {"weights": vector, "weight_decay": vector}
        return mixes_cells(self(vector, [vector] * len(self.memories), offered))

    def __call__(
        self, gradient: Tensor, memory: Sequence[Tensor], offered: Mapping[str, Tensor]
    ) -> tuple[Tensor, ...]:
        """The step, then the new running values."""
        given = self.formula(gradient, *memory, **{name: offered[name] for name in self.needs})
        return given if isinstance(given, tuple) else (given,)


OPTIMISERS = Registry[Optimiser]("optimiser")


def optimiser(
    name: str = "", label: str = "", *, pytorch: str = ""
) -> Callable[[Formula], Formula]:
    """Add a formula to the optimisers."""
    definition = OPTIMISERS.define(name)

    def register(formula: Formula) -> Formula:
        arguments = [*signature(formula).parameters.values()][1:]
        needs = tuple(each.name for each in arguments if each.name in OFFERED)
        memories = tuple(
            each.name for each in arguments if each.name not in needs and each.default is each.empty
        )
        if [each.name for each in arguments[: len(memories)]] != [*memories]:
            raise definition.fault(f"It must take {_ARGUMENTS}.")

        def check(given: Tensor | tuple[Tensor, ...], g: Tensor, *_: Tensor) -> str | None:
            values = given if isinstance(given, tuple) else (given,)
            if len(values) != 1 + len(memories):
                wanted = ", ".join(["step", *memories])
                return f"It must end with `return {wanted}`, as it takes {_ARGUMENTS}."
            return next(filter(None, (same_shape(value, g) for value in values)), None)

        watched = definition.watched(formula, check)
        entry = Optimiser(
            watched, label or label_of(name), memories, needs, definition.own, pytorch
        )
        definition.try_out(lambda: entry.joint)
        OPTIMISERS.add(definition, entry)
        return formula

    return register


@optimiser("sgd", "SGD", pytorch="SGD")
def gradient_descent(g: Tensor, *, rate: Tensor) -> Tensor:
    return rate * g


@optimiser("momentum", pytorch="SGD")
def with_momentum(g: Tensor, v: Tensor, *, rate: Tensor, momentum: Tensor) -> tuple[Tensor, ...]:
    v = momentum * v + g
    return rate * v, v


@optimiser("rmsprop", "RMSProp", pytorch="RMSprop")
def rms_prop(g: Tensor, s: Tensor, *, rate: Tensor) -> tuple[Tensor, ...]:
    s = 0.99 * s + 0.01 * g**2
    return rate * g / (T.sqrt(s) + EPSILON), s


@optimiser("adam", pytorch="Adam")
def adam(g: Tensor, m: Tensor, s: Tensor, *, rate: Tensor, t: Tensor) -> tuple[Tensor, ...]:
    m = 0.9 * m + 0.1 * g
    s = 0.999 * s + 0.001 * g**2
    # Both means began at zero, and would be too small at first.
    m_hat, s_hat = T.named(m / (1 - 0.9**t), "m̂"), T.named(s / (1 - 0.999**t), "ŝ")
    return rate * m_hat / (T.sqrt(s_hat) + EPSILON), m, s


@optimiser("adamw", "AdamW", pytorch="AdamW")
def adam_w(
    g: Tensor,
    m: Tensor,
    s: Tensor,
    *,
    rate: Tensor,
    t: Tensor,
    weights: Tensor,
    weight_decay: Tensor,
) -> tuple[Tensor, ...]:
    """The decay goes straight to the weights, where an L2 penalty would be rescaled by Adam."""
    step, m, s = adam(g, m, s, rate=rate, t=t)
    return step + rate * weight_decay * weights, m, s
