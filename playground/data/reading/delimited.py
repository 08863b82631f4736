"""CSV, TSV and their kin, split into cells of text."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain, islice

import chardet
import polars as pl

from playground.data.reading.found import Progress, check_size
from playground.data.reading.grid import Grid, frame_of
from playground.errors import PlaygroundError

# A table has too few words to tell one 8-bit code page from another.
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
SEPARATORS = "\t;|, "  # of two that fit equally well the earlier wins: 5,1;3,5 is two numbers
QUOTED = re.compile(r'"[^"]*"')
END = "\uffff"  # put after the last line, where a quotation that is still open swallows it
SAMPLE_LINES = 300
SAMPLE_CHARACTERS = 2_000_000


def decoded(data: bytes) -> str:
    detected = chardet.detect(data, include_encodings=ENCODINGS, max_bytes=len(data) + 1)
    if (encoding := detected["encoding"]) is None:
        raise PlaygroundError("It is not text. Save it as CSV or as an Excel workbook.")
    return data.decode(encoding, "replace")


def split_text(text: str, progress: Progress) -> Grid:
    text = io.IncrementalNewlineDecoder(None, translate=True).decode(text, final=True)
    sample = text[:SAMPLE_CHARACTERS].split("\n", SAMPLE_LINES)[:SAMPLE_LINES]
    separator = _separator(sample)
    widest = max(_lengths(sample, separator), default=1)
    lines = text.count("\n") + 1
    check_size(lines, widest)
    # Polars is ten times faster, but takes only tidy quotes and single separators.
    if separator != " " and not ('"' in text and separator + ' "' in text):
        with suppress(pl.exceptions.PolarsError):
            cells = pl.read_csv(
                text.encode(),
                has_header=False,
                separator=separator,
                # One column more than expected shows up the rows that are too long.
                schema={str(place): pl.String for place in range(widest + 1)},
                truncate_ragged_lines=True,
                missing_columns="insert",
                extra_columns="ignore",
            )
            return Grid(cells, lambda: _lengths(QUOTED.sub("x", text).split("\n"), separator))
    rows = _records(text, separator)
    pieces, lengths = [], list[int]()
    while piece := list(islice(rows, 5_000)):
        lengths += map(len, piece)
        check_size(lines, max(lengths[-len(piece) :]))
        pieces.append(frame_of(piece))
        progress(len(lengths) / lines)
    return Grid(pl.concat(pieces or [pl.DataFrame()], how="diagonal"), lambda: lengths)


def _records(text: str, separator: str) -> Iterator[list[str]]:
    lines: Iterator[str] = io.StringIO(text)
    if separator == " ":
        lines = (line.replace("\t", " ").strip() for line in lines)
    reader = csv.reader(chain(lines, [END]), delimiter=separator, skipinitialspace=True)
    start = 1
    try:
        for record in reader:
            if record and record[-1].endswith(END):
                if record == [END]:
                    return
                raise csv.Error
            start = reader.line_num + 1
            yield record
    except csv.Error as error:
        raise PlaygroundError(f"Line {start} opens a quotation that is never closed.") from error


def _separator(lines: list[str]) -> str:
    """The one that cuts the most lines into the same number of cells."""
    lines = [line for line in lines if line.strip()]
    lines = lines[len(lines) // 3 :]  # past any title
    agreement = {}
    for separator in SEPARATORS:
        counts = Counter(length for length in _lengths(lines, separator) if length > 1)
        agreement[separator] = max(counts.values(), default=0)
    if max(agreement[separator] for separator in ";|,") > len(lines) / 2:
        del agreement[" "]
    best = max(agreement, key=agreement.__getitem__)
    return best if agreement[best] else ","


def _lengths(lines: list[str], separator: str) -> list[int]:
    """How many cells each line has."""
    bare = (QUOTED.sub("x", line) if '"' in line else line for line in lines)
    return [len(line.split()) if separator == " " else line.count(separator) + 1 for line in bare]
