"""Saving a picture that a network made."""

from pathlib import Path

import numpy as np

from playground.arrays import Array
from playground.formats.atomic import replacing


def write_photo(picture: Array, path: Path) -> None:
    """(3, H, W) from 0 to 1, as a PNG of just those pixels."""
    from PIL import Image  # which start-up spares

    pixels = (255 * picture).round().astype(np.uint8).transpose(1, 2, 0)
    with replacing(path) as file:
        Image.fromarray(pixels).save(file, "PNG")
