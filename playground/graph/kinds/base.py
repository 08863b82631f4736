"""What all kinds of node have in common."""

from collections.abc import Sequence
from typing import Annotated, ClassVar

from msgspec import Struct

from playground.errors import PlaygroundError
from playground.fields import setting
from playground.nn.activations import ACTIVATIONS
from playground.nn.arrays import Shape
from playground.nn.initialisers import Block
from playground.nn.joins import Sum
from playground.nn.operation import Operation, Ports

_ACTIVATION_HELP = "The function that turns a unit's weighted sum into its output."
_UNIT_WISE = {name: entry for name, entry in ACTIVATIONS.items() if not entry.joint}
KEEP_HELP = (
    "Dropout: the chance that a unit takes part in a training step. At all other times every "
    "unit takes part and what it sends on is multiplied by this. 1 means no dropout."
)

AnyActivation = Annotated[str, setting("Activation", _ACTIVATION_HELP, choices=ACTIVATIONS)]
UnitActivation = Annotated[str, setting("Activation", _ACTIVATION_HELP, choices=_UNIT_WISE)]
HasBias = Annotated[bool, setting("Bias", "Add a learned constant to each sum.", advanced=True)]


class ShapeError(PlaygroundError):
    """A node cannot work on what flows into it. The message follows the node's name."""


class BaseKind(Struct, frozen=True, tag_field="kind", forbid_unknown_fields=True):
    label: ClassVar[str]
    prefix: ClassVar[str]  # of the names that new nodes get
    most_sources: ClassVar[int | None] = 1

    @classmethod
    def tag(cls) -> str:
        """Its name in files and scripts."""
        return str(cls.__struct_config__.tag)

    def output_shape(self, sources: Sequence[Shape]) -> Shape:
        return sources[0]

    def blocks(self, sources: Sequence[Shape]) -> list[Block]:
        """The weights that the node itself holds, in the order that its operation takes them."""
        return []

    def operation(self, ports: Ports) -> Operation:
        return Sum(ports)


def shape_text(shape: Shape) -> str:
    return "×".join(map(str, shape))
