"""The bundled MNIST digits, by Yann LeCun, Corinna Cortes and Christopher Burges."""

import gzip
from functools import cache

import numpy as np

from playground.arrays import Array
from playground.bundled import RESOURCES

TRAINING_DIGITS = 60_000  # the 10,000 test digits follow them
SIDE, BOX, CENTRE = 28, 20, 14  # each digit fits a box, and has its centre of mass at this index


@cache
def read_mnist() -> tuple[Array, Array]:
    """All (70000, 1, 28, 28) pictures as bytes, and their digits."""
    pictures = _joined("images-idx3", header=16).reshape(-1, 1, 28, 28)
    return pictures, _joined("labels-idx1", header=8).astype(int)


def _joined(name: str, header: int) -> Array:
    folder = RESOURCES / "data" / "mnist"
    files = [(folder / f"{part}-{name}-ubyte.gz").read_bytes() for part in ("train", "t10k")]
    return np.concatenate(
        [np.frombuffer(gzip.decompress(file), np.uint8, offset=header) for file in files]
    )
