"""Rows of numbers and words as text that a spreadsheet opens or pastes."""

import csv
import io
import math
from collections.abc import Iterable, Sequence

import numpy as np

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def as_csv(rows: Iterable[Sequence[object]], delimiter: str = ",") -> str:
    """Give a tab as the delimiter for the clipboard."""
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter, lineterminator="\n")
    writer.writerows(map(_cell, row) for row in rows)
    return text.getvalue()


def _cell(value: object) -> object:
    if isinstance(value, float | np.floating):
        # 15 digits are what a spreadsheet keeps, and they turn 0.30000000000000004 into 0.3.
        digits = 7 if isinstance(value, np.float32) else 15
        return "" if math.isnan(value) else f"{value + 0:.{digits}g}"
    if isinstance(value, str) and value.startswith(_FORMULA_STARTS):
        try:
            float(value)
        except ValueError:
            return "'" + value  # a spreadsheet would run it otherwise
    return value
