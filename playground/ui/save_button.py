"""The button in a pane's header that saves or copies the view in front."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QMenu, QToolButton

from playground.ui.dialogs import ask_where_to_save, reporting
from playground.ui.panel import View
from playground.ui.saving import copy_numbers, copy_picture, save_view
from playground.ui.theme import icon, theme
from playground.ui.widgets import action, describe

FORMATS = {
    ".png": "Picture as PNG",
    ".svg": "Drawing as SVG",
    ".pdf": "Drawing as PDF",
    ".csv": "Numbers as CSV",
}


class SaveButton(QToolButton):
    def __init__(self, current: Callable[[], View | None]) -> None:
        super().__init__()
        self._current = current
        describe(self, "Save this view", "Save or copy this view, as a picture or as numbers")
        self.setIcon(icon("tray-arrow-down", theme().muted))
        self.setIconSize(QSize(18, 18))
        self.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        menu = QMenu(self)
        for suffix, text in FORMATS.items():
            save = partial(self._use, partial(self._ask_and_save, suffix))
            menu.addAction(action(menu, f"{text}…", save))
        menu.addSeparator()
        menu.addAction(action(menu, "Copy the picture", partial(self._use, copy_picture)))
        menu.addAction(action(menu, "Copy the numbers", partial(self._use, copy_numbers)))
        self.setMenu(menu)

    def _use(self, job: Callable[[View], object]) -> None:
        if view := self._current():
            with reporting(view.bench.failed.emit):
                job(view)

    def _ask_and_save(self, suffix: str, view: View) -> None:
        source = view.bench.path
        name = f"{view.name}{suffix}"
        suggestion = source.with_name(f"{source.stem}-{name}") if source else Path(name)
        if path := ask_where_to_save(self, "Save this view", FORMATS[suffix], suggestion):
            save_view(view, path)
