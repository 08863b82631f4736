"""Examples that the document carries as arrays."""

from typing import Annotated

import numpy as np
from msgspec import Meta

from playground.data.dataset import TEST, Dataset, Schema
from playground.data.sources.base import (
    BaseSource,
    PictureSource,
    TestShare,
    TuningShare,
    check_classes,
    check_sets,
)
from playground.data.splits import split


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
