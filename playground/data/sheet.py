"""A table as the user knows it: named columns of numbers or words, with blanks."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from contextlib import suppress
from typing import Literal

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from playground.arrays import Array
from playground.errors import SettingError
from playground.numerals import parse_number

TEXT = np.dtypes.StringDType()
NO_WORDS = np.empty(0, TEXT)
LARGEST = 1e100  # the square of a larger number could overflow
BLANKS = ("", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "null", "\\n", "?")
# A spreadsheet writes them to a CSV in its own language, and other programs as 1 and 0.
TRUTH_VALUES = dict.fromkeys(("true", "wahr", "vrai", "verdadero", "verdadeiro", "vero"), 1.0)
TRUTH_VALUES |= dict.fromkeys(("false", "falsch", "faux", "falso"), 0.0)
Use = Literal["input", "target", "unused"]


class Notation(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """How a file wrote a column, so that later files can be read in the same way."""

    decimal: Literal["", ".", ","] = ""  # none among whole numbers
    unit: str = ""  # such as %, $ or mm
    named: bool = True  # otherwise its name was made up, as an array's are


FRACTION = "fraction"  # the unit of a spreadsheet's cell that shows 84% and holds 0.84
PLAIN, UNNAMED = Notation(), Notation(named=False)


class Column(Struct, frozen=True, eq=False, omit_defaults=True, forbid_unknown_fields=True):
    name: str
    use: Use = "input"
    categorical: bool = False  # its values name categories, even if they are numbers
    reason: str = ""  # why it is unused
    words: np.ndarray = NO_WORDS  # as in a column of numbers
    notation: Notation = PLAIN

    @property
    def has_words(self) -> bool:
        return bool(self.words.size)

    def value(self, cell: float) -> str | float:
        return str(self.words[int(cell)]) if self.has_words and not math.isnan(cell) else cell


class Sheet(Struct, frozen=True, eq=False, forbid_unknown_fields=True):
    columns: tuple[Column, ...]
    # (rows, columns). A column with words holds places in that list. NaN is a blank.
    cells: np.ndarray

    def __post_init__(self) -> None:
        if self.cells.shape[1:] != (len(self.columns),) or self.cells.dtype != float:
            raise ValueError("the cells do not match the columns")
        for place, column in enumerate(self.columns):
            if len(column.words):
                codes = self.cells[:, place]
                if column.words.dtype != TEXT or ((codes < 0) | (codes >= len(column.words))).any():
                    raise ValueError(f"“{column.name}” holds a word that does not exist")

    @classmethod
    def of(cls, columns: Iterable[tuple[Column, Array]]) -> "Sheet":
        """From each column with its cells."""
        described, cells = zip(*columns, strict=True)
        return cls(described, np.column_stack(cells).astype(float, copy=False))

    def __len__(self) -> int:
        return len(self.cells)

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    def places(self, use: Use) -> list[int]:
        return [place for place, column in enumerate(self.columns) if column.use == use]

    def names_of(self, use: Use) -> tuple[str, ...]:
        return tuple(column.name for column in self.columns if column.use == use)

    def value(self, row: int, place: int) -> str | float:
        return self.columns[place].value(float(self.cells[row, place]))

    def row(self, row: int) -> list[str | float]:
        return list(map(Column.value, self.columns, self.cells[row].tolist()))

    def numbers(self, place: int) -> Array:
        """A column as numbers. A word that is no number counts as a blank."""
        cells, words = self.cells[:, place], self.columns[place].words
        return by_word(np.array([*map(number_in, words)]), cells) if len(words) else cells

    def categories(self, place: int) -> tuple[list[str], Array]:
        """The values that occur in a column, in order, and each row's place among them or -1."""
        cells, words = self.cells[:, place], self.columns[place].words
        values = np.unique(cells[~np.isnan(cells)])
        codes = np.where(np.isnan(cells), -1, values.searchsorted(cells))
        if not len(words):
            return [label_of(value) for value in values], codes
        names = words[values.astype(int)]
        order = np.argsort(names)
        return names[order].tolist(), np.append(np.argsort(order), -1)[codes]

    def with_column(self, place: int, **changes: object) -> "Sheet":
        column = replace(self.columns[place], **changes)
        return Sheet((*self.columns[:place], column, *self.columns[place + 1 :]), self.cells)

    def without_column(self, place: int) -> "Sheet":
        others = self.columns[:place] + self.columns[place + 1 :]
        return Sheet(others, np.delete(self.cells, place, axis=1))


def by_word(values: Array, cells: Array, blank: object = np.nan) -> Array:
    """For each cell of a column of words, the value that belongs to its word."""
    padded = np.append(values, np.array(blank, values.dtype))
    return padded.take(np.nan_to_num(cells, nan=-1).astype(int))


def label_of(number: float) -> str:
    """A number as the name of a category: 7 rather than 7.0."""
    return f"{number + 0:.15g}"


def number_in(word: str) -> float:
    if (truth := TRUTH_VALUES.get(word.casefold())) is not None:
        return truth
    with suppress(SettingError):
        return parse_number(word)
    return np.nan


def spelling_key(word: str) -> str:
    """The same for “Male”, “MALE” and “male.”. In codes such as “Aa” the case has a meaning."""
    key = unicodedata.normalize("NFKC", word).removesuffix(".")
    return key.casefold() if len(key) > 2 or key.casefold() == "no" else key


def name_key(name: str) -> str:
    """The same for “Body mass (g)” and “body_mass_g”, but not for “Na+” and “Na-”."""
    key = unicodedata.normalize("NFKC", name).casefold()
    return re.sub(r"""[\s_()\[\]:,'"]|(?<=\w)-(?=\w)|(?<!\d)\.|\.(?!\d)""", "", key)


def places_by_name(names: Sequence[str], wanted: Sequence[str]) -> dict[str, int]:
    """Another spelling of a name will do, where it can stand for only one column."""
    exact = {name: place for place, name in enumerate(names)}
    places = {name: exact.pop(name) for name in wanted if name in exact}
    unplaced = {name: name_key(name) for name in wanted if name not in places}
    loose = {name_key(name): place for name, place in exact.items()}
    ours, theirs = Counter(unplaced.values()), Counter(map(name_key, exact))
    return places | {n: loose[key] for n, key in unplaced.items() if ours[key] == theirs[key] == 1}


def distinct_names(names: Sequence[str]) -> list[str]:
    """Name the unnamed by their number, and number those that come again."""
    seen: Counter[str] = Counter()
    distinct = []
    for number, given in enumerate(names, 1):
        name = stem = " ".join(given.split()) or f"column {number}"
        while seen[name]:
            seen[stem] += 1
            name = f"{stem} ({seen[stem]})"
        seen[name] += 1
        distinct.append(name)
    return distinct
