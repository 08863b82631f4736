"""The forms in which a network can leave, by the suffix of the file."""

from importlib import import_module
from pathlib import Path

from playground.document.document import Document
from playground.errors import SettingError

# Each module has a `save`. They load on first use, because their libraries are slow to import.
WRITERS = {".onnx": "onnx.writing", ".py": "pytorch.script"}


def export(document: Document, path: Path) -> None:
    if (writer := WRITERS.get(path.suffix.lower())) is None:
        raise SettingError(f"“{path.name}” must end in {' or '.join(WRITERS)}.")
    import_module(f"playground.formats.{writer}").save(document, path)
