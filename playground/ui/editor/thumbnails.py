"""The units' heat maps as images, coloured all at once and kept until the weights change."""

from collections.abc import Mapping
from itertools import accumulate

import numpy as np
from PySide6.QtGui import QImage

from playground.nn.arrays import Array
from playground.ui.colours import signed_image


def thumbnails_of(maps: Mapping[str, Array]) -> dict[str, list[QImage]]:
    """By node id, an image for each unit. A unit that goes beyond ±1 is scaled down to fit."""
    if not maps:
        return {}
    stack = np.concatenate([*maps.values()])
    number, height, width = stack.shape
    with np.errstate(invalid="ignore"):
        stack /= np.maximum(np.abs(stack).max(axis=(1, 2), keepdims=True), 1)
    strip = signed_image(stack.reshape(-1, width))
    images = [strip.copy(0, unit * height, width, height) for unit in range(number)]
    ends = accumulate(map(len, maps.values()))
    return {node: images[end - len(maps[node]) : end] for node, end in zip(maps, ends, strict=True)}
