"""How the face detector looks at a photo: through a small window, at every size."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from PIL.Image import Image, Resampling

from playground.arrays import Array

SIDE = 20
SHRINK = 1.2  # from one level of the pyramid to the next
BINS = 64  # of a window's histogram, which spans three deviations each way
PIECE = 256  # windows at a time, so that they stay in the processor's cache

# Three perpendicular unit vectors that span all planes a + b·row + c·column: (400, 3).
_PLANES = np.linalg.qr(
    np.column_stack([np.ones(SIDE * SIDE), *np.indices((SIDE, SIDE)).reshape(2, -1)])
)[0].astype(np.float32)


def pyramid(photo: Image) -> list[Array]:
    """The photo in grey, then ever smaller copies while a window still fits."""
    grey, levels = photo.convert("L"), list[Array]()
    while min(size := [round(side / SHRINK ** len(levels)) for side in grey.size]) >= SIDE:
        levels.append(np.asarray(grey.resize((size[0], size[1]), Resampling.BILINEAR)))
    return levels


def windows_of(level: Array) -> Array:
    """A view of every window, (tops, lefts, 20, 20)."""
    return sliding_window_view(level, (SIDE, SIDE))


def unlit(windows: Array) -> Array:
    """(N, 400): each window less the plane that fits it best, which is most of the lighting."""
    values = windows.reshape(len(windows), SIDE * SIDE).astype(np.float32)
    values -= values @ _PLANES @ _PLANES.T
    return values


def contrast_of(values: Array) -> Array:
    """The deviation of each unlit window, in grey levels."""
    deviations: Array = np.sqrt(np.einsum("ij,ij->i", values, values) / SIDE**2)
    return deviations


def equalised(values: Array) -> Array:
    """Unlit windows as (N, 20, 20) bytes: each pixel becomes the share that is darker than it."""
    scaled = values * (BINS / 6 / np.maximum(contrast_of(values), 1))[:, None]
    scaled += BINS / 2
    bins = scaled.clip(0, BINS - 1, out=scaled).astype(np.intp)
    bins += np.arange(len(bins))[:, None] * BINS  # one count then makes all the histograms
    counts = np.bincount(bins.ravel(), minlength=len(bins) * BINS).reshape(-1, BINS)
    darker = (2 * counts.cumsum(axis=1) - counts) * (255 / 2 / SIDE**2)
    levels: Array = darker.astype(np.uint8).take(bins, mode="wrap")
    return levels.reshape(-1, SIDE, SIDE)


def standardised(windows: Array) -> Array:
    """(N, 20, 20) windows as the network takes them."""
    starts = range(0, max(len(windows), 1), PIECE)
    return np.concatenate([equalised(unlit(windows[start : start + PIECE])) for start in starts])
