"""The truth table: what every unit does for each combination of yes-or-no inputs."""

from functools import lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np

from playground.arrays import Array
from playground.data.dataset import UNUSED, Schema
from playground.data.patterns import GATES
from playground.data.sources import Gate, Rows, Source, Tabular, dataset_of
from playground.document.document import Document
from playground.explain.spaces.matrices import units_in
from playground.nn.layers import Input

MOST_INPUTS = 6
MOST_ROWS = 5_000
MOST_HIDDEN_UNITS = 24


class TruthTable(NamedTuple):
    inputs: Array  # (rows, inputs)
    unit_names: list[str]  # hidden units while they are few, then the outputs
    unit_values: Array  # (rows, units)
    answers: list[str]
    targets: list[str | None]  # None where the data has no such example


@lru_cache(maxsize=4)
def truth_values(data: Source, seed: int) -> tuple[int, int] | None:
    """How false and true are written, if the data are a few yes-or-no inputs with classes."""
    if isinstance(data, Gate):
        return (-1, 1) if data.signed else (0, 1)
    schema = data.schema
    small = isinstance(data, Rows | Tabular) and 0 < len(data.membership) <= MOST_ROWS
    if not small or not schema.classes or schema.pictures or schema.size > MOST_INPUTS:
        return None
    typed = as_typed(schema, dataset_of(data, seed).inputs)
    return next((pair for pair in ((0, 1), (-1, 1)) if np.isin(typed, pair).all()), None)


def as_typed(schema: Schema, inputs: Array) -> Array:
    """Inputs in the user's own units: the reverse of `schema.prepared`."""
    if (scaling := schema.input_scaling) is None:
        return inputs
    raw: Array = (inputs * scaling.deviations + scaling.means).round(5)
    return raw


def truth_table(document: Document) -> TruthTable:
    """For a working network, on data that has `truth_values`."""
    plan, schema, model = document.plan, document.data.schema, document.model()
    levels = truth_values(document.data, document.seed) or ()
    inputs = np.array([*product(levels, repeat=schema.size)], float)
    outputs = [node.id for node in plan.outputs]
    hidden = [
        node
        for node in plan.shapes
        if node not in outputs and not isinstance(plan.graph[node].kind, Input)
    ]
    few = len(units_in(plan, hidden)) <= MOST_HIDDEN_UNITS
    units = units_in(plan, hidden * few + outputs)
    prepared = schema.prepared(inputs)
    values = model.read(prepared, units.owners)
    return TruthTable(
        inputs,
        [*units],
        np.hstack([values[node].reshape(len(inputs), -1) for node in units.owners]),
        [schema.classes[number] for number in model.predict(prepared).classes],
        [None if found is None else schema.classes[found] for found in _taught(document, inputs)],
    )


def _taught(document: Document, inputs: Array) -> list[int | None]:
    if isinstance(document.data, Gate):  # its examples may be noisy, but its table is not
        return [*GATES[document.data.gate]]
    dataset = document.dataset
    used = dataset.membership != UNUSED
    typed = as_typed(dataset.schema, dataset.inputs)
    matches = (dataset.answers[used & (typed == row).all(axis=1)] for row in inputs)
    return [int(np.bincount(found).argmax()) if len(found) else None for found in matches]
