"""Pictures without faces: a few photos, and any number of made-up scenes."""

import string

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont

from playground.bundled import RESOURCES
from playground.data.dataset import TEST, TRAIN, TUNING
from playground.randomness import stream

FOLDER = RESOURCES / "data" / "faces"
PHOTOS = (
    "cat", "coffee", "brick", "grass", "gravel", "galaxies", "coins",
    "rocket", "temple",
    "tissue", "flower",
)  # fmt: skip
TRAINING_PHOTOS, MADE_UP = 7, 36
SIZE = 360  # of a made-up scene

# The scenes of each set. After the photos come the training photos tilted, then made-up scenes.
_TILTED = range(len(PHOTOS), len(PHOTOS) + 2 * TRAINING_PHOTOS)
SCENES = {
    TRAIN: (*range(TRAINING_PHOTOS), *range(_TILTED.start, _TILTED.stop + MADE_UP)),
    TUNING: (7, 8),
    TEST: (9, 10),
}


def scene(number: int) -> Image.Image:
    if number < len(PHOTOS):
        with Image.open(FOLDER / f"{PHOTOS[number]}.jpg") as photo:
            return photo.convert("L")
    if number in _TILTED:
        tilts, photo_number = divmod(number - _TILTED.start, TRAINING_PHOTOS)
        return scene(photo_number).rotate(30 * (tilts + 1), Image.Resampling.BILINEAR)
    random = stream(0, "scenery", number)
    made = (_clouds, _clutter, _clutter, _print)[number % 4](random)
    shaded = Image.blend(made, _clouds(random), random.uniform(0.05, 0.5))
    return shaded.filter(ImageFilter.GaussianBlur(random.uniform(0.4, 1.2)))


def _clouds(random: np.random.Generator) -> Image.Image:
    """Noise at every scale, the coarser the stronger, as in nature."""
    total, roughness = np.zeros((SIZE, SIZE), np.float32), random.uniform(0.1, 0.6)
    for cells in (6, 12, 24, 48, 96):
        noise = Image.fromarray(random.standard_normal((cells, cells), np.float32))
        total += np.asarray(noise.resize((SIZE, SIZE))) / cells**roughness
    return Image.fromarray((128 + 50 * total / total.std()).clip(0, 255).astype(np.uint8))


def _clutter(random: np.random.Generator) -> Image.Image:
    """Blobs, boxes and sticks that lie on top of each other."""
    picture = Image.new("L", (SIZE, SIZE), 128)
    pen = ImageDraw.Draw(picture)
    shapes = (pen.ellipse, pen.ellipse, pen.rectangle, pen.line)
    corners, greys = random.uniform(-20, SIZE, (1_200, 2)), random.integers(256, size=1_200)
    sides = 4 / random.uniform(0.04, 1, (1_200, 1)) * random.uniform(0.6, 2, (1_200, 2))
    for number, box in enumerate(np.hstack([corners, corners + sides]).tolist()):
        shapes[number % 4](box, fill=int(greys[number]), width=2)
    return picture


def _print(random: np.random.Generator) -> Image.Image:
    picture = Image.new("L", (SIZE, SIZE), 230)
    pen, top = ImageDraw.Draw(picture), 0
    while top < SIZE:
        height = int(random.integers(12, 44))
        letters = "".join(random.choice(list(string.printable[:62] + "   "), 2 * SIZE // height))
        pen.text((0, top), letters, 20, ImageFont.load_default(height))
        top += height
    return picture
