"""The forms in which a network can leave, by the suffix of the file."""

from collections.abc import Mapping
from contextlib import ExitStack
from importlib import import_module
from pathlib import Path

from playground.document.document import Document
from playground.errors import SettingError
from playground.formats.atomic import replacing

# Each module has `files`. They load on first use, because their libraries are slow to import.
WRITERS = {".onnx": "onnx.writing", ".py": "pytorch.script"}


def exported(document: Document, path: Path) -> dict[Path, bytes]:
    """The contents of the file, and then of any that belong beside it."""
    if (writer := WRITERS.get(path.suffix.lower())) is None:
        raise SettingError(f"“{path.name}” must end in {' or '.join(WRITERS)}.")
    return dict(import_module(f"playground.formats.{writer}").files(document, path))


def write_together(files: Mapping[Path, bytes]) -> None:
    """No old file is replaced before all the new ones are written."""
    with ExitStack() as drafts:
        for path, content in files.items():
            draft = drafts.enter_context(replacing(path))
            draft.write(content)
            draft.flush()  # a full disk must show now, before any other draft takes its place
