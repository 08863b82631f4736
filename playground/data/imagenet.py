"""ImageNet's classes, and the way that photos are cropped for networks trained on it."""

from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from playground.arrays import Array
from playground.bundled import RESOURCES

if TYPE_CHECKING:
    from PIL.Image import Image

CROP_SHARE = 0.95  # of the shorter side
SAMPLES = {"cat.jpg": "tabby", "coffee.jpg": "espresso", "camera.png": "tripod"}


@cache
def imagenet_classes() -> tuple[str, ...]:
    return tuple((RESOURCES / "data" / "imagenet-classes.txt").read_text("utf-8").splitlines())


def centre_of(photo: "Image", side: int) -> Array:
    """(3, side, side) bytes. For a side of 224, the shorter side is first resized to 235."""
    shorter = int(side / CROP_SHARE)
    size = [max(int(shorter * own / min(photo.size)), shorter) for own in photo.size]
    left, top = (round((own - side) / 2) for own in size)
    across, down = photo.width / size[0], photo.height / size[1]
    # Resizing only what is kept gives the same pixels, and a long thin picture costs no more.
    box = (left * across, top * down, (left + side) * across, (top + side) * down)
    return np.asarray(photo.convert("RGB").resize((side, side), box=box)).transpose(2, 0, 1).copy()


def sample_photos(side: int) -> tuple[Array, Array]:
    """The bundled photos and their classes."""
    from playground.data.photos import FOLDER  # it brings Pillow, which start-up spares
    from playground.data.pictures import read_picture

    photos = [centre_of(read_picture(FOLDER / name), side) for name in SAMPLES]
    return np.stack(photos), np.array([imagenet_classes().index(each) for each in SAMPLES.values()])
