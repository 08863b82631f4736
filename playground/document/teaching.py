"""Edits to what a network for pictures learns from: labelled drawings, and augmentation."""

import numpy as np
from msgspec.structs import replace

from playground.arrays import Array
from playground.data.dataset import TEST, TUNING
from playground.data.drawings import Drawing, extended
from playground.data.identity import of_pictures
from playground.data.sources import PictureSource, Rows
from playground.document.document import Document
from playground.document.edits import with_new_way_of_learning
from playground.document.seen import with_fair_sets
from playground.errors import PlaygroundError
from playground.fields import changed


def takes_drawings(document: Document) -> bool:
    return isinstance(document.data, PictureSource | Rows) and bool(document.data.schema.classes)


def with_drawing(document: Document, picture: Array, answer: int) -> Document:
    """Add a (C, H, W) picture, from 0 to 1, to the training set."""
    data, pixels = document.data, (picture.clip(0, 1) * 255).round().astype(np.uint8)
    dataset = document.dataset
    held_back = dataset.inputs[np.isin(dataset.membership, (TUNING, TEST))]
    if of_pictures(pixels[None]).fingerprints[0] in of_pictures(held_back).fingerprints:
        raise PlaygroundError("This picture is in the tuning or test set, so it cannot be learned.")
    if isinstance(data, PictureSource):
        drawings = (*data.drawings, Drawing(answer, pixels.tobytes()))
        return replace(document, data=replace(data, drawings=drawings))
    rows = Rows.of(extended(data.load(document.seed), pixels[None], np.array([answer])))
    return replace(document, data=replace(rows, train_size=data.train_size))


def drawings_in(document: Document) -> int:
    """How many can be taken out again. In plain rows, a drawing is a row like any other."""
    return len(document.data.drawings) if isinstance(document.data, PictureSource) else 0


def without_drawings(document: Document) -> Document:
    return with_fair_sets(document, replace(document.data, drawings=()))


def with_augmentation(document: Document, **values: object) -> Document:
    new = changed(document.augmentation, **values)
    if new == document.augmentation:
        return document
    return with_new_way_of_learning(replace(document, augmentation=new))
