"""Pictures that the user drew and labelled, as additions to a data set that is too big to copy."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np
from msgspec import Meta, Struct

from playground.arrays import Array
from playground.data.dataset import TRAIN, Dataset

# Shown once among 57,000 others, a drawing would teach nothing. So it is repeated until it is
# about this share of the training set.
SHARE = 0.001


class Drawing(Struct, frozen=True, forbid_unknown_fields=True):
    answer: Annotated[int, Meta(ge=0)]
    pixels: bytes  # (C, H, W), row by row


def with_drawings(dataset: Dataset, drawings: Sequence[Drawing]) -> Dataset:
    shape = dataset.schema.shape
    pictures = np.array([np.frombuffer(each.pixels, np.uint8).reshape(shape) for each in drawings])
    answers = np.array([each.answer for each in drawings])
    copies = max(round(SHARE * len(dataset.rows["train"])), 1)
    return extended(dataset, pictures.repeat(copies, axis=0), answers.repeat(copies))


def extended(dataset: Dataset, pictures: Array, answers: Array) -> Dataset:
    """With some more training pictures, given as bytes, after all the others."""
    if dataset.inputs.dtype != np.uint8:
        pictures = pictures / np.float32(255)
    return Dataset(
        dataset.schema,
        np.concatenate([dataset.inputs, pictures]),
        np.concatenate([dataset.answers, answers]),
        np.concatenate([dataset.membership, np.full(len(answers), TRAIN, np.uint8)]),
    )
