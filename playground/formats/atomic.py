"""Writing a file so that it is either whole or untouched."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from playground.errors import PlaygroundError


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A new file beside `path`, which takes its place only once it is complete and on disk."""
    target = path.resolve()  # write through a symbolic link, not over it
    draft = target.parent / f".{secrets.token_hex(6)}.part"
    try:
        if target.exists() and not os.access(target, os.W_OK):
            raise PlaygroundError(f"Cannot save {path}: the file is read-only.")
        with draft.open("xb") as file:
            try:
                yield file
                file.flush()
                os.fsync(file.fileno())
                file.close()
                if target.is_file():
                    shutil.copymode(target, draft)
                draft.replace(target)
            finally:
                with suppress(OSError):  # a full disk fails again when the rest is flushed
                    file.close()
                draft.unlink(missing_ok=True)
    except OSError as error:
        raise PlaygroundError(f"Cannot save {path}: {error.strerror or error}.") from error
