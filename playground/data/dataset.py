"""Examples with their answers, each in exactly one of three sets."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
from msgspec import Struct

from playground.nn.arrays import Array

SetName = Literal["train", "tuning", "test"]
SETS: tuple[SetName, ...] = ("train", "tuning", "test")
TRAIN, TUNING, TEST, UNUSED = range(4)


class Schema(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """What the examples look like. It is known without loading them."""

    shape: tuple[int, ...]  # of one input: (features,) or (C, H, W)
    classes: tuple[str, ...] = ()  # none in regression
    input_names: tuple[str, ...] = ()  # none for pictures
    target_names: tuple[str, ...] = ("y",)

    @property
    def pictures(self) -> bool:
        return len(self.shape) == 3

    @property
    def size(self) -> int:
        return int(np.prod(self.shape))

    @property
    def output_sizes(self) -> tuple[int, ...]:
        """How many outputs a network may have, the usual number first."""
        if not self.classes:
            return (len(self.target_names),)
        return (1, 2) if len(self.classes) == 2 else (len(self.classes),)


@dataclass(frozen=True, eq=False)
class Dataset:
    schema: Schema
    inputs: Array  # (N, *shape); pictures may be bytes, which stand for 0 to 1
    answers: Array  # (N,) class numbers, or (N, targets) values in regression
    membership: Array  # (N,) of TRAIN, TUNING, TEST or UNUSED

    @cached_property
    def rows(self) -> dict[SetName, Array]:
        """The row numbers of each set."""
        return {name: np.flatnonzero(self.membership == code) for code, name in enumerate(SETS)}

    def sample(self, name: SetName, most: int) -> Array:
        """The rows of a set or, if it has more than `most`, always the same random choice."""
        rows = self.rows[name]
        if len(rows) <= most:
            return rows
        return np.sort(np.random.default_rng(0).choice(rows, most, replace=False))


def as_numbers(inputs: Array, dtype: np.dtype[Any] | type) -> Array:
    """Inputs as a network takes them."""
    if inputs.dtype == np.uint8 and inputs.ndim == 4:
        numbers = inputs.astype(dtype)
        numbers /= 255
        return numbers
    return inputs.astype(dtype, copy=False)
