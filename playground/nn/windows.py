"""The sliding window under both convolution and pooling."""

from typing import NamedTuple

import numpy as np

from playground.nn.arrays import Array


class Window(NamedTuple):
    """A square that slides over (H, C, W, N) maps."""

    size: int
    stride: int
    padding: int

    def places(self, side: int) -> int:
        """How many times it fits along a side: the side of the output."""
        return (side + 2 * self.padding - self.size) // self.stride + 1

    def tap(self, offset: int, places: int) -> slice:
        """The cells of a padded side that lie `offset` into the window, one for each place."""
        return slice(offset, offset + (places - 1) * self.stride + 1, self.stride)

    def frame(self, maps: Array, fill: float = 0) -> tuple[Array, Array]:
        """New maps with a border of padding, and the view of what lies inside the border."""
        height, channels, width, batch = maps.shape
        border = self.padding
        shape = (height + 2 * border, channels, width + 2 * border, batch)
        padded = np.full(shape, fill, maps.dtype)
        return padded, padded[border : border + height, :, border : border + width]
