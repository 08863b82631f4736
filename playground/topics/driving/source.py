"""Driving as a source of examples."""

from typing import Annotated

import numpy as np
from msgspec import field

from playground.data.dataset import Dataset, Schema
from playground.data.sources import Source
from playground.fields import Need, setting
from playground.topics.driving import roads


class Roads(Source, frozen=True, eq=False, kw_only=True, tag="roads"):
    """What a driver saw and how they steered."""

    label = "Road views"
    fixed_sets = True
    drawable = False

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
