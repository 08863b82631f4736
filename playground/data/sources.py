"""Where a document's examples come from: a recipe, or rows that the document carries."""

from dataclasses import replace
from functools import lru_cache
from typing import Annotated, Literal, Self

import numpy as np
from msgspec import Meta, field, structs

from playground.data import roads
from playground.data.base_source import (
    BaseSource,
    Deal,
    Extent,
    Noise,
    Size,
    TestShare,
    TuningShare,
    check_classes,
    check_sets,
)
from playground.data.dataset import TEST, TRAIN, TUNING, UNUSED, Dataset, Schema
from playground.data.drawings import Drawing, with_drawings
from playground.data.imagenet import imagenet_classes, sample_photos
from playground.data.mnist import TRAINING_DIGITS, read_mnist
from playground.data.numbers import composed, number_schema
from playground.data.patterns import FUNCTIONS, GATES, PATTERNS
from playground.data.preprocessing import (
    answers_of,
    describes,
    fit,
    inputs_of,
    task_of,
    with_classes_of,
)
from playground.data.sheet import Sheet
from playground.data.splits import limit_training, split
from playground.errors import PlaygroundError
from playground.fields import setting
from playground.nn.arrays import Array
from playground.randomness import stream


class Points(BaseSource, frozen=True, tag="points"):
    label = "Points in classes"

    pattern: Annotated[str, setting("Pattern", "How the classes lie.", choices=PATTERNS)] = "circle"
    classes: Annotated[int, setting("Classes", "How many classes there are.", 2, 10)] = 2
    size: Size = 500
    noise: Noise = 0.0
    tuning_share: TuningShare = 0.2
    test_share: TestShare = 0.3
    extent: Extent = 3.0

    @property
    def schema(self) -> Schema:
        return Schema((2,), _numbered(self.classes), ("x1", "x2"))

    def load(self, seed: int) -> Dataset:
        random = stream(seed, "points")
        labels = np.arange(self.size) % self.classes
        points = PATTERNS[self.pattern].place(labels, self.classes, random)
        points += random.normal(0, self.noise / 2, points.shape)
        membership = split(labels, self.tuning_share, self.test_share, seed)
        return Dataset(self.schema, points * self.extent, labels, membership)


class Curve(BaseSource, frozen=True, tag="curve"):
    label = "Curve or surface"

    function: Annotated[
        str, setting("Function", "What the network should learn to trace.", choices=FUNCTIONS)
    ] = "sine"
    size: Size = 200
    noise: Noise = 0.1
    tuning_share: TuningShare = 0.2
    test_share: TestShare = 0.3
    extent: Extent = 3.0

    @property
    def schema(self) -> Schema:
        inputs = FUNCTIONS[self.function].inputs
        return Schema((inputs,), input_names=("x1", "x2")[:inputs])

    def load(self, seed: int) -> Dataset:
        random = stream(seed, "points")
        points = random.uniform(-1, 1, (self.size, self.schema.size))
        heights = FUNCTIONS[self.function].height(*points.T)[:, None]
        heights += random.normal(0, self.noise, heights.shape)
        membership = split(heights, self.tuning_share, self.test_share, seed)
        return Dataset(self.schema, points * self.extent, heights, membership)


class Gate(BaseSource, frozen=True, tag="gate"):
    label = "Logic gate"

    gate: Annotated[
        str, setting("Gate", "The truth table.", choices={name: name.upper() for name in GATES})
    ] = "xor"
    signed: Annotated[bool, setting("Use −1 and +1", "Write false as −1 rather than 0.")] = False
    copies: Annotated[
        int, setting("Copies", "How many times each row appears.", 1, 10_000, advanced=True)
    ] = 1
    noise: Noise = 0.0

    @property
    def schema(self) -> Schema:
        return Schema((2,), ("-1", "1") if self.signed else ("0", "1"), ("x1", "x2"))

    def load(self, seed: int) -> Dataset:
        corners = np.tile([[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]], (self.copies, 1))
        corners += stream(seed, "points").normal(0, self.noise / 2, corners.shape)
        labels = np.tile(GATES[self.gate], self.copies)
        inputs = 2 * corners - 1 if self.signed else corners
        return Dataset(self.schema, inputs, labels, np.full(len(labels), TRAIN, np.uint8))


class PictureSource(BaseSource, frozen=True, kw_only=True):
    """Pictures to which the user can add drawings, which are always trained on."""

    drawings: tuple[Drawing, ...] = ()

    def __post_init__(self) -> None:
        for drawing in self.drawings:
            if len(drawing.pixels) != self.schema.size or drawing.answer >= len(
                self.schema.classes
            ):
                raise ValueError("a drawing has the wrong size, or a class that does not exist")


class Mnist(PictureSource, frozen=True, tag="mnist"):
    """The test set is always the published 10,000; tuning digits come from the other 60,000."""

    label = "MNIST digits"

    tuning_share: TuningShare = 0.05

    @property
    def schema(self) -> Schema:
        return Schema((1, 28, 28), _numbered(10), target_names=("digit",))

    def load(self, seed: int) -> Dataset:
        pictures, digits = read_mnist()
        membership = np.full(len(digits), TEST, np.uint8)
        membership[:TRAINING_DIGITS] = split(digits[:TRAINING_DIGITS], self.tuning_share, 0, seed)
        return Dataset(self.schema, pictures, digits, membership)


class Numbers(BaseSource, frozen=True, tag="numbers"):
    """Whole numbers, composed from MNIST's digits."""

    label = "Numbers from MNIST"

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


class Rows(BaseSource, frozen=True, eq=False, tag="rows"):
    """Examples kept as they are, each with its set, so that editing one moves no other."""

    label = "Own examples"

    columns: Schema
    inputs: np.ndarray
    answers: np.ndarray
    membership: np.ndarray

    def __post_init__(self) -> None:
        rows, classes = self.inputs.shape[:1], len(self.columns.classes)
        answer_shape = rows if classes else (*rows, len(self.columns.target_names))
        shapes = (self.inputs.shape[1:], self.answers.shape, self.membership.shape)
        if shapes != (self.columns.shape, answer_shape, rows):
            raise ValueError("the examples, their answers and their sets differ in size")
        if not (np.isfinite(self.inputs).all() and np.isfinite(self.answers).all()):
            raise ValueError("an example holds something that is not a number")
        if classes:
            check_classes(self.answers, classes)
        check_sets(self.membership)

    @classmethod
    def of(cls, dataset: Dataset) -> "Rows":
        return cls(dataset.schema, dataset.inputs, dataset.answers, dataset.membership)

    @property
    def schema(self) -> Schema:
        return self.columns

    def load(self, seed: int) -> Dataset:
        return Dataset(self.columns, self.inputs, self.answers, self.membership)


class Pictures(PictureSource, frozen=True, eq=False, kw_only=True, tag="pictures"):
    """The user's own pictures. Those that came as a test set stay one."""

    label = "Own pictures"

    tuning_share: TuningShare = 0.15
    test_share: TestShare = 0.2
    classes: tuple[str, ...]
    inputs: np.ndarray  # (N, C, H, W) bytes, or numbers from 0 to 1
    answers: np.ndarray
    given_test: Annotated[int, Meta(ge=0)] = 0  # how many, at the end, came as a test set
    notes: tuple[str, ...] = ()  # on what reading them left out or changed

    def __post_init__(self) -> None:
        if self.inputs.ndim != 4 or self.answers.shape != self.inputs.shape[:1]:
            raise ValueError("the pictures and their answers differ in size")
        check_classes(self.answers, len(self.classes))
        super().__post_init__()

    @property
    def schema(self) -> Schema:
        return Schema(self.inputs.shape[1:], self.classes, target_names=("class",))

    def load(self, seed: int) -> Dataset:
        membership = np.full(len(self.answers), TEST, np.uint8)
        if (own := len(membership) - self.given_test) > 0:
            membership[:own] = split(self.answers[:own], self.tuning_share, self.test_share, seed)
        return Dataset(self.schema, self.inputs, self.answers, membership)


class Tabular(BaseSource, frozen=True, eq=False, kw_only=True, tag="table"):
    """A table as the user knows it, with each row's set and the preprocessing fitted to it."""

    label = "Table"

    tuning_share: TuningShare = 0.15
    test_share: TestShare = 0.2
    scale: Annotated[
        bool, setting("Scale numbers", "Give each column of numbers a mean of 0 and a deviation "
                      "of 1 on the training rows, so that none drowns out the others.")
    ] = True  # fmt: skip
    fitted: Schema = Schema((0,))
    deal: Deal | None = None  # None until it is first settled
    notes: tuple[str, ...] = ()  # on what reading it left out or could have taken otherwise
    sheet: Sheet
    membership: np.ndarray

    def __post_init__(self) -> None:
        check_sets(self.membership)
        if self.membership.shape != (len(self.sheet),):
            raise ValueError("the rows and their sets differ in number")

    @property
    def schema(self) -> Schema:
        return self.fitted

    def load(self, seed: int) -> Dataset:
        if not describes(self.fitted, self.sheet):
            raise PlaygroundError("The table's preprocessing was fitted to other columns.")
        answers, answered = answers_of(self.sheet, self.fitted)
        membership = np.where(answered, self.membership, UNUSED).astype(np.uint8)
        return Dataset(self.fitted, inputs_of(self.sheet, self.fitted), answers, membership)

    def settled(self, seed: int, refit: bool) -> Self:
        task = task_of(self.sheet)
        answers, answered = answers_of(self.sheet, task)
        deal, membership = Deal(self.tuning_share, self.test_share, seed), self.membership
        if self.deal in (deal, Deal(self.tuning_share, self.test_share)):
            deal = self.deal
        else:
            membership = np.full(len(answers), TRAIN, np.uint8)
            membership[answered] = split(
                answers[answered], deal.tuning_share, deal.test_share, seed
            )
        if refit or not describes(self.fitted, self.sheet):
            used = np.where(answered, membership, UNUSED)
            fitted = fit(self.sheet, limit_training(used, answers, self.train_size, seed) == TRAIN)
        else:
            fitted = with_classes_of(self.fitted, task)
        fitted = structs.replace(fitted, scaled=self.scale)
        if (fitted, deal) == (self.fitted, self.deal):
            return self
        return structs.replace(self, fitted=fitted, deal=deal, membership=membership)

    def with_given_sets(self, membership: Array) -> "Tabular":
        """In sets that no seed changes, with shares that say how large they are."""
        shares = np.bincount(membership, minlength=UNUSED) / max(len(membership), 1)
        tuning, test = (min(round(float(shares[code]), 2), 0.9) for code in (TUNING, TEST))
        return structs.replace(
            self,
            membership=membership,
            tuning_share=tuning,
            test_share=test,
            deal=Deal(tuning, test),
        )


class Roads(BaseSource, frozen=True, eq=False, kw_only=True, tag="roads"):
    """What a driver saw and how they steered."""

    label = "Road views"

    teacher: Annotated[
        str, setting("Teacher", "Whose driving the network learns from.",
                     choices={"driver": "The built-in driver", "you": "Your arrow keys"})
    ] = "driver"  # fmt: skip
    shifted: Annotated[
        bool, setting("Shifted views", "Add 14 views to each frame, as if the car stood aside "
                      "and askew, with the steering that would bring it back.")
    ] = True  # fmt: skip
    frames: Annotated[
        int, setting("Frames", "How many the built-in driver shows.", 1, roads.MOST_FRAMES)
    ] = 200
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


Source = (
    Points | Curve | Gate | Mnist | Rows | Pictures | Tabular | Numbers | ImageNet | Roads | Faces
)


@lru_cache(maxsize=4)
def dataset_of(source: Source, seed: int) -> Dataset:
    dataset = source.load(seed)
    limited = limit_training(dataset.membership, dataset.answers, source.train_size, seed)
    dataset = replace(dataset, membership=limited)
    if isinstance(source, PictureSource) and source.drawings:
        return with_drawings(dataset, source.drawings)
    return dataset


def with_membership(source: Source, membership: Array, seed: int) -> Source:
    """The same examples in other sets."""
    if not isinstance(source, Tabular):
        return Rows.of(replace(dataset_of(source, seed), membership=membership))
    deal = Deal(source.tuning_share, source.test_share)
    return structs.replace(source, membership=membership, deal=deal, train_size=0)


def _numbered(classes: int) -> tuple[str, ...]:
    return tuple(map(str, range(classes)))
