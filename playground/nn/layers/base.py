"""What all layers have in common, and the table of them."""

from collections.abc import Callable, Sequence
from functools import lru_cache
from inspect import signature
from typing import Annotated, Any, ClassVar, TypeVar, cast

import msgspec
from msgspec import Struct

from playground.arrays import Shape
from playground.errors import PlaygroundError
from playground.fields import setting
from playground.nn.activations import ACTIVATIONS
from playground.nn.parameters import Parameter, Parameters
from playground.nn.registry import Registry, label_of
from playground.tensor import Tensor

_ACTIVATION_HELP = "The function that turns a unit's weighted sum into its output."
KEEP_HELP = (
    "Dropout: the chance that a unit takes part in a training step. At all other times every "
    "unit takes part and what it sends on is multiplied by this. 1 means no dropout."
)

AnyActivation = Annotated[str, setting("Activation", _ACTIVATION_HELP, choices=lambda: ACTIVATIONS)]
UnitActivation = Annotated[str, setting("Activation", _ACTIVATION_HELP, choices=lambda: {
    name: entry for name, entry in ACTIVATIONS.items() if not entry.joint})]  # fmt: skip
HasBias = Annotated[bool, setting("Bias", "Add a learned constant to each sum.", advanced=True)]


class ShapeError(PlaygroundError):
    """A node cannot work on what flows into it. The message follows the node's name."""


class Layer(Struct, frozen=True, tag_field="kind", forbid_unknown_fields=True):
    """A layer is its settings and one formula, `forward(self, own, x)`.

    x is a batch: (N, units) or (N, C, H, W). The formula takes its parameters from `own`. A setting
    named `activation` is applied to its result. Shapes and gradients follow from the formula.
    """

    label: ClassVar[str]
    prefix: ClassVar[str]  # of the names that new nodes get
    most_sources: ClassVar[int | None]
    forward: ClassVar[Callable[..., Tensor]]

    @classmethod
    def tag(cls) -> str:
        """Its name in files and scripts."""
        return str(cls.__struct_config__.tag)

    def output_shape(self, sources: Sequence[Shape]) -> Shape:
        return _tried(self, *sources)[0]

    def parameters(self, sources: Sequence[Shape]) -> tuple[Parameter, ...]:
        return _tried(self, *sources)[1]


LAYERS = Registry[type[Layer]]("layer")
LayerType = TypeVar("LayerType", bound=type[Layer])


def layer(name: str, label: str = "", prefix: str = "") -> Callable[[LayerType], LayerType]:
    """Add a class to the layers. The palette, the inspector, files and `--set` find it there."""

    def register(given: LayerType) -> LayerType:
        _, _, *sources = signature(given.forward).parameters.values()
        any_number = any(source.kind is source.VAR_POSITIONAL for source in sources)
        namespace = {
            "__doc__": given.__doc__,
            "label": label or label_of(name),
            "prefix": prefix or name.replace("-", "_"),
            "most_sources": None if any_number else len(sources),
        }
        fields = [_described(field) for field in msgspec.structs.fields(given)]
        tagged = msgspec.defstruct(
            given.__name__, fields, bases=(given,), module=given.__module__, namespace=namespace,
            tag=name,
        )  # fmt: skip
        LAYERS.add(name, cast(LayerType, tagged))
        return cast(LayerType, tagged)

    return register


def _described(field: msgspec.structs.FieldInfo) -> tuple[str, Any, Any]:
    """A plain `units: int = 4` becomes a setting too."""
    described = field.type
    if described is str and field.name == "activation":
        described = AnyActivation
    elif described in (int, float, bool, str):
        described = Annotated[described, setting(label_of(field.name), "")]
    return field.name, described, field.default


@lru_cache(maxsize=1024)
def _tried(kind: Layer, *sources: Shape) -> tuple[Shape, tuple[Parameter, ...]]:
    """Record the formula on unknowns, to see what it gives and which parameters it asks for."""
    batch, asked = 7, dict[Parameter, Tensor]()
    own = Parameters(lambda wanted: asked.setdefault(wanted, Tensor.made(wanted.shape)), True)
    try:
        shape = kind.forward(own, *(Tensor.made((batch, *source)) for source in sources)).shape
    except PlaygroundError:
        raise
    except Exception as error:  # a plugin's formula may raise anything
        raise ShapeError(f"cannot work on {listed(sources)}: {error}.") from error
    if len(shape) not in (2, 4) or shape[0] != batch or min(shape) < 1:
        raise ShapeError("must give a row of numbers, or maps, for each example.")
    return shape[1:], tuple(asked)


def shape_text(shape: Shape) -> str:
    return "×".join(map(str, shape))


def listed(shapes: Sequence[Shape]) -> str:
    return " and ".join(map(shape_text, shapes))
