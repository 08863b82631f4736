"""Telling numbers, in all the ways that people write them, from words and blanks."""

from collections.abc import Iterator, Sequence

import numpy as np
import polars as pl

from playground.data.reading.found import Progress, listed, quoted, rows_named
from playground.data.sheet import LARGEST, TEXT, Column, Sheet, spelling_key
from playground.nn.arrays import Array

BLANKS = ("", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "null", "\\n", "?")
NO_NUMBER = ("none", "-", "--", "–", "—", ".", "..", "missing")  # among words, these are words
NUMBER_SHARE = 0.9  # of a column's values, for the rest to count as slips
FEW_VALUES = 12
MOST_COMPARED = 1_000  # more different words than this are not categories
SAMPLE_ROWS = 2_000
BATCH_CELLS = 100_000

UNIT = r"^([-+−]?[\d.,]*\d)( [\p{L}°][\p{L}°/]{0,7}|[\p{L}°][\p{L}/]{1,7})$"
EITHER_WAY = r"^[-+]?[1-9]\d{0,2}[.,]\d{3}$"  # 1,234 may be a thousand or one and a bit
DECIMAL_COMMA = r"^[-+]?(\d*,\d+([eE][-+]?\d+)?|\d{1,3}(\.\d{3})+,\d+|\d{1,3}(\.\d{3}){2,})$"
DECIMAL_POINT = r"^[-+]?(\d*\.\d+([eE][-+]?\d+)?|\d{1,3}(,\d{2,3})+\.\d+|\d{1,3}(,\d{2,3})+,\d{3})$"


def typed_columns(
    texts: Sequence[pl.Series], names: Sequence[str], row_numbers: Array, progress: Progress
) -> tuple[Sheet, list[str]]:
    """A sheet from columns of text, and remarks on all that could have been read otherwise."""
    samples = pl.concat([text.head(SAMPLE_ROWS) for text in texts], rechunk=True)
    commas = samples.str.contains(",", literal=True).any() and _comma_votes(_bare(samples)) > 0
    cells = np.empty((len(row_numbers), len(texts)), order="F")
    columns, remarks = [*map(Column, names)], list[str]()
    for places in batches(*cells.shape):
        progress(places.start / len(texts))
        numbers, odd = _plain_numbers(pl.concat([texts[at] for at in places], rechunk=True), commas)
        cells[:, places.start : places.stop] = numbers.reshape(len(places), -1).T
        for at in np.compress(odd.reshape(len(places), -1).any(axis=1), places):
            columns[at], cells[:, at] = _typed(texts[at], names[at], commas, row_numbers, remarks)
    return Sheet(tuple(columns), cells), remarks


def batches(rows: int, columns: int) -> Iterator[range]:
    """Runs of columns to lay end to end, because in a wide table the calls cost the most."""
    step = BATCH_CELLS // (rows + 1) + 1
    return (range(start, min(start + step, columns)) for start in range(0, columns, step))


def _plain_numbers(text: pl.Series, commas: bool) -> tuple[Array, Array]:
    """The quick way, for bare numbers and blanks. It also gives which cells are neither."""
    pointed = text.str.replace(",", ".", literal=True) if commas else text
    numbers = pointed.cast(pl.Float64, strict=False).to_numpy()
    odd = ~(np.abs(numbers) <= LARGEST)
    odd[odd] = ~text.filter(odd).fill_null("").str.to_lowercase().is_in(BLANKS).to_numpy()
    if commas:
        odd |= text.str.contains(".", literal=True).fill_null(False).to_numpy()
    return numbers, odd


def _typed(
    text: pl.Series, name: str, commas: bool, row_numbers: Array, remarks: list[str]
) -> tuple[Column, Array]:
    """Works on the different values of a column, which are often far fewer than its rows."""
    written = text.drop_nulls().unique(maintain_order=True)
    codes = text.cast(pl.Enum(written)).to_physical().cast(pl.Int64).fill_null(-1).to_numpy()
    counts = np.bincount(codes[codes >= 0], minlength=len(written))
    lower, bare = written.str.to_lowercase(), _bare(written)
    blank = lower.is_in(BLANKS).to_numpy()
    votes = _comma_votes(bare)
    numbers = _numbers(bare, votes > 0 if votes else commas)
    read = ~np.isnan(numbers)
    slips = ~(read | blank | lower.is_in(NO_NUMBER).to_numpy())
    if not _mostly_numbers(counts[read], counts[slips]):
        words = _spelt_alike(written.filter(~blank), counts[~blank], name, remarks)
        vocabulary, places = words.unique().sort(), np.full(len(written), np.nan)
        places[~blank] = vocabulary.search_sorted(words).to_numpy()
        column = Column(name, categorical=True, words=np.array(vocabulary.to_list(), TEXT))
        if counts[read].sum() > counts[slips].sum() and read.sum() > FEW_VALUES:
            remarks.append(
                f"{quoted(name)} is read as words, because of "
                f"{_cases(slips, written, codes, row_numbers)}."
            )
        return column, np.append(places, np.nan)[codes]
    if slips.any():
        remarks.append(
            f"{quoted(name)} holds numbers, so what is none counts as blank: "
            f"{_cases(slips, written, codes, row_numbers)}."
        )
    doubtful = bare.str.contains(EITHER_WAY).to_numpy()
    if not votes and doubtful.any() and abs(number := numbers[doubtful][0]) >= 1_000:
        first = int(doubtful.argmax())
        remarks.append(
            f"In {quoted(name)}, {quoted(written[first])} (row {row_numbers[codes == first][0]}) "
            f"is read as {number:.0f}. If it is a decimal, write it with one more 0."
        )
    return Column(name), np.append(numbers, np.nan)[codes]


def _mostly_numbers(numbers: Array, others: Array) -> bool:
    """Each argument counts the rows of every different value of its kind."""
    if len(numbers) + len(others) <= FEW_VALUES and (others > 1).any():  # as in 0, 1, 2, 3+
        return False
    if len(others) == 1 and len(numbers) > (2 if others[0] == 1 else FEW_VALUES):
        return True  # one slip, or one word for a blank
    return bool(numbers.sum() >= NUMBER_SHARE * (numbers.sum() + others.sum()) > 0)


def _spelt_alike(written: pl.Series, counts: Array, name: str, remarks: list[str]) -> pl.Series:
    """“Male”, “male” and “male.” all become the commonest of the three."""
    words = written.str.normalize("NFC").str.replace_all(r"[\s\p{Cc}]+", " ")
    words = words.str.replace(r"^'([-+=@])", "$1")  # the mark that keeps it from being a formula
    if not 0 < len(words) <= MOST_COMPARED:
        return words
    usual: dict[str, str] = {}
    for place in np.argsort(-counts, kind="stable"):
        usual.setdefault(spelling_key(words[int(place)]), words[int(place)])
    tidied = [usual[spelling_key(word)] for word in words]
    changes = [f"{quoted(a)} as {quoted(b)}" for a, b in zip(words, tidied, strict=True) if a != b]
    if changes:
        remarks.append(f"{quoted(name)} is read with {listed(changes, 3)}.")
    return pl.Series(tidied)


def _cases(marked: Array, written: pl.Series, codes: Array, row_numbers: Array) -> str:
    """The first marked value, and the rows that hold any."""
    rows = row_numbers[np.append(marked, False)[codes]]
    others = " and the like" if marked.sum() > 1 else ""
    return f"{quoted(written[int(marked.argmax())])}{others} in {rows_named(rows)}"


def _bare(text: pl.Series) -> pl.Series:
    """Without a currency, a unit or spaces between thousands, and with a plain minus in front."""
    text = text.str.normalize("NFKC")
    if text.str.extract(UNIT, 2).drop_nulls().str.to_lowercase().n_unique() == 1:
        text = text.str.replace(UNIT, "$1")
    return (
        text.str.replace_all(r"\s*[\p{Sc}%]\s*|^'", "")
        .str.replace(r"^[−–]", "-")
        .str.replace(r"^\(([\d.,' ]+)\)$|^([\d.,' ]+)-$", "-$1$2")
        .str.replace_all(r"[ '’](\d{3})\b", "$1")
    )


def _comma_votes(bare: pl.Series) -> int:
    """How many more values surely have a decimal comma than surely have a decimal point."""
    sure = bare.filter(~bare.str.contains(EITHER_WAY))
    return int(sure.str.contains(DECIMAL_COMMA).sum()) - int(sure.str.contains(DECIMAL_POINT).sum())


def _numbers(bare: pl.Series, commas: bool) -> Array:
    """NaN for what is no number. `commas` decides only those values that read either way."""
    value = pl.first()
    with_comma = value.str.replace_all(".", "", literal=True).str.replace(",", ".", literal=True)
    with_point = value.str.replace_all(",", "", literal=True)
    plain = (
        pl.when(value.str.contains(EITHER_WAY))
        .then(with_comma if commas else with_point)
        .when(value.str.contains(DECIMAL_COMMA))
        .then(with_comma)
        .when(value.str.contains(DECIMAL_POINT))
        .then(with_point)
        .otherwise(value)
    )
    numbers = bare.to_frame().select(plain.cast(pl.Float64, strict=False)).to_series().to_numpy()
    return np.where(np.abs(numbers) <= LARGEST, numbers, np.nan)
