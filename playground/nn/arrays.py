"""How arrays are laid out.

Users and files see examples first: (N, features) or (N, C, H, W). Inside a pass the batch is
the *last* axis: a layer is (units, N) and a picture is (H, C, W, N). Each unit is then one
contiguous row, and the rows of a picture that a filter covers are one contiguous matrix.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Shape = tuple[int, ...]  # of one example: (units,) or (C, H, W)

# A sum this close to zero is zero on paper: 0.3 - 0.1 - 0.2 comes out as -2.8e-17.
PAPER_ZERO: dict[np.dtype[Any], float] = {np.dtype("float64"): 1e-10, np.dtype("float32"): 1e-6}


def as_maps(rows: Array, shape: Shape) -> Array:
    """View (size, N) as (H, C, W, N). A layer counts as a 1×1 picture of many channels."""
    channels, height, width = (*shape, 1, 1)[:3]
    return rows.reshape((height, channels, width, rows.shape[-1]), copy=False)


def examples_first(rows: Array, shape: Shape) -> Array:
    """View (size, N) as users see it: (N, *shape)."""
    return rows.T if len(shape) == 1 else as_maps(rows, shape).transpose(3, 1, 0, 2)


def row_numbers(shape: Shape) -> Array:
    """For each value of an example, in (C, H, W) order, its row inside a pass."""
    return examples_first(np.arange(np.prod(shape))[:, None], shape).ravel()
