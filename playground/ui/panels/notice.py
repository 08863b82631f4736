"""A strip that says what went wrong without blocking the window, and may offer a fix."""

from collections.abc import Callable

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication, QFrame

from playground.live.workbench import Workbench
from playground.ui.panel import listen
from playground.ui.widgets.controls import button, label, row, tool_button

MOST_HEIGHT = 120
READING_MILLISECONDS, RETRY_MILLISECONDS = 5_000, 100


class NoticeBar(QFrame):
    """It has a row of its own under the views, and so never comes or goes during a drag."""

    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self.setMaximumHeight(MOST_HEIGHT)
        self._bench = bench
        self.setProperty("role", "notice")
        self.message = label(wrap=True)
        self.message.setMinimumWidth(1)  # a long word must not widen the window
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.remedy = button("Fix", "Do what the message suggests", self._apply, primary=True)
        self._fix: Callable[[], object] | None = None
        self._said_after: object = None
        self._reading = QTimer(self, singleShot=True)
        self._reading.timeout.connect(self._hide_if_outdated)
        self._row = row(self.message, self.remedy, tool_button("close", "Dismiss", self.hide))
        self._row.setContentsMargins(12, 3, 5, 3)
        self._row.setStretch(0, 1)
        self.setLayout(self._row)
        self.hide()
        listen(self, bench.changed, self._hide_if_outdated)

    def say(self, text: str, remedy: str = "", fix: Callable[[], object] | None = None) -> None:
        self.message.setText(text)
        self.remedy.setText(remedy)
        self.remedy.setAccessibleName(remedy)
        self.remedy.setVisible(fix is not None)
        self._fix = fix
        self._said_after = self._last_edit
        self._reading.start(READING_MILLISECONDS)
        self._appear()

    @property
    def _last_edit(self) -> object:
        past = self._bench.history.past
        return past[-1] if past else None

    def _hide_if_outdated(self) -> None:
        """The user has had time to read it, and has gone on. An offer waits for its answer."""
        moved_on = self.isVisible() and self._last_edit is not self._said_after
        if moved_on and not self._fix and not self._reading.isActive():
            if QApplication.mouseButtons():
                self._reading.start(RETRY_MILLISECONDS)
            else:
                self.hide()

    def _appear(self) -> None:
        if QApplication.mouseButtons():
            QTimer.singleShot(RETRY_MILLISECONDS, self, self._appear)
        else:
            self.show()

    def _apply(self) -> None:
        self.hide()
        if self._fix:
            self._fix()
