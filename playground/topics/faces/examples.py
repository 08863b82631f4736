"""The face detector's examples: 20×20 windows onto faces, and onto scenes that have none."""

from functools import cache, lru_cache
from typing import Annotated

import numpy as np
from msgspec import field
from PIL import Image

from playground.arrays import Array
from playground.bundled import RESOURCES
from playground.data.dataset import TEST, TRAIN, TUNING, Dataset, Schema
from playground.data.pictures import Preparation, fitted
from playground.data.sources import Source
from playground.document.document import Document
from playground.errors import PlaygroundError
from playground.fields import setting
from playground.randomness import stream
from playground.topics.faces.scenery import SCENES, scene
from playground.topics.faces.windows import SIDE, pyramid, standardised, windows_of

PORTRAITS = RESOURCES / "data" / "faces" / "portraits.npz"
FACE_SHARE = 2 / 3  # of a portrait's side; the rest is room to turn and shift the window
VIEWS = {TRAIN: 60, TUNING: 6, TEST: 6}  # of each portrait
RANDOM_WINDOWS = {TRAIN: 2_000, TUNING: 500, TEST: 500}
VARIANTS = 16  # of a scene: four quarter turns, mirrored or not, as it is or as a negative


@cache
def portraits() -> tuple[Array, Array]:
    """(N, 36, 36) bytes with eyes and mouths lined up, and the set of each one's person."""
    with np.load(PORTRAITS) as file:
        return file["pictures"], file["membership"]


@cache
def scene_pyramid(number: int) -> list[Array]:
    return pyramid(scene(number))


def varied(pictures: Array, variant: int) -> Array:
    """(..., H, W) bytes in one of their `VARIANTS`."""
    turned = np.rot90(pictures, variant % 4, (-2, -1))
    mirrored = turned[..., ::-1] if variant & 4 else turned
    return 255 - mirrored if variant & 8 else mirrored


@lru_cache(maxsize=2)
def examples(false_alarms: bytes, seed: int) -> tuple[Array, Array, Array]:
    """Windows (N, 1, 20, 20), their classes and their sets.

    A false alarm is five 16-bit numbers: scene, level, variant, top and left.
    """
    alarms = standardised(_non_faces(np.frombuffer(false_alarms, np.int16).reshape(-1, 5)))
    windows, classes, sets = zip((alarms, 0, TRAIN), *_first_examples(seed), strict=True)
    sizes = list(map(len, windows))
    inputs = np.concatenate(windows)[:, None]
    return inputs, np.repeat(classes, sizes), np.repeat(sets, sizes).astype(np.uint8)


@lru_cache(maxsize=1)
def _first_examples(seed: int) -> list[tuple[Array, int, int]]:
    """All but the false alarms: groups of windows, each with its class and its set."""
    groups = []
    for code in (TRAIN, TUNING, TEST):
        random = stream(seed, "faces", code)
        groups.append((standardised(_faces(code, random)), 1, code))
        groups.append((standardised(_non_faces(_anywhere(code, random))), 0, code))
    return groups


def _faces(code: int, random: np.random.Generator) -> Array:
    """Each portrait mirrored, turned up to 10°, scaled by 90 to 110%, shifted and lit anew."""
    pictures, membership = portraits()
    own = pictures[membership == code]
    views = np.repeat(own, VIEWS[code], axis=0).astype(np.float32)
    views[::2] = views[::2, :, ::-1]
    if code == TRAIN:  # a blend of two lined-up faces is the face of somebody new
        shares = random.uniform(-0.4, 0.5, (len(views), 1, 1)).clip(0).astype(np.float32)
        views += shares * (random.permutation(views) - views)
    windows = _glances(views, random)
    across = np.linspace(-1, 1, SIDE)
    sideways, downward = random.normal(0, 0.25, (2, len(windows), 1, 1))
    light = np.exp(sideways * np.tanh(3 * across) + downward * across[:, None])
    lit: Array = 0.7 * windows * light + random.normal(0, 1.5, windows.shape)
    return lit.clip(0, 255).astype(np.uint8)


def _glances(views: Array, random: np.random.Generator) -> Array:
    """A window onto each portrait."""
    lows, highs = (-10, 0.9, 0.95, 0.95, -0.8, -0.8), (10, 1.1, 1.05, 1.05, 0.8, 0.8)
    degrees, sizes, stretches, shifts = np.hsplit(
        random.uniform(lows, highs, (len(views), 6)), [1, 2, 4]
    )
    cos, sin = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    turns = np.hstack([cos, -sin, sin, cos]).reshape(-1, 2, 2)
    turns *= (views.shape[1] * FACE_SHARE / SIDE * sizes * stretches)[:, None]
    corners = views.shape[1] / 2 - turns @ (SIDE / 2 + shifts)[..., None]
    mappings = np.dstack([turns, corners]).reshape(-1, 6).tolist()
    windows = np.empty((len(views), SIDE, SIDE), np.float32)
    affine, smoothly = Image.Transform.AFFINE, Image.Resampling.BILINEAR
    for window, view, mapping in zip(windows, views, mappings, strict=True):
        seen = Image.fromarray(view).transform((SIDE, SIDE), affine, mapping, smoothly)
        window[...] = np.asarray(seen)
    return windows


def _anywhere(code: int, random: np.random.Generator) -> Array:
    places = []
    for number in random.choice(SCENES[code], RANDOM_WINDOWS[code] // 20).tolist():
        levels = scene_pyramid(number)
        level, variant = int(random.integers(len(levels) // 2)), int(random.integers(VARIANTS))
        room = windows_of(varied(levels[level], variant)).shape[:2]
        places += [(number, level, variant, *at) for at in random.integers(room, size=(20, 2))]
    return np.array(places)


def _non_faces(places: Array) -> Array:
    windows = np.empty((len(places), SIDE, SIDE), np.uint8)
    for window, (number, level, variant, top, left) in zip(windows, places.tolist(), strict=True):
        # A false alarm from a damaged file may lie outside the scenes.
        levels = scene_pyramid(number % (SCENES[TRAIN][-1] + 1))
        picture = varied(levels[level % len(levels)], variant % 8)
        top, left = top % (len(picture) - SIDE + 1), left % (picture.shape[1] - SIDE + 1)
        window[...] = varied(picture[top : top + SIDE, left : left + SIDE], variant & 8)
    return windows


class Faces(Source, frozen=True, eq=False, kw_only=True, tag="faces"):
    """Windows for the face detector, and how sure it must be before it draws a box."""

    label = "Faces and non-faces"
    fixed_sets = True
    drawable = False
    prepared_by = "equalise"

    threshold: Annotated[
        float, setting("Threshold", "A window is a hit if its output is above this.", -0.5, 1)
    ] = 0.0
    least_hits: Annotated[
        int, setting("Hits for a box", "How many hits must lie close together.", 1, 100)
    ] = 3
    false_alarms: np.ndarray = field(default_factory=lambda: np.empty((0, 5), np.int16))

    def __post_init__(self) -> None:
        if self.false_alarms.dtype != np.int16 or self.false_alarms.shape[1:] != (5,):
            raise ValueError("a false alarm is not five whole numbers")

    @property
    def schema(self) -> Schema:
        return Schema((1, 20, 20), ("no face", "face"), target_names=("class",))

    def load(self, seed: int) -> Dataset:
        return Dataset(self.schema, *examples(self.false_alarms.tobytes(), seed))


EQUALISE = Preparation(lambda picture, source: standardised(fitted(picture, source.schema.shape)))


def faces_of(document: Document) -> Faces:
    if not isinstance(document.data, Faces):
        raise PlaygroundError("This needs a face detector, such as the example face-detector.")
    return document.data
