"""Layers that only move cells about."""

from itertools import permutations
from typing import Annotated

import numpy as np

from playground import tensor as T
from playground.fields import setting
from playground.nn.layers.base import Layer, ShapeError, layer
from playground.nn.parameters import Parameters
from playground.tensor import Tensor

FILLS = {"constant": "Zeros", "edge": "The edge", "reflect": "A mirror", "wrap": "The far side"}
ORDERS = {"".join(order): " × ".join(order).upper() for order in permutations("chw")}


@layer("pad", "Pad", "pad", icon="border-outside")
class Pad(Layer, frozen=True):
    """Puts a border around each map."""

    top: Annotated[int, setting("Top", "Rows added above.", 0, 64)] = 1
    bottom: Annotated[int, setting("Bottom", "Rows added below.", 0, 64)] = 1
    left: Annotated[int, setting("Left", "Columns added on the left.", 0, 64)] = 1
    right: Annotated[int, setting("Right", "Columns added on the right.", 0, 64)] = 1
    fill: Annotated[str, setting("Fill", "What the border shows.", choices=FILLS)] = "constant"

    def forward(self, own: Parameters, x: Tensor) -> Tensor:
        if len(x.shape) != 4:
            raise ShapeError("needs a picture, but receives a row of numbers.")
        borders = [(self.top, self.bottom), (self.left, self.right)]
        if self.fill == "constant":
            return T.pad(x, borders)
        for axis, (before, after) in enumerate(borders, 2):
            side = x.shape[axis]
            shown = np.pad(range(side), (before, after), self.fill)  # type: ignore[call-overload]
            lines = [x[*[slice(None)] * axis, at : at + 1] for at in shown.tolist()]
            x = T.concatenate([*lines[:before], x, *lines[before + side :]], axis)
        return x


@layer("rearrange", "Rearrange", "shape", icon="swap-horizontal")
class Rearrange(Layer, frozen=True):
    """Reads its values as maps of any size, swaps their axes, or lays them out in a row."""

    height: Annotated[int, setting("Height", "Of the maps. 0 keeps it as it is.", 0)] = 0
    width: Annotated[int, setting("Width", "Of the maps. 0 keeps it as it is.", 0)] = 0
    order: Annotated[
        str, setting("Order", "The new order of channels, height and width.", choices=ORDERS)
    ] = "chw"
    flatten: Annotated[bool, setting("Flatten", "Give a row of numbers.")] = False

    def forward(self, own: Parameters, x: Tensor) -> Tensor:
        height, width = x.shape[2:] or (1, 1)
        maps = x.reshape(x.shape[0], -1, self.height or height, self.width or width)
        maps = maps.transpose(0, *map("nchw".index, self.order))
        return T.flatten(maps) if self.flatten else maps
