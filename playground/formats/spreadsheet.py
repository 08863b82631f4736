"""Rows of numbers and words as text that a spreadsheet opens or pastes."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from typing import Any

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_NUMBER = re.compile(r"[+-](\d+\.?\d*|\.\d+)([eE][+-]?\d+)?", re.ASCII)
DIGITS = 15  # what a spreadsheet keeps; they turn 0.30000000000000004 into 0.3
# By the name of the type, so that a command that only lists things need not wait for NumPy.
_FORMS = {"float": f"%.{DIGITS}g", "float64": f"%.{DIGITS}g", "float32": "%.7g"}


def as_csv(rows: Iterable[Sequence[object]], delimiter: str = ",") -> str:
    """Give a tab as the delimiter for the clipboard."""
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter, lineterminator="\n")
    writer.writerows(map(_cell, row) for row in rows)
    return text.getvalue()


def marked(text: str) -> str:
    """With a byte order mark, if Excel would otherwise misread the CSV.

    It reads unmarked text in the local code page, and takes one that begins with ID for SYLK.
    """
    return text if text.isascii() and not text.startswith("ID") else "\ufeff" + text


def _cell(value: Any) -> object:
    if form := _FORMS.get(type(value).__name__):
        return "" if value != value else form % (value + 0)  # NaN is a blank, and -0 + 0 is 0
    return inert(value) if isinstance(value, str) else value


def inert(text: str) -> str:
    """With a mark in front if a spreadsheet would otherwise run it as a formula."""
    return "'" + text if text.startswith(_FORMULA_STARTS) and not _NUMBER.fullmatch(text) else text
