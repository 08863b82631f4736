"""The open document: every edit, undo and stretch of training goes through here."""

from collections.abc import Callable
from pathlib import Path

from msgspec.structs import replace

from playground.document.checks import obstacle
from playground.document.document import Document
from playground.errors import PlaygroundError
from playground.live.evaluations import Evaluations
from playground.live.history import History
from playground.live.notifier import Notifier
from playground.live.runner import Order, Runner
from playground.live.selection import Selection
from playground.training.trainer import Stop

Edit = Callable[[Document], Document]

_COSMETIC = ("title", "description", "positions")  # changing these never restarts the trainer


class Workbench:
    """Belongs to the thread that draws, which calls `poll` once a frame while it is `busy`."""

    def __init__(self, document: Document) -> None:
        self.document = document
        self.path: Path | None = None
        self.history = History()
        self.selection = Selection()
        self.evaluations = Evaluations()
        self.runner = Runner()
        self.changed: Notifier[[]] = Notifier()  # the document, or whether it is training
        self.opened: Notifier[[]] = Notifier()  # another document took its place
        self.stopped: Notifier[[Stop]] = Notifier()
        self.failed: Notifier[[Exception]] = Notifier()
        self._saved = document
        self._gesture: object = None  # what the newest undo entry stands for, while it lasts

    @property
    def training(self) -> bool:
        return self.runner.order is not None

    @property
    def busy(self) -> bool:
        return self.training or self.evaluations.busy

    @property
    def unsaved(self) -> bool:
        return self.document is not self._saved

    def open(self, document: Document, path: Path | None = None) -> None:
        self.runner.give(None)
        self.evaluations.cancel_all()
        self.document = self._saved = document
        self.path, self.history, self._gesture = path, History(), None
        self.selection.clear()
        self.opened.emit()
        self.changed.emit()

    def mark_saved(self, document: Document, path: Path) -> None:
        self._saved, self.path = document, path
        self.changed.emit()

    def apply(self, label: str, edit: Edit, gesture: object = None) -> bool:
        """Make an edit, or report through `failed` why it is refused. Training carries on.

        Consecutive edits with the same `gesture`, such as those of one drag, undo as one.
        """
        before = self.document
        try:
            after = edit(before)
        except PlaygroundError as error:
            self.failed.emit(error)
            return False
        if after is not before:
            self._remember(label, after, gesture)
            self._show(after)
            if (order := self.runner.order) and not _trains_alike(before, after):
                self.runner.give(None if obstacle(after) else Order(after, order.epochs))
            self.changed.emit()
        return True

    def undo(self) -> None:
        self._jump(self.history.undo(self.document))

    def redo(self) -> None:
        self._jump(self.history.redo(self.document))

    def train(self, epochs: int | None = None) -> None:
        """Train until a stop rule holds, or for so many epochs."""
        if reason := obstacle(self.document):
            self.failed.emit(PlaygroundError(reason))
            return
        self._gesture = None
        self.runner.give(Order(self.document, epochs))
        self.changed.emit()

    def pause(self) -> None:
        self.runner.give(None)
        self.changed.emit()

    def poll(self) -> None:
        if report := self.runner.collect():
            if report.error:
                self.failed.emit(report.error)
            elif report.run is not self.document.run:
                trained = replace(self.document, run=report.run)
                # Training that goes on during a drag belongs to the drag's undo entry.
                self._remember("Training", trained, self._gesture or self.runner)
                self.document = trained
            self.changed.emit()
            if report.stopped:
                self.stopped.emit(report.stopped)
        self.evaluations.poll()

    def end_gesture(self) -> None:
        """The drag is over: whatever comes next is a new undo entry."""
        self._gesture = None

    def close(self) -> None:
        self.runner.close()
        self.evaluations.close()

    def _remember(self, label: str, after: Document, gesture: object) -> None:
        if gesture is None or gesture != self._gesture:
            self.history.record(label, self.document, after)
        self._gesture = gesture

    def _jump(self, document: Document) -> None:
        self.runner.give(None)
        self._gesture = None
        self._show(document)
        self.changed.emit()

    def _show(self, document: Document) -> None:
        self.document = document
        self.selection.prune(document)


def _trains_alike(before: Document, after: Document) -> bool:
    fields = (name for name in Document.__struct_fields__ if name not in _COSMETIC)
    return all(getattr(before, name) is getattr(after, name) for name in fields)
