"""The kinds of node. Each entry holds its settings, shape rule, weights and operation.

The palette, forms, files, `--set` and the gradient tests all read this one table.
"""

from typing import get_args

from playground.graph.kinds.base import BaseKind, ShapeError, shape_text
from playground.graph.kinds.pictures import (
    Convolution,
    GlobalPooling,
    LocallyConnected,
    Pooling,
    ResponseNorm,
)
from playground.graph.kinds.prototypes import KohonenMap, RadialBasis
from playground.graph.kinds.units import (
    Add,
    BatchNorm,
    Concatenate,
    Dropout,
    Feature,
    Input,
    Neurons,
)

Kind = (
    Input | Neurons | Convolution | Pooling | GlobalPooling | Dropout | BatchNorm | Add
    | Concatenate | Feature | LocallyConnected | ResponseNorm | RadialBasis | KohonenMap
)  # fmt: skip
KINDS: dict[str, type[Kind]] = {kind.tag(): kind for kind in get_args(Kind)}

__all__ = [
    "KINDS", "Add", "BaseKind", "BatchNorm", "Concatenate", "Convolution", "Dropout", "Feature",
    "GlobalPooling", "Input", "Kind", "KohonenMap", "LocallyConnected", "Neurons", "Pooling",
    "RadialBasis", "ResponseNorm", "ShapeError", "shape_text",
]  # fmt: skip
