"""New, Open and Save, with a question before any work would be lost."""

from pathlib import Path

from PySide6.QtCore import QObject, Qt
from PySide6.QtWidgets import QFileDialog, QMessageBox, QWidget

from playground.document.document import Document
from playground.document.settings import Settings
from playground.errors import PlaygroundError
from playground.formats import nnpg
from playground.formats.opening import open_source
from playground.live.workbench import Workbench

NETWORKS = f"Networks (*{nnpg.SUFFIX})"
Answer = QMessageBox.StandardButton


class Files(QObject):
    def __init__(self, bench: Workbench, window: QWidget) -> None:
        super().__init__(window)
        self._bench, self._window = bench, window

    def new(self) -> None:
        """An empty canvas, with the data that is open now."""
        if self.may_discard():
            data = self._bench.document.data
            precision = "float32" if data.schema.pictures else "float64"
            self._bench.open(Document(data=data, settings=Settings(precision=precision)))

    def choose_and_open(self) -> None:
        folder = str(self._bench.path.parent) if self._bench.path else ""
        name, _ = QFileDialog.getOpenFileName(
            self._window, "Open", folder, f"{NETWORKS};;All files (*)"
        )
        if name:
            self.open(Path(name))

    def open(self, source: str | Path) -> None:
        """Open an example by name, or a file. If that fails, the open document stays."""
        try:
            document = open_source(source)
        except PlaygroundError as error:
            self._bench.failed.emit(error)
            return
        if self.may_discard():
            own_file = isinstance(source, Path) and source.suffix.lower() == nnpg.SUFFIX
            self._bench.open(document, Path(source) if own_file else None)

    def save(self) -> bool:
        return self.save_to(self._bench.path) if self._bench.path else self.save_as()

    def save_as(self) -> bool:
        dialog = QFileDialog(self._window, "Save as", filter=NETWORKS)
        dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
        dialog.setDefaultSuffix(nnpg.SUFFIX)
        dialog.selectFile(str(self._bench.path or f"network{nnpg.SUFFIX}"))
        names = dialog.selectedFiles() if dialog.exec() else []
        dialog.deleteLater()
        return bool(names) and self.save_to(Path(names[0]))

    def save_to(self, path: Path) -> bool:
        document = self._bench.document
        try:
            nnpg.save(document, path)
        except PlaygroundError as error:
            self._bench.failed.emit(error)
            return False
        self._bench.mark_saved(document, path)
        return True

    def may_discard(self) -> bool:
        """Whether the open document may go: it is saved, or the user does not want it."""
        if not self._bench.unsaved:
            return True
        self._bench.pause()
        question = QMessageBox(
            QMessageBox.Icon.Question,
            "Unsaved work",
            f"Save “{self._bench.document.title}”, with its weights, first?",
            Answer.Save | Answer.Discard | Answer.Cancel,
            self._window,
        )
        question.setTextFormat(Qt.TextFormat.PlainText)
        answer = question.exec()
        question.deleteLater()
        return self.save() if answer == Answer.Save else answer == Answer.Discard
