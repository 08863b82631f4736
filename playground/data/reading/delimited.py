"""CSV, TSV and their kin, split into cells of text."""

import io
import re
from collections import Counter
from collections.abc import Iterator

import chardet
import polars as pl

from playground.data.reading.found import Progress, check_size
from playground.data.reading.grid import Grid
from playground.errors import PlaygroundError

# A table has too few words to tell one 8-bit code page from another.
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
SEPARATORS = "\t;|, "  # of two that fit equally well the earlier wins: 5,1;3,5 is two numbers
QUOTED = re.compile(r'"[^"]*"')
SAMPLE_LINES = 300
SAMPLE_CHARACTERS = 2_000_000


def decoded(data: bytes) -> str:
    detected = chardet.detect(data, include_encodings=ENCODINGS, max_bytes=len(data) + 1)
    if (encoding := detected["encoding"]) is None:
        raise PlaygroundError("It is not text. Save it as CSV or as an Excel workbook.")
    return data.decode(encoding, "replace")


def split_text(text: str, progress: Progress) -> Grid:
    text = io.IncrementalNewlineDecoder(None, translate=True).decode(text, final=True)
    text = text.removeprefix("\ufeff")  # pasted text may still have its byte order mark
    sample = text[:SAMPLE_CHARACTERS].split("\n", SAMPLE_LINES)[:SAMPLE_LINES]
    separator = _separator(sample)
    widest = max(_lengths(sample, separator), default=1)
    check_size(text.count("\n") + 1, widest)
    tidy = b"".join(piece.encode() for piece in _tidied(text, separator, progress))
    cells = pl.read_csv(
        tidy,
        has_header=False,
        separator=separator,
        # One column more than expected shows up the rows that are too long.
        schema={str(place): pl.String for place in range(widest + 1)},
        truncate_ragged_lines=True,
        missing_columns="insert",
        extra_columns="ignore",
        raise_if_empty=False,
    )
    return Grid(cells, lambda: _lengths(QUOTED.sub("x", tidy.decode()).split("\n"), separator))


def _tidied(text: str, separator: str, progress: Progress) -> Iterator[str]:
    """The text in pieces, as a program would write it: quotes around whole cells, or doubled."""
    if separator == " ":  # columns that are lined up
        spaced = pl.Series([text]).str.replace_all(r"[ \t]{2,}|\t", " ")
        text = spaced.str.replace_all(r"(?m)^ | $", "").item()
    end, inside = re.escape(separator) + r"\n", r'[^"]*+(?:""[^"]*+)*+'
    # The counts keep each match short, so that other threads get their turn.
    stretch = re.compile(
        rf'((?:"{inside}"[{end}]|[^"]{{0,2000}}[{end}]){{0,2000}}+)'  # cells that need no change,
        rf'((?: *"[^"{end}]*+" *[{end}]){{0,2000}}+)'  # cells that can do without their quotes,
        rf'(?: *"({inside})("?))?([^{end}]*)([{end}]?)'  # and one cell of any kind
    )
    for found in stretch.finditer(text):
        progress(found.start() / (len(text) + 1))
        unchanged, simple, quotation, closing, rest, ending = found.groups()
        if closing == "":
            line = text.count("\n", 0, found.end(2)) + 1
            raise PlaygroundError(f"Line {line} opens a quotation that is never closed.")
        cell = (quotation or "") + rest.replace('"', '""')
        yield unchanged + simple.replace('"', "") + (cell and f'"{cell}"') + ending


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
