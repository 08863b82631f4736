"""The menu of files that were opened or saved lately."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QMenu, QWidget

from playground.live.workbench import Workbench
from playground.ui.preferences import preferences
from playground.ui.widgets.controls import action

MOST_FILES = 10


class RecentFiles(QMenu):
    def __init__(self, bench: Workbench, opener: Callable[[Path], object], window: QWidget) -> None:
        super().__init__("Open &recent", window)
        self._bench, self._opener = bench, opener
        self._noted: Path | None = None
        self.aboutToShow.connect(self._list)
        bench.changed.connect(self._note)
        self._note()

    def _note(self) -> None:
        if (path := self._bench.path) and path != self._noted:
            self._noted = path
            paths = dict.fromkeys([path.resolve(), *_remembered()])
            preferences().setValue("recent", [str(each) for each in paths][:MOST_FILES])

    def _list(self) -> None:
        self.clear()
        for path in _remembered():
            text = f"{path.name}  ({path.parent})".replace("&", "&&")
            self.addAction(action(self, text, partial(self._opener, path)))
        if self.isEmpty():
            self.addAction("Nothing yet").setEnabled(False)


def _remembered() -> list[Path]:
    names = preferences().value("recent", [], list)
    return [Path(name) for name in names] if isinstance(names, list) else []
