"""The sliding window under both convolution and pooling."""

from typing import NamedTuple

import numpy as np

from playground.nn.arrays import Array


class Window(NamedTuple):
    """A square that slides over (H, C, W, N) maps."""

    size: int
    stride: int
    padding: int
    overhang: int = 0  # more padding, at the bottom and the right only

    @property
    def padded(self) -> bool:
        return bool(self.padding or self.overhang)

    def places(self, side: int) -> int:
        """How many times it fits along a side: the side of the output."""
        return (side + 2 * self.padding + self.overhang - self.size) // self.stride + 1

    def tap(self, offset: int, places: int) -> slice:
        """The cells of a padded side that lie `offset` into the window, one for each place."""
        return slice(offset, offset + (places - 1) * self.stride + 1, self.stride)

    def taps(self, padded: Array, sums: Array) -> list[Array]:
        """For each cell of the window in reading order, what it sees in all its places at once."""
        height, _, width, _ = sums.shape
        return [
            padded[self.tap(row, height), :, self.tap(column, width)]
            for row, column in np.ndindex(self.size, self.size)
        ]

    def frame(self, maps: Array, fill: float = 0) -> tuple[Array, Array]:
        """New maps with a border of padding, and the view of what lies inside the border."""
        height, channels, width, batch = maps.shape
        border, extra = self.padding, 2 * self.padding + self.overhang
        shape = (height + extra, channels, width + extra, batch)
        padded = np.full(shape, fill, maps.dtype)
        return padded, padded[border : border + height, :, border : border + width]
