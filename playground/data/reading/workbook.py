"""Excel and OpenDocument workbooks."""

import re
import warnings
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from zipfile import ZipFile, is_zipfile

from python_calamine import CalamineError, CalamineWorkbook

from playground.data.dataset import Schema
from playground.data.reading.cells import EITHER_WAY
from playground.data.reading.found import (
    FoundTable,
    Progress,
    check_size,
    check_unpacked,
    listed,
    quoted,
)
from playground.data.reading.grid import Grid, frame_of, table_in
from playground.data.sheet import label_of
from playground.errors import PlaygroundError

PERCENT_FORMAT = re.compile(rb'numFmtId="(9|10)"|%')
SAMPLE_ROWS = 50


def read_workbook(
    path: Path, wanted: str, header: bool | None, expected: Schema | None, progress: Progress
) -> FoundTable:
    """The worksheet that is wanted or, if none is, the largest."""
    if path.suffix.lower() != ".xls" and is_zipfile(path):
        with ZipFile(path) as archive:
            check_unpacked(archive)
    try:
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
            sheets = {
                name: book.get_sheet_by_name(name, load_merged_cells=False)
                for name in book.sheet_names
            }
    except CalamineError as error:
        raise PlaygroundError(
            f"It is damaged, locked, too large or not a workbook ({error}). "
            "If it is really text, give it the suffix .csv."
        ) from error
    sizes = {name: sheet.height * sheet.width for name, sheet in sheets.items() if sheet.height}
    if not sizes:
        raise PlaygroundError("It is empty.")
    name = wanted or max(sizes, key=sizes.__getitem__)
    if name not in sizes:
        raise PlaygroundError(f"It has no worksheet {quoted(name)}, but {listed(list(sizes))}.")
    check_size(sheets[name].total_height, sheets[name].total_width)
    rows = [list(map(_text, row)) for row in sheets[name].to_python(skip_empty_area=False)]
    found = table_in(
        Grid(frame_of(rows), fractions=_percent_columns(path, name)), header, expected, progress
    )
    others = [other for other in sizes if other != name]
    if not others:
        return found
    note = f"Worksheet {quoted(name)} is read, and not {listed(list(map(quoted, others)))}."
    return replace(found, notes=(note, *found.notes), worksheets=(name, *others))


def _percent_columns(path: Path, worksheet: str) -> set[int]:
    """Calamine gives no formats. The slower openpyxl does, of those workbooks that it can read."""
    with suppress(Exception), warnings.catch_warnings(action="ignore"), path.open("rb") as file:
        if PERCENT_FORMAT.search(ZipFile(file).read("xl/styles.xml")):
            from openpyxl import load_workbook

            with closing(load_workbook(file, read_only=True, data_only=True)) as book:
                return {
                    cell.column - 1
                    for row in book[worksheet].iter_rows(max_row=SAMPLE_ROWS)
                    for cell in row
                    if isinstance(cell.value, int | float)
                    and "%" in re.sub(r'".*?"|\\.', "", cell.number_format)  # not merely as a label
                }
    return set()


def _text(cell: object) -> str:
    if not isinstance(cell, float):
        return str(cell)
    text = label_of(cell)
    return text + "0" if text[-4:-3] == "." and re.match(EITHER_WAY, text) else text  # no thousand
