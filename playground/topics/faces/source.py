"""Faces and non-faces as a source of examples."""

from typing import Annotated

import numpy as np
from msgspec import field

from playground.data.dataset import Dataset, Schema
from playground.data.pictures import Preparation, fitted
from playground.data.sources import Source
from playground.document.document import Document
from playground.errors import PlaygroundError
from playground.fields import setting
from playground.topics.faces.examples import examples
from playground.topics.faces.windows import standardised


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
