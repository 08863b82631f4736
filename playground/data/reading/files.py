"""Choosing the reader for a file or a folder. Each is imported only when it is needed."""

import gzip
import os
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from playground.arrays import Shape
from playground.data.dataset import SET_NAMES, UNUSED, Schema
from playground.data.reading.arrays import IDX_NAME, read_idx, read_npz
from playground.data.reading.found import (
    MOST_BYTES,
    FoundTable,
    Progress,
    after,
    check_bytes,
    check_unpacked,
    explaining,
    listed,
    quoted,
    unwatched,
)
from playground.data.sheet import name_key
from playground.data.sources import Pictures, Source
from playground.errors import PlaygroundError

TEXTS = (".csv", ".tsv", ".tab", ".data", ".dat", ".txt")
WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
SUFFIXES = (*TEXTS, *WORKBOOKS, ".npz", ".zip", ".gz")
MOST_FILES = 500_000
SPLITTING = 0.3  # the share of the time that it takes to cut text into cells

Found = FoundTable | Pictures


@dataclass(frozen=True)
class Hints:
    """What is otherwise worked out from the file."""

    header: bool | None = None
    worksheet: str = ""
    shape: Shape | None = None  # to fit a folder's pictures to
    like: Source | None = None  # what the network that it is for has learned from

    @property
    def expected(self) -> Schema | None:
        return self.like.schema if self.like else None


NO_HINTS = Hints()


def read_data(path: Path, hints: Hints = NO_HINTS, progress: Progress = unwatched) -> Found:
    if holds_files(path):
        with unpacked(path, progress) as (folder, files), explaining(path):
            return _read_folder(folder, files, hints, progress)
    with explaining(path):
        return _read(path, hints, progress)


@contextmanager
def unpacked(path: Path, progress: Progress) -> Iterator[tuple[Path, list[Path]]]:
    """A folder, or one that stands for a ZIP archive for the time being, and its visible files."""
    with tempfile.TemporaryDirectory() if path.is_file() else nullcontext(str(path)) as folder:
        with explaining(path):
            if path.is_file():
                _unzip(path, folder, progress)
            files = _files_in(Path(folder), progress)
        yield Path(folder), files


def holds_files(path: Path) -> bool:
    return path.is_dir() or (path.suffix.lower() == ".zip" and path.is_file())


def read_text(text: str, hints: Hints = NO_HINTS, progress: Progress = unwatched) -> FoundTable:
    """The text of a file, or cells copied from a spreadsheet."""
    from playground.data.reading.delimited import split_text
    from playground.data.reading.grid import table_in

    expected, heading = hints.expected, name_key(text[:200].partition("\n")[0])
    alone = expected and [name_key(feature.name) for feature in expected.features] == [heading]
    # In a table of one column, commas belong to the numbers.
    grid = split_text(text, lambda share: progress(SPLITTING * share), "\t" if alone else "")
    found = table_in(grid, hints.header, expected, after(SPLITTING, progress))
    return _with_given_sets(found)


def _read(path: Path, hints: Hints, progress: Progress) -> Found:
    check_bytes(path.stat().st_size)
    suffix = path.suffix.lower()
    if IDX_NAME.search(path.name):  # pictures and labels are separate files
        beside = sorted(each for each in path.parent.iterdir() if IDX_NAME.search(each.name))
        return read_idx(beside, hints.like, progress)
    if suffix == ".npz":
        return read_npz(path, hints.like)
    if suffix in WORKBOOKS:
        from playground.data.reading.workbook import read_workbook

        found = read_workbook(path, hints.worksheet, hints.header, hints.expected, progress)
        return _with_given_sets(found)
    from playground.data.pictures import SUFFIXES as PICTURES
    from playground.data.reading.delimited import decoded

    if suffix in (*PICTURES, ".npy", ".json", ".jsonl", ".pdf", ".parquet", ".docx"):
        raise PlaygroundError(
            "Data must be a table (CSV, TSV or a workbook), an .npz, or a folder that holds IDX "
            "files or a subfolder of pictures for each class."
        )
    with gzip.open(path) if suffix == ".gz" else path.open("rb") as file:
        if suffix == ".gz":  # seeking unpacks without keeping, so a bomb takes no memory
            check_bytes(file.seek(MOST_BYTES + 1))
            file.seek(0)
        check_bytes(len(data := file.read(MOST_BYTES + 1)))
    text = decoded(data)
    del data
    return read_text(text, hints, progress)


def _unzip(path: Path, folder: str, progress: Progress) -> None:
    with zipfile.ZipFile(path) as archive:
        check_unpacked(archive)
        _check_count(len(archive.infolist()))
        for entry in archive.infolist():
            progress(0)
            if entry.filename.lower().endswith(".zip"):  # archives may nest without end
                raise PlaygroundError(f"Unpack it first: it holds {quoted(entry.filename)}.")
            try:
                archive.extract(entry, folder)
            except RuntimeError as error:
                raise PlaygroundError("It is locked or packed in a rare way. Unpack it.") from error


def _read_folder(folder: Path, files: list[Path], hints: Hints, progress: Progress) -> Found:
    from playground.data.pictures import SUFFIXES as PICTURES
    from playground.data.reading.folders import read_classes

    if idx := [path for path in files if IDX_NAME.search(path.name)]:
        return read_idx(idx, hints.like, progress)
    tables = [path for path in files if path.suffix.lower() in SUFFIXES]
    tables = [path for path in tables if path.suffix.lower() != ".txt"] or tables
    pictures = [path for path in files if path.suffix.lower() in PICTURES]
    if len(pictures) > len(tables):
        # An archive often wraps everything in one more folder.
        top = Path(os.path.commonpath([path.parent for path in pictures]))
        top = top.parent if top != folder and all(p.parent == top for p in pictures) else top
        files = [path for path in files if path.is_relative_to(top)]
        like = hints.like if hints.like and hints.like.schema.pictures else None
        return read_classes(top, files, like.schema.shape if like else hints.shape, like, progress)
    if len(tables) == 1:
        return (read_data if holds_files(tables[0]) else _read)(tables[0], hints, progress)
    if tables:
        raise PlaygroundError(f"Open one of its tables: {listed([path.name for path in tables])}.")
    raise PlaygroundError("It holds no table, no IDX files and no subfolders of pictures.")


def _files_in(folder: Path, progress: Progress) -> list[Path]:
    files: list[Path] = []
    for parent, folders, names in os.walk(folder):
        progress(0)
        folders[:] = [name for name in folders if not name.startswith((".", "__MACOSX"))]
        files += [Path(parent, name) for name in names if not name.startswith(".")]
        _check_count(len(files))
    return sorted(files)


def _check_count(files: int) -> None:
    if files > MOST_FILES:
        raise PlaygroundError(f"It holds more than {MOST_FILES:,} files, which is the limit.")


def _with_given_sets(found: FoundTable) -> FoundTable:
    """A column named “set” that says train, tuning or test, as an export does, is obeyed."""
    sheet = found.sheet
    for place, column in enumerate(sheet.columns):
        if column.name.lower() == "set" and {"train"} <= set(column.words) <= set(SET_NAMES):
            names, codes = sheet.categories(place)
            membership = np.array([*map(SET_NAMES.index, names), UNUSED], np.uint8)[codes]
            return replace(
                found,
                sheet=sheet.without_column(place),
                membership=membership,
                notes=(*found.notes, "The column “set” gives each row its set."),
            )
    return found
