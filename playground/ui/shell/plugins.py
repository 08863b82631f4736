"""Loading the user's own parts into the window, and again when their file has changed."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QFileSystemWatcher, QObject
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QFileDialog, QWidget

from playground.errors import MissingPart, PlaygroundError
from playground.live.notifier import Notifier
from playground.live.workbench import Workbench
from playground.plugins import LOADED, load_plugin
from playground.ui.panel import listen
from playground.ui.widgets.controls import action
from playground.ui.widgets.dialogs import ask, reporting

Result = TypeVar("Result")
loaded: Notifier[[]] = Notifier()  # a plugin has run, and may have changed the parts


class Plugins(QObject):
    def __init__(self, bench: Workbench, say: Callable[..., None], window: QWidget) -> None:
        super().__init__(window)
        self._bench, self._say, self._window = bench, say, window
        self._watcher = QFileSystemWatcher(self)
        self._watcher.fileChanged.connect(self._offer_reloading)
        listen(window, loaded, self._watch)
        self._watch()

    def actions(self, parent: QWidget) -> list[QAction]:
        reloading = action(parent, "Re&load plugins", self.reload, "Ctrl+Shift+L")
        reloading.setEnabled(bool(LOADED))
        return [action(parent, "Load a pl&ugin…", self.choose), reloading]

    def choose(self) -> None:
        if files := _chosen(self._window):
            self.load(files)

    def reload(self) -> None:
        self.load(list(LOADED))

    def load(self, files: Iterable[Path]) -> None:
        self._bench.pause()
        with reporting(self._bench.failed.emit):
            parts = ", ".join(_load(files)) or "no activation, loss, layer or optimiser"
            self._say(f"Loaded {parts}.")

    def _watch(self) -> None:
        """Again each time, as editors replace a file when they save it."""
        if unwatched := {str(path) for path in LOADED if path.exists()} - {*self._watcher.files()}:
            self._watcher.addPaths([*unwatched])

    def _offer_reloading(self, file: str) -> None:
        self._say(f"{Path(file).name} has changed.", "Reload", self.reload)


def with_plugins(parent: QWidget | None, opening: Callable[[], Result]) -> Result | None:
    """Open something, asking for plugins until no part is missing. None if the user gives up."""
    trouble = ""
    while True:
        try:
            return opening()
        except MissingPart as error:
            detail = f"{error}\n\n{trouble or 'A plugin is a program: load only one you trust.'}"
        if not ask(parent, "This network needs a plugin.", detail, "&Load a plugin…"):
            return None
        try:
            trouble = ""
            _load(_chosen(parent))
        except PlaygroundError as error:
            trouble = str(error)


def _chosen(parent: QWidget | None) -> list[Path]:
    names, _ = QFileDialog.getOpenFileNames(parent, "Load a plugin", "", "Python files (*.py)")
    return [*map(Path, names)]


def _load(files: Iterable[Path]) -> list[str]:
    try:
        return [f"the {part.noun} “{part.name}”" for file in files for part in load_plugin(file)]
    finally:
        loaded.emit()
