"""Bringing published weights to this computer: from Hugging Face, or from a file."""

import io
import shutil
import sys
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from playground.data.reading.found import Progress, unwatched
from playground.engine.published import FILE_NAME, Published, file_of, holds, own_copy
from playground.errors import PlaygroundError
from playground.formats.atomic import replacing
from playground.formats.container import opened
from playground.formats.nnpg import SUFFIX
from playground.formats.opening import path_of
from playground.topic import topics

# Only these are ever downloaded, whatever a file from a stranger may name.
BYTES = {name: size for topic in topics() for name, size in topic.downloads.items()}
POLL_SECONDS = 0.05


def missing_from(source: str | Path) -> Published | None:
    """The published weights that a source needs, unless this computer has them."""
    if (path := path_of(source)).suffix.lower() != SUFFIX:
        return None
    with opened(path) as (record, _), suppress(msgspec.ValidationError):  # loading explains that
        published: Published | None = msgspec.convert(record.get("published"), Published | None)
        if published and not file_of(published):
            return published
    return None


def announcement(published: Published) -> str:
    if published.name not in BYTES:
        raise PlaygroundError(
            f"This network needs the weights {published.name}, which the playground does not "
            f"download. Give their {FILE_NAME} to `playground download SOURCE --from FILE`."
        )
    return f"{published.name} ({BYTES[published.name] / 1e6:.0f} MB) from huggingface.co"


def provide(source: str | Path, progress: Progress = unwatched) -> None:
    """Download what a source needs, if anything, and say so on standard error."""
    if published := missing_from(source):
        print(f"Downloading {announcement(published)}. This happens once.", file=sys.stderr)
        download(published, progress)


def download(published: Published, progress: Progress = unwatched) -> None:
    """`progress` may raise to cancel, which works even while the connection hangs."""
    transfer = _Transfer(published.name)
    transfer.start()
    try:
        while transfer.is_alive():
            progress(min(transfer.received / BYTES[published.name], 1))
            transfer.join(POLL_SECONDS)
    finally:
        transfer.wanted = False
    if transfer.error:
        cause = transfer.error.__cause__ or transfer.error
        raise PlaygroundError(
            f"Cannot download {published.name} ({type(cause).__name__}). Connect to the "
            f"internet and try again. Or fetch https://huggingface.co/{published.name}/resolve/"
            f"main/{FILE_NAME} on another computer, and choose that file in the window or give "
            "it to `playground download --from FILE`."
        ) from transfer.error
    if not file_of(published):
        raise PlaygroundError(
            f"What huggingface.co has as {published.name} is not the file that this network was "
            "made with: its SHA-256 hash differs."
        )


def adopt(published: Published, path: Path) -> None:
    """Keep a copy of a file that the user has, in place of a download."""
    if not holds(path, published):
        raise PlaygroundError(
            f"{path} is not the {FILE_NAME} of {published.name}: its SHA-256 hash differs."
        )
    copy = own_copy(published)
    with suppress(OSError):  # writing explains it
        copy.parent.mkdir(parents=True, exist_ok=True)
    with path.open("rb") as original, replacing(copy) as file:
        shutil.copyfileobj(original, file)


class _Transfer(threading.Thread):
    """A daemon, so that the program never waits for it to end."""

    def __init__(self, name: str) -> None:
        super().__init__(name="download", daemon=True)
        self.repository = name
        self.received = 0.0
        self.wanted = True
        self.error: Exception | None = None

    def run(self) -> None:
        from huggingface_hub import hf_hub_download
        from tqdm.std import tqdm

        transfer = self

        class Counter(tqdm):  # type: ignore[type-arg]
            def __init__(self, **options: Any) -> None:
                super().__init__(file=io.StringIO(), disable=True)

            def update(self, n: float | None = 1) -> None:
                transfer.received += n or 0
                if not transfer.wanted:
                    raise InterruptedError

        try:
            # Forced, because whatever the cache may hold under this name has the wrong hash.
            hf_hub_download(self.repository, FILE_NAME, force_download=True, tqdm_class=Counter)
        except Exception as error:  # the client passes on those of several network libraries
            self.error = error
