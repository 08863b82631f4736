"""Everything random follows from one seed."""

import zlib

import numpy as np


def stream(seed: int, purpose: str, *position: int) -> np.random.Generator:
    """The random numbers for one purpose at one position in a run.

    Nothing is carried from one draw to the next, so a run can resume anywhere, and drawing
    for one purpose cannot disturb another.
    """
    return np.random.default_rng([seed, zlib.crc32(purpose.encode()), *position])
