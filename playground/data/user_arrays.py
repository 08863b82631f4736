"""Arrays that a Python program hands over. What it trains on, it can predict on unchanged."""

from dataclasses import replace as replaced
from typing import Literal

import numpy as np
from msgspec.structs import replace
from numpy.typing import ArrayLike

from playground.arrays import Array
from playground.data.dataset import Schema
from playground.data.guessing import holds_classes
from playground.data.importing import TASKS, table_of
from playground.data.reading.arrays import from_arrays
from playground.data.reading.found import FoundTable
from playground.data.sources import Pictures, Tabular
from playground.errors import PlaygroundError, SettingError
from playground.nn.layers import shape_text

Task = Literal["classification", "regression"]


def numbers_in(values: ArrayLike, name: str) -> Array:
    try:
        array = np.asarray(values)
    except ValueError as error:
        raise PlaygroundError(f"The rows of {name} differ in length.") from error
    if array.dtype.kind not in "biuf":
        raise PlaygroundError(f"There must be only numbers in {name}.")
    return array


def as_examples(inputs: ArrayLike, schema: Schema) -> Array:
    """One example or many, with or without the single channel of a grey picture."""
    array, shape = numbers_in(inputs, "the inputs"), schema.shape
    if (np.isinf(array) if schema.features else ~np.isfinite(array)).any():
        raise PlaygroundError("The inputs must all be finite numbers.")
    forms = [shape, shape[1:] if shape[0] == 1 else shape, (schema.size,)]
    if array.shape not in forms and array.shape[1:] not in forms:
        given = shape_text(array.shape) or "a single number"
        raise PlaygroundError(
            f"The network takes inputs shaped N×{shape_text(shape)}, not {given}."
        )
    return schema.prepared(array.reshape(-1, *shape))


def examples_of(inputs: ArrayLike, answers: ArrayLike, task: Task | None) -> FoundTable | Pictures:
    """Unlike a file's, no column is left out and no pixel rescaled on a guess."""
    if task not in (None, *TASKS):
        raise SettingError(f"The task must be {' or '.join(TASKS)}, not “{task}”.")
    array, wanted = np.atleast_1d(numbers_in(inputs, "the inputs")), np.asarray(answers)
    found = from_arrays(array, wanted.astype(str) if wanted.dtype == object else wanted)
    if isinstance(found, Pictures):
        pixels = array[:, None] if array.ndim == 3 else array
        if pixels.shape != found.inputs.shape or (pixels.dtype != np.uint8 and pixels.max() > 1):
            raise PlaygroundError("Pictures must be (N, C, H, W), from 0 to 1 or as bytes.")
        if task == "regression":
            raise SettingError("Pictures can only be classified. Flatten them for regression.")
        return replace(found, inputs=pixels.copy()) if pixels.dtype == np.uint8 else found
    sheet, targets = found.sheet, found.sheet.places("target")
    for place in targets:
        guess = len(targets) == 1 and holds_classes(sheet, place)
        sheet = sheet.with_column(place, categorical=task == "classification" if task else guess)
    return replaced(found, sheet=sheet)


def source_for(found: FoundTable | Pictures) -> Tabular | Pictures:
    return found if isinstance(found, Pictures) else table_of(found)
