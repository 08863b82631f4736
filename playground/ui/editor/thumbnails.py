"""The small images on tiles and cards, kept for as long as the responses that they show."""

from functools import cached_property
from itertools import accumulate
from math import ceil, sqrt

import numpy as np
from PySide6.QtGui import QImage

from playground.arrays import Array
from playground.explain.spaces.responses import Responses
from playground.graph.model import Node
from playground.nn.layers import Input
from playground.ui.colours import picture_image, signed_image

MOST_MAPS = 16
MOST_MAP_SIDE = 64


class Thumbnails:
    def __init__(self, responses: Responses) -> None:
        self._maps = responses.maps
        self._of_cards: dict[str, QImage] = {}

    @cached_property
    def of_units(self) -> dict[str, list[QImage]]:
        """By node id, a heat map for each unit. One that goes beyond ±1 is scaled down to fit."""
        if not (maps := self._maps):
            return {}
        stack = np.concatenate([*maps.values()])
        number, height, width = stack.shape
        with np.errstate(invalid="ignore"):
            stack /= np.maximum(np.abs(stack).max(axis=(1, 2), keepdims=True), 1)
        strip = signed_image(stack.reshape(-1, width))
        images = [strip.copy(0, unit * height, width, height) for unit in range(number)]
        ends = zip(maps, accumulate(map(len, maps.values())), strict=True)
        return {node: images[end - len(maps[node]) : end] for node, end in ends}

    def of_card(self, node: Node, values: Array | None) -> QImage | None:
        """Its values for the input on show, or else its units' heat maps."""
        if node.id not in self._of_cards:
            maps = self._maps.get(node.id) if node.kind.heat_maps else None
            if (shown := maps if values is None else values) is None:
                return None
            self._of_cards[node.id] = _card_image(node, shown)
        return self._of_cards[node.id]


def _card_image(node: Node, values: Array) -> QImage:
    """Every unit of a layer as a square of a grid, or the first maps side by side."""
    maps, gap = values[:, None, None], 0
    if values.ndim == 3:
        step = ceil(max(values.shape[1:]) / MOST_MAP_SIDE)
        maps, gap = values[:MOST_MAPS, ::step, ::step], 1
        if isinstance(node.kind, Input):
            return picture_image(maps)
    number, height, width = maps.shape
    across = ceil(sqrt(number))
    down = ceil(number / across)
    grid = np.zeros((down * across, height + gap, width + gap), maps.dtype)
    grid[:number, :height, :width] = maps
    mosaic = grid.reshape(down, across, height + gap, -1).swapaxes(1, 2)
    return signed_image(mosaic.reshape(down * (height + gap), -1), float(np.abs(maps).max()))
