"""Input columns that are the target over again, with which any network scores 100%."""

import numpy as np

from playground.data.sheet import Sheet
from playground.nn.arrays import Array

FEWEST_ROWS = 20  # among fewer, as in a truth table, a column may well agree by chance
SAMPLE_ROWS = 200
MOST_UNEXPLAINED = 1e-7  # of the variance, which leaves room for rounding but not for noise


def target_copies(sheet: Sheet, other_units: bool = False) -> list[int]:
    """The inputs that hold the same numbers, or the same classes under any names.

    Several targets may repeat the inputs on purpose, as an encoder's do.
    """
    if len(targets := sheet.places("target")) != 1:
        return []
    target = targets[0]
    classes = sheet.columns[target].categorical
    agree = _same_classes if classes else _on_a_line if other_units else np.array_equal
    answers = sheet.cells[:, target] if classes else sheet.numbers(target)
    rows = np.flatnonzero(~np.isnan(answers))
    sample = rows[:: len(rows) // SAMPLE_ROWS + 1]

    def is_copy(place: int) -> bool:
        cells = sheet.cells[:, place]
        some = sample[~np.isnan(cells[sample])]  # a quick look clears nearly every column
        if len(some) < max(len(sample) / 2, FEWEST_ROWS) or not agree(cells[some], answers[some]):
            return False
        filled = rows[~np.isnan(cells[rows])]
        return bool(np.ptp(answers[filled])) and agree(cells[filled], answers[filled])

    inputs = (p for p in sheet.places("input") if classes or not len(sheet.columns[p].words))
    return list(filter(is_copy, inputs))


def without_target_copies(sheet: Sheet) -> Sheet:
    """The only input stays: turning Celsius into Fahrenheit is a fair exercise."""
    if len(copies := target_copies(sheet, other_units=True)) < len(sheet.places("input")):
        for place in copies:
            sheet = sheet.with_column(place, use="unused", reason="it is the target over again")
    return sheet


def _same_classes(cells: Array, answers: Array, /) -> bool:
    pairs = np.unique(cells + 1j * answers)
    return len(pairs) == len(np.unique(pairs.real)) == len(np.unique(pairs.imag))


def _on_a_line(cells: Array, answers: Array, /) -> bool:
    with np.errstate(all="ignore"):
        return bool(1 - np.corrcoef(cells, answers)[0, 1] ** 2 < MOST_UNEXPLAINED)
