"""The built-in layers, in the order of the palette."""

# isort: off
from playground.graph.kinds.base import LAYERS, Layer, ShapeError, layer, shape_text
from playground.graph.kinds.units import Input, Neurons
from playground.graph.kinds.pictures import (
    Convolution,
    GlobalPooling,
    LocallyConnected,
    Pooling,
)
from playground.graph.kinds.regularising import BatchNorm, Dropout, ResponseNorm
from playground.graph.kinds.joins import Add, Concatenate, Feature
from playground.graph.kinds.prototypes import KohonenMap, RadialBasis

__all__ = [
    "LAYERS", "Add", "BatchNorm", "Concatenate", "Convolution", "Dropout",
    "Feature", "GlobalPooling", "Input", "KohonenMap", "Layer", "LocallyConnected",
    "Neurons", "Pooling", "RadialBasis", "ResponseNorm", "ShapeError", "layer", "shape_text",
]  # fmt: skip
