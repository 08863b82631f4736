"""Asking before published weights are downloaded."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFileDialog, QWidget

from playground.engine.published import file_of
from playground.formats.hub import adopt, announcement, download, missing_from
from playground.ui.widgets.dialogs import ask
from playground.ui.widgets.waiting import in_progress, waited_for

FETCH, HAVE = "&Download", "I have the &file…"


def has_weights_for(parent: QWidget | None, source: str | Path) -> bool:
    """Whether the source can be opened, once the user has been offered what it lacks.

    At start-up there is no parent yet.
    """
    needs = waited_for(parent, "Opening…", lambda _: [missing_from(source)])
    if needs is None or (published := needs[0]) is None:
        return needs is not None
    answer = ask(
        parent, f"Download {announcement(published)}?",
        "This network was trained by others. Its weights are fetched once and kept on this "
        "computer. Your pictures are never sent anywhere.",
        FETCH, HAVE,
    )  # fmt: skip
    if answer == FETCH:
        with in_progress(parent, f"Downloading {published.name}…") as progress:
            # It needs nothing of the open document, so the window may be used, or closed.
            progress.setWindowModality(Qt.WindowModality.NonModal)
            progress.result_of(partial(download, published, progress.advance))
    elif answer == HAVE:
        form = "Weights (*.safetensors);;All files (*)"
        if name := QFileDialog.getOpenFileName(parent, "Published weights", filter=form)[0]:
            waited_for(parent, "Checking the file…", lambda _: adopt(published, Path(name)))
    return file_of(published) is not None
