"""A document's examples as files that other programs read, and that open here again."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np

from playground.data.dataset import SET_NAMES
from playground.data.editing import as_table
from playground.data.reading.found import Progress, unwatched
from playground.data.sheet import label_of
from playground.data.sources import Tabular
from playground.document.document import Document
from playground.errors import PlaygroundError
from playground.formats.atomic import replacing
from playground.formats.spreadsheet import as_csv
from playground.nn.arrays import Array

PIECE_ROWS = 2_000


def table_row(table: Tabular, row: int) -> list[object]:
    """The row's cells, and then its set."""
    return [*table.sheet.row(row), SET_NAMES[table.membership[row]]]


def table_rows(table: Tabular) -> Iterator[list[object]]:
    yield [*table.sheet.names, "set"]
    yield from (table_row(table, row) for row in range(len(table.sheet)))


def write_csv(document: Document, path: Path, progress: Progress = unwatched) -> None:
    """The table in the user's own units and words."""
    table = as_table(document.data, document.seed)
    rows = table_rows(table)
    with replacing(path) as file:
        file.write("\ufeff".encode())  # without this mark, Excel does not take it for UTF-8
        for start in range(0, len(table.sheet) + 1, PIECE_ROWS):
            progress(start / (len(table.sheet) + 1))
            file.write(as_csv(islice(rows, PIECE_ROWS)).encode())


def write_npz(document: Document, path: Path, progress: Progress = unwatched) -> None:
    """`x_train`, `y_train` and so on: the numbers that the network sees, and the class names."""
    dataset, arrays = document.dataset, dict[str, Array]()
    if not any(map(len, dataset.rows.values())):
        raise PlaygroundError("There are no examples to export.")
    classes = dataset.schema.classes
    numbered = classes == tuple(map(label_of, range(len(classes))))
    answers = dataset.answers if numbered else np.array(classes)[dataset.answers]
    for name, rows in dataset.rows.items():
        if len(rows):
            arrays |= {f"x_{name}": dataset.inputs[rows], f"y_{name}": answers[rows]}
    with replacing(path) as file:
        np.savez_compressed(file, allow_pickle=False, **arrays)
        progress(1)  # a last chance to cancel, before the file takes its place
