"""Telling examples apart by their content, wherever they stand and whichever file holds them."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from playground.arrays import Array
from playground.data.dataset import Dataset
from playground.data.dates import Dates, dates_of
from playground.data.sheet import Sheet, number_in, spelling_key

FEW_VALUES = 20
FEW_POSSIBLE_ROWS = 1_000
SPARE_BITS = 11  # a fingerprint has 53, which JSON's numbers hold exactly


class Identities(NamedTuple):
    """Each array has an entry for each example."""

    fingerprints: Array  # equal for equal inputs
    with_answers: Array  # equal for equal inputs with equal answers
    groups: Array  # shared by an example and its copies; numbered in order of appearance
    dates: Dates | None = None  # if the rows are in date order
    natural_repeats: bool = False  # so few rows are possible that equal ones are no copies

    @property
    def recognisable(self) -> Array:
        """Whether an example with the same inputs would be this one again."""
        if self.natural_repeats or not self.dates:
            return np.full(len(self.groups), not self.natural_repeats)
        kinds = numbered(self.fingerprints)
        return np.isin(kinds, np.flatnonzero(np.bincount(kinds[firsts(self.groups)]) == 1))


class _Column(NamedTuple):
    cells: Array
    words: Sequence[str] | Array = ()  # if there are any, the cells hold places among them


def of_dataset(dataset: Dataset) -> Identities:
    schema, inputs = dataset.schema, dataset.inputs
    if schema.pictures:
        return of_pictures(inputs)
    if scaling := schema.input_scaling:
        inputs = inputs * scaling.deviations + scaling.means
        inputs[np.abs(inputs) < 1e-12 * scaling.deviations] = 0  # what rounding made of a zero
    answers = [dataset.answers] if schema.classes else schema.in_user_units(dataset.answers).T
    targets = (_Column(each, schema.classes) for each in answers)
    return _of_columns(
        dict(zip(schema.tabulated().input_names, map(_Column, inputs.T), strict=False)),
        dict(zip(schema.target_names, targets, strict=False)),
        len(inputs),
    )


def of_pictures(pictures: Array) -> Identities:
    """Only the pixels count, whether they are held as bytes or from 0 to 1."""
    pixels = (p if p.dtype == np.uint8 else np.rint(p * 255).astype(int) for p in pictures)
    digests = [_digest(each.astype(np.uint8, copy=False).tobytes()) for each in pixels]
    fingerprints = np.array(digests, np.uint64)
    return Identities(fingerprints, fingerprints, numbered(fingerprints))


@lru_cache(maxsize=2)
def of_sheet(sheet: Sheet, natural_repeats: bool) -> Identities:
    """Unused columns do not count: a copy may well have a row number of its own."""
    columns = list(zip(sheet.columns, sheet.cells.T, strict=True))
    inputs, targets = (
        {
            column.name: _Column(cells, column.words)
            for column, cells in columns
            if column.use == use
        }
        for use in ("input", "target")
    )
    return _of_columns(inputs, targets, len(sheet), dates_of(sheet), natural_repeats)


def fingerprints_by(sheet: Sheet, names: Sequence[str]) -> Array:
    """As they would be if these columns were the inputs."""
    columns = zip(sheet.columns, sheet.cells.T, strict=True)
    inputs = {
        each.name: _Column(cells, each.words) for each, cells in columns if each.name in names
    }
    return _with_columns(np.zeros(len(sheet), np.uint64), inputs)


def numbered(keys: Array) -> Array:
    """0 for the first key and its equals, 1 for the next that differs, and so on."""
    if np.diff(np.sort(keys)).all():  # as usual, and far quicker to find out
        return np.arange(len(keys))
    _, first, kinds = np.unique(keys, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(first))[kinds]


def firsts(groups: Array) -> Array:
    """The first row of each group."""
    return np.unique(groups, return_index=True)[1]


def combined(fingerprints: Array, numbers: Array) -> Array:
    """A fingerprint of both. The constants are SplitMix64's, which spread each bit over all."""
    mixed: Array = fingerprints * np.uint64(0x9E3779B97F4A7C15) + numbers.astype(np.uint64)
    for shift, multiplier in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        mixed ^= mixed >> np.uint64(shift)
        mixed *= np.uint64(multiplier)
    return mixed >> np.uint64(SPARE_BITS)


def _of_columns(
    inputs: Mapping[str, _Column],
    targets: Mapping[str, _Column],
    rows: int,
    dates: Dates | None = None,
    natural: bool = False,
) -> Identities:
    fingerprints = _with_columns(np.zeros(rows, np.uint64), inputs)
    with_answers = _with_columns(fingerprints, targets)
    groups = numbered(fingerprints)
    if natural := natural or _repeats_are_natural(inputs.values(), groups):
        # Where equal inputs have many different answers, an equal answer still betrays a copy.
        whole = numbered(with_answers)
        varied = whole.max(initial=0) + 1 > 4 * (groups.max(initial=0) + 1)
        copied = varied and not _repeats_are_natural([*inputs.values(), *targets.values()], whole)
        groups = whole if copied else np.arange(rows)
    if dates:  # the same numbers on another day are another observation
        groups = numbered(combined(groups.astype(np.uint64), dates.ranks))
    return Identities(fingerprints, with_answers, groups, dates, natural)


def _with_columns(fingerprints: Array, columns: Mapping[str, _Column]) -> Array:
    """Another file may order the columns differently, or spell a word differently."""
    for _, (cells, words) in sorted(columns.items()):
        if len(words):
            numbers = np.array([*map(number_in, words), np.nan])
            bits = _bits(numbers)
            for place in np.flatnonzero(np.isnan(numbers[:-1])).tolist():
                bits[place] = _digest(spelling_key(words[place]).encode(errors="replace"))
            bits = bits[np.nan_to_num(cells, nan=-1).astype(int)]
        else:
            bits = _bits(cells)
        fingerprints = combined(fingerprints, bits)
    return fingerprints


def _bits(numbers: Array) -> Array:
    """Of each number's first 9 digits or so, which neither an export nor scaling disturbs."""
    values = numbers.astype(float) + 0.0  # −0 becomes 0
    values[np.isnan(values)] = np.nan  # a blank has many bit patterns
    bits: Array = values.view(np.uint64)
    return (bits + np.uint64(2**19)) >> np.uint64(20)


def _repeats_are_natural(columns: Iterable[_Column], groups: Array) -> bool:
    """Whether a new example would probably equal one that the table has already.

    That is so if it holds half of all possible rows, or a few that its columns tie together.
    """
    if len(distinct := firsts(groups)) == len(groups):
        return False
    possible, most = 1.0, FEW_POSSIBLE_ROWS if len(distinct) < FEW_VALUES else 2 * len(distinct)
    for cells, words in columns:
        values = np.unique(cells[distinct]).astype(float)
        if len(words) or len(values) <= FEW_VALUES:
            possible *= len(values)
        else:  # a measurement could also have fallen between the values that occur
            steps = np.diff(values[~np.isnan(values)])
            possible *= float(steps.sum()) / float(steps.min()) + 1
        if possible > most:
            return False
    return True


def _digest(content: bytes) -> int:
    return int.from_bytes(hashlib.sha256(content).digest()[:8]) >> SPARE_BITS
