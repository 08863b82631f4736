"""From a SOURCE, as commands and the window are given one, to a document."""

import difflib
from pathlib import Path

from playground.document.document import Document
from playground.errors import PlaygroundError
from playground.formats import nnpg
from playground.formats.examples import example_paths


def open_source(source: str | Path) -> Document:
    """Open an example by name, or a file. Write `./circle` for a file named like an example."""
    bundled = example_paths()
    if isinstance(source, str) and source in bundled:
        return nnpg.load(bundled[source])
    path = Path(source)
    if not path.exists():
        close = difflib.get_close_matches(str(source), bundled, n=1)
        advice = f" Did you mean {close[0]}?" if close else ""
        raise PlaygroundError(f"“{source}” is neither a file nor an example.{advice}")
    return nnpg.load(path)
