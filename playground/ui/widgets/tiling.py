"""Where the tiles of a mosaic lie, and where the channels lie in a tile."""

from functools import lru_cache
from math import ceil, sqrt
from typing import NamedTuple

import numpy as np

from playground.arrays import Array, Shape

MARGIN = 2  # room for the ring around the selected tile
SCROLL_BAR = 9
MOST_CHANNELS = 16  # that are laid side by side in a tile
MOST_SINGLE_CELLS = 4_096


class Tiling(NamedTuple):
    columns: int
    rows: int  # that fit on screen
    width: int  # of a tile, in pixels
    height: int
    across: int  # from one tile to the next
    down: int
    left: int
    spare: int  # the height that the rows leave empty


def tiling_of(count: int, cells: Shape, room: Shape, caption: int, sides: range) -> Tiling:
    """The largest tiles that all fit. If their longer side would be below `sides`, they scroll.

    `cells` and `room` are heights and widths: of a tile in cells, and of the mosaic in pixels.
    """
    high, wide = cells
    gap, longer = 3 if high * wide == 1 else 5, max(cells)
    room_down, room_across = (side - 2 * MARGIN + gap for side in room)
    columns = np.arange(1, min(count, 256) + 1)
    lines = -(-count // columns)
    zooms = np.minimum(
        (room_across // columns - gap) / wide, (room_down // lines - gap - caption) / high
    ).clip(max=sides.stop / longer)
    fullness = count / (columns * lines)  # 5 + 5 looks better than 4 + 4 + 2
    zoom = float(zooms[(zooms * fullness).argmax()])
    if zoom * longer < sides.start:
        zoom = float(zooms.max())
    if count > 1 and zoom * longer < sides.start:
        zoom, room_across = sides.start / longer, room_across - SCROLL_BAR
    width, height = max(int(wide * zoom + 1e-6), 1), max(int(high * zoom + 1e-6), 1)
    across, down = width + gap, height + gap + caption
    fitting = min(max(room_across // across, 1), count)
    rows = ceil(count / fitting)
    if rows * down <= room_down:  # even out the rows
        fitting = ceil(count / rows)
    left = MARGIN + max(room_across - fitting * across, 0) // 2
    rows = min(max(room_down // down, 1), rows)
    return Tiling(fitting, rows, width, height, across, down, left, max(room_down - rows * down, 0))


def spread(cells: int, pixels: int) -> Array:
    """For each pixel of a side, the cell that it shows."""
    return np.arange(pixels) * cells // pixels


@lru_cache(maxsize=128)
def side_by_side(shape: Shape) -> Array:
    """Lay out a tile's channels in a near square: (channel, row, column) for each of its cells.

    Between the channels, all three are -1.
    """
    channels, height, width = shape
    gap = int(height * width > 1)
    channels = min(channels, MOST_CHANNELS if gap else MOST_SINGLE_CELLS)
    columns = ceil(sqrt(channels))
    rows = ceil(channels / columns)
    down, row = np.divmod(np.arange(rows * (height + gap) - gap)[:, None], height + gap)
    across, column = np.divmod(np.arange(columns * (width + gap) - gap), width + gap)
    channel = down * columns + across
    real = (channel < channels) & (row < height) & (column < width)
    return np.where(real, np.broadcast_arrays(channel, row, column), -1)
