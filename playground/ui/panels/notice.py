"""A strip that says what went wrong without blocking the window, and may offer a fix."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame

from playground.ui.widgets import button, label, row, tool_button


class NoticeBar(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "notice")
        self.message = label(wrap=True)
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.remedy = button("Fix", "Do what the message suggests", self._apply, primary=True)
        self._fix: Callable[[], object] | None = None
        layout = row(self.message, self.remedy, tool_button("close", "Dismiss", self.hide))
        layout.setContentsMargins(12, 4, 6, 4)
        layout.setStretch(0, 1)
        self.setLayout(layout)
        self.hide()

    def say(self, text: str, remedy: str = "", fix: Callable[[], object] | None = None) -> None:
        self.message.setText(text)
        self.remedy.setText(remedy)
        self.remedy.setVisible(fix is not None)
        self._fix = fix
        self.show()

    def _apply(self) -> None:
        self.hide()
        if self._fix:
            self._fix()
