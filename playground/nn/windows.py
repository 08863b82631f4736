"""The sliding window under both convolution and pooling."""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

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

    def slide(self, padded: Array, axis: int) -> Array:
        """A view in which `axis` runs over the window's places, and a new last one inside it."""
        views = sliding_window_view(padded, self.size, axis, writeable=True)
        return views[(slice(None),) * axis + (slice(None, None, self.stride),)]

    def cells(self, padded: Array) -> Array:
        """All that it sees in each of its places, as a view: (rows, C, columns, N, k, k)."""
        return self.slide(self.slide(padded, 0), 2)

    def frame(self, maps: Array, fill: float = 0) -> tuple[Array, Array]:
        """New maps with a border of padding, and the view of what lies inside the border."""
        height, channels, width, batch = maps.shape
        border, extra = self.padding, 2 * self.padding + self.overhang
        shape = (height + extra, channels, width + extra, batch)
        padded = np.full(shape, fill, maps.dtype)
        return padded, padded[border : border + height, :, border : border + width]


def taps(cells: Array) -> list[Array]:
    """For each cell of the window in reading order, what it sees in all its places at once."""
    offsets = range(cells.shape[-1])
    return [cells[..., row, column] for row in offsets for column in offsets]
