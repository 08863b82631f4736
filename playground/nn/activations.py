"""Activation functions: from a layer's sums, (N, units), to its outputs."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from playground import tensor as T
from playground.arrays import Array
from playground.nn.registry import Registry, label_of
from playground.tensor import Tensor
from playground.tensor.functions import Function
from playground.tensor.replay.replay import computed
from playground.tensor.tensor import in_order

Formula = Callable[[Tensor], Tensor]
LEAK = 0.01


@dataclass(frozen=True, eq=False)
class Activation:
    formula: Formula
    label: str
    low: int  # the target that means "no" at such an output; "yes" is always 1
    threshold: bool  # flat on both sides of a jump, so no gradient gets through
    rectifier: bool  # passes about half of its input, so wants larger first weights
    pytorch: str  # how a script writes it, with a gap for the sums

    @cached_property
    def joint(self) -> bool:
        """Whether the units of a layer depend on each other."""
        made_by = (step.primitive for step in in_order([self.formula(Tensor.made((2, 3)))]))
        return any(each and each.shape and not isinstance(each, Function) for each in made_by)

    def __call__(self, sums: Array) -> Array:
        return computed(self.formula, sums)

    def slope(self, sums: Array) -> Array:
        """g'(sums), for an activation that treats each unit alone."""
        return computed(self.derivative, sums)

    def derivative(self, x: Tensor) -> Tensor:
        return T.gradient(self.formula(x), [x])[0]


ACTIVATIONS = Registry[Activation]("activation")


def activation(
    name: str,
    label: str = "",
    *,
    low: int = 0,
    threshold: bool = False,
    rectifier: bool = False,
    pytorch: str = "",
) -> Callable[[Formula], Formula]:
    """Add a formula to the activations. Its derivative follows from it."""

    def register(formula: Formula) -> Formula:
        entry = Activation(formula, label or label_of(name), low, threshold, rectifier, pytorch)
        ACTIVATIONS.add(name, entry)
        return formula

    return register


@activation("step", threshold=True, pytorch="step({})")
def step(x: Tensor) -> Tensor:
    return x >= 0


@activation("sign", low=-1, threshold=True, pytorch="sign({})")
def sign(x: Tensor) -> Tensor:
    return 2 * (x >= 0) - 1


@activation("identity", low=-1, pytorch="{}")
def identity(x: Tensor) -> Tensor:
    return x


activation("sigmoid", pytorch="torch.sigmoid({})")(T.sigmoid)


@activation("tanh", low=-1, pytorch="torch.tanh({})")
def tanh(x: Tensor) -> Tensor:
    return T.tanh(x)


@activation("hard_tanh", low=-1, pytorch="F.hardtanh({})")
@T.function(lambda g, y, x: (g * (abs(x) < 1),))
def hard_tanh(x: Tensor) -> Tensor:
    return T.clip(x, -1, 1)


activation("relu", "ReLU", rectifier=True, pytorch="F.relu({})")(T.relu)


@activation("leaky_relu", "Leaky ReLU", rectifier=True, pytorch=f"F.leaky_relu({{}}, {LEAK})")
@T.function(lambda g, y, x: (g * T.maximum(x > 0, LEAK),))
def leaky_relu(x: Tensor) -> Tensor:
    return T.maximum(x, LEAK * x)


@activation("elu", "ELU", low=-1, rectifier=True, pytorch="F.elu({})")
@T.function(onnx="Elu")
def elu(x: Tensor) -> Tensor:
    return T.maximum(x, 0) + T.exp(T.minimum(0, x)) - 1


@activation("gelu", "GELU", rectifier=True, pytorch="F.gelu({})")
def gelu(x: Tensor) -> Tensor:
    """x times the chance that a standard normal number lies below x."""
    return x * (1 + T.erf(x / 2**0.5)) / 2


@activation("silu", "SiLU", rectifier=True, pytorch="F.silu({})")
def silu(x: Tensor) -> Tensor:
    return x * T.sigmoid(x)


activation("softplus", rectifier=True, pytorch="F.softplus({})")(T.softplus)
activation("softmax", pytorch="F.softmax({}, dim=1)")(T.softmax)
activation("log_softmax", pytorch="F.log_softmax({}, dim=1)")(T.log_softmax)
