"""A document's examples as files that other programs read, and that open here again."""

import io
from collections.abc import Iterator
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from playground.arrays import Array
from playground.data.dataset import SET_NAMES
from playground.data.editing import as_table
from playground.data.preprocessing import answers_of, raw_inputs
from playground.data.reading.found import Progress, unwatched
from playground.data.sources import Tabular
from playground.data.sources.base import numbered
from playground.document.document import Document
from playground.errors import PlaygroundError
from playground.formats.atomic import replacing
from playground.formats.earlier_exports import note_export
from playground.formats.exporting import write_together
from playground.formats.spreadsheet import DIGITS, as_csv, inert

PIECE_CELLS = 1_000_000


def table_row(table: Tabular, row: int) -> list[object]:
    """The row's cells, and then its set."""
    return [*table.sheet.row(row), SET_NAMES[table.membership[row]]]


def table_rows(table: Tabular) -> Iterator[list[object]]:
    yield [*table.sheet.names, "set"]
    yield from (table_row(table, row) for row in range(len(table.sheet)))


def write_csv(document: Document, path: Path, progress: Progress = unwatched) -> None:
    """The table in the user's own units and words."""
    import polars as pl  # only now, because start-up spares it

    table = as_table(document.data, document.seed)
    sheet, step = table.sheet, PIECE_CELLS // (len(table.sheet.columns) + 1) + 1
    words = {place: each.words for place, each in enumerate(sheet.columns) if each.has_words}
    words[len(sheet.columns)] = np.array(SET_NAMES)
    numbers = pl.exclude(*map(str, words)).round_sig_figs(DIGITS).replace(0, 0)  # never -0
    texts = [numbers.cast(pl.String).str.strip_suffix(".0")] + [
        pl.lit(pl.Series(map(inert, each.tolist()))).gather(pl.nth(at).cast(int)).alias(str(at))
        for at, each in words.items()
    ]
    with replacing(path, partial(progress, 1)) as file:
        # Without the mark in front, Excel does not take it for UTF-8.
        file.write(as_csv(islice(table_rows(table), 1)).encode("utf-8-sig", "replace"))
        for start in range(0, len(sheet), step):
            progress(start / len(sheet))
            rows = slice(start, start + step)
            cells = np.column_stack([sheet.cells[rows], table.membership[rows]])
            piece = pl.DataFrame(cells, [*map(str, range(cells.shape[1]))], orient="row")
            written = piece.fill_nan(None).with_columns(texts).write_csv(include_header=False)
            file.write(written.encode())
    note_export(path)


def write_npz(document: Document, path: Path, progress: Progress = unwatched) -> None:
    write_together({path: as_npz(document)}, partial(progress, 1))


def as_npz(document: Document) -> memoryview:
    """`x_train`, `y_train` and so on: in the user's own units, with the names of the classes."""
    dataset, arrays = document.dataset, dict[str, Array]()
    if not any(map(len, dataset.rows.values())):
        raise PlaygroundError("There are no examples to export.")
    schema, inputs, answers = dataset.schema, dataset.inputs, dataset.answers
    if schema.features:
        sheet = as_table(document.data, document.seed).sheet
        inputs = raw_inputs(sheet, schema)
        answers, _ = answers_of(sheet, replace(schema, scaled=False))
    if schema.classes != numbered(len(schema.classes)):
        answers = np.array(schema.classes)[answers]
    for name, rows in dataset.rows.items():
        if len(rows):
            arrays |= {f"x_{name}": inputs[rows], f"y_{name}": answers[rows]}
    np.savez_compressed(content := io.BytesIO(), allow_pickle=False, **arrays)
    return content.getbuffer()
