"""Whether a file may be written without destroying another kind of file, or its own source."""

import os
from collections.abc import Iterable
from pathlib import Path

from playground.errors import PlaygroundError, SettingError
from playground.formats.exporting import WRITERS
from playground.formats.nnpg import SUFFIX
from playground.formats.opening import holds_data


def check_destination(path: Path) -> None:
    """For a network file. A long job asks before it begins, and not only when it has ended."""
    if path.suffix.lower() in WRITERS:
        raise SettingError(f"A network is saved as {SUFFIX}. To get {path.name}, export it.")
    if not path.resolve().parent.is_dir() or path.is_dir():
        raise PlaygroundError(f"Cannot save {path}: that is not a file in an existing folder.")
    if not os.access(path if path.exists() else path.resolve().parent, os.W_OK):
        raise PlaygroundError(f"Cannot save {path}: the file or its folder is read-only.")
    if path.exists() and path.stat().st_size and holds_data(path):
        raise SettingError(f"Saving would overwrite {path}, which is not a network file.")


def check_sources_spared(outs: Iterable[Path], sources: Iterable[Path]) -> None:
    """No file may be a source, under any name, or one of a source folder's files."""
    existing = list(filter(Path.exists, sources))
    for out in filter(Path.exists, outs):
        if any(each.samefile(it) for each in existing for it in (out, *out.resolve().parents)):
            raise PlaygroundError(f"Cannot export to {out}: that would overwrite the source.")
