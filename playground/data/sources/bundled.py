"""Pictures that come with the playground, or are made from those that do."""

from typing import Annotated, Literal

import numpy as np
from msgspec import Meta, field

from playground.data import roads
from playground.data.dataset import TEST, UNUSED, Dataset, Schema
from playground.data.imagenet import imagenet_classes, sample_photos
from playground.data.mnist import TRAINING_DIGITS, read_mnist
from playground.data.multi_digit import composed, number_schema
from playground.data.sources.base import (
    BaseSource,
    PictureSource,
    TuningShare,
    numbered,
)
from playground.data.splits import split
from playground.fields import Need, setting


class Mnist(PictureSource, frozen=True, tag="mnist"):
    """The test set is always the published 10,000; tuning digits come from the other 60,000."""

    label = "MNIST digits"

    tuning_share: TuningShare = 0.05

    @property
    def schema(self) -> Schema:
        return Schema((1, 28, 28), numbered(10), target_names=("digit",))

    def load(self, seed: int) -> Dataset:
        pictures, digits = read_mnist()
        membership = np.full(len(digits), TEST, np.uint8)
        membership[:TRAINING_DIGITS] = split(digits[:TRAINING_DIGITS], self.tuning_share, 0, seed)
        return Dataset(self.schema, pictures, digits, membership)


class Numbers(BaseSource, frozen=True, tag="numbers"):
    """Whole numbers, composed from MNIST's digits."""

    label = "Numbers from MNIST"
    fixed_sets = True

    longest: Literal[3, 5] = 3
    size: Annotated[
        int, setting("Numbers", "How many to train on. A twentieth as many are made for tuning, "
                     "and a tenth for testing.", 20, 100_000)
    ] = 20_000  # fmt: skip

    @property
    def schema(self) -> Schema:
        return number_schema(self.longest)

    def load(self, seed: int) -> Dataset:
        return composed(self.longest, self.size, seed)


class ImageNet(BaseSource, frozen=True, tag="imagenet"):
    """ImageNet's thousand classes, without its pictures. A few photos are there to be looked at."""

    label = "ImageNet's classes"
    has_sets = False

    side: Annotated[int, Meta(ge=1, le=1_024)] = 224

    @property
    def schema(self) -> Schema:
        return Schema((3, self.side, self.side), imagenet_classes(), target_names=("class",))

    def load(self, seed: int) -> Dataset:
        photos, answers = sample_photos(self.side)
        return Dataset(self.schema, photos, answers, np.full(len(answers), UNUSED, np.uint8))


class Roads(BaseSource, frozen=True, eq=False, kw_only=True, tag="roads"):
    """What a driver saw and how they steered."""

    label = "Road views"
    fixed_sets = True

    teacher: Annotated[
        str, setting("Teacher", "Whose driving the network learns from.",
                     choices={"driver": "The built-in driver", "you": "Your arrow keys"})
    ] = "driver"  # fmt: skip
    shifted: Annotated[
        bool, setting("Shifted views", "Add 14 views to each frame, as if the car stood aside "
                      "and askew, with the steering that would bring it back.")
    ] = True  # fmt: skip
    frames: Annotated[
        int, setting("Frames", "How many the built-in driver shows.", 1, roads.MOST_FRAMES,
                     needs=Need(lambda document: document.data.teacher == "driver",
                                "you are the teacher"))
    ] = 200  # fmt: skip
    shown: np.ndarray = field(default_factory=lambda: np.empty((0, roads.FRAME_COLUMNS)))

    def __post_init__(self) -> None:
        roads.check_frames(self.shown)

    @property
    def schema(self) -> Schema:
        return roads.SCHEMA

    def load(self, seed: int) -> Dataset:
        shown = self.shown if self.teacher == "you" else roads.demonstration(0, self.frames)
        return Dataset(self.schema, *roads.examples(shown, self.shifted, seed))


class Faces(BaseSource, frozen=True, eq=False, kw_only=True, tag="faces"):
    """Windows for the face detector, and how sure it must be before it draws a box."""

    label = "Faces and non-faces"
    fixed_sets = True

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
        from playground.data.faces import examples  # it brings Pillow, which start-up spares

        return Dataset(self.schema, *examples(self.false_alarms.tobytes(), seed))
