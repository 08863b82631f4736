"""ImageNet's classes, and the way that photos are cropped for networks trained on it."""

from functools import cache
from typing import Annotated

import numpy as np
from msgspec import Meta
from PIL.Image import Image

from playground.arrays import Array
from playground.bundled import RESOURCES
from playground.data.dataset import UNUSED, Dataset, Schema
from playground.data.photos import FOLDER
from playground.data.pictures import Preparation, read_picture
from playground.data.sources import Source

CROP_SHARE = 0.95  # of the shorter side
SAMPLES = {"cat.jpg": "tabby", "coffee.jpg": "espresso", "camera.png": "tripod"}

# Networks trained on ImageNet expect each colour standardised. A node of the id `standardise` does.
STANDARDISER = {
    "standardise_weight": np.ones(3),
    "standardise_bias": np.zeros(3),
    "standardise_running_mean": np.array([0.485, 0.456, 0.406]),
    "standardise_running_var": np.array([0.229, 0.224, 0.225]) ** 2,
}


@cache
def imagenet_classes() -> tuple[str, ...]:
    return tuple((RESOURCES / "data" / "imagenet-classes.txt").read_text("utf-8").splitlines())


def centre_of(photo: Image, side: int) -> Array:
    """(3, side, side) bytes. For a side of 224, the shorter side is first resized to 235."""
    shorter = int(side / CROP_SHARE)
    size = [max(int(shorter * own / min(photo.size)), shorter) for own in photo.size]
    left, top = (round((own - side) / 2) for own in size)
    across, down = photo.width / size[0], photo.height / size[1]
    # Resizing only what is kept gives the same pixels, and a long thin picture costs no more.
    box = (left * across, top * down, (left + side) * across, (top + side) * down)
    return np.asarray(photo.convert("RGB").resize((side, side), box=box)).transpose(2, 0, 1).copy()


class ImageNet(Source, frozen=True, tag="imagenet"):
    """ImageNet's thousand classes, without its pictures. A few photos are there to be looked at."""

    label = "ImageNet's classes"
    has_sets = False
    prepared_by = "imagenet"

    side: Annotated[int, Meta(ge=1, le=1_024)] = 224

    @property
    def schema(self) -> Schema:
        return Schema((3, self.side, self.side), imagenet_classes(), target_names=("class",))

    def load(self, seed: int) -> Dataset:
        photos = np.stack([centre_of(read_picture(FOLDER / name), self.side) for name in SAMPLES])
        answers = np.array([imagenet_classes().index(each) for each in SAMPLES.values()])
        return Dataset(self.schema, photos, answers, np.full(len(answers), UNUSED, np.uint8))


CENTRE_CROP = Preparation(lambda picture, source: centre_of(picture, source.schema.shape[1]))
