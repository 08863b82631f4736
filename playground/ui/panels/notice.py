"""A strip that says what went wrong without blocking the window, and may offer a fix."""

from collections.abc import Callable

from PySide6.QtCore import QEvent, QObject, Qt, QTimer
from PySide6.QtWidgets import QFrame, QWidget

from playground.live.workbench import Workbench
from playground.ui.panel import listen
from playground.ui.theme import zoomed
from playground.ui.widgets import button, label, row, tool_button

MOST_WIDTH, MARGIN = 560, 14
MIDDLE = 0.45  # of the desk's width: under the network, clear of the lesson and the curves
READING_MILLISECONDS = 5_000


class NoticeBar(QFrame):
    """It floats over the foot of the desk, so that nothing moves under the pointer."""

    def __init__(self, bench: Workbench, desk: QWidget) -> None:
        super().__init__(desk)
        self._bench, self._desk = bench, desk
        self.setProperty("role", "notice")
        self.message = label(wrap=True)
        self.message.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.remedy = button("Fix", "Do what the message suggests", self._apply, primary=True)
        self._fix: Callable[[], object] | None = None
        self._said_after: object = None
        self._reading = QTimer(self, singleShot=True)
        self._reading.timeout.connect(self._hide_if_outdated)
        self._row = row(self.message, self.remedy, tool_button("close", "Dismiss", self.hide))
        self._row.setContentsMargins(14, 8, 8, 8)
        self._row.setStretch(0, 1)
        self.setLayout(self._row)
        self.hide()
        desk.installEventFilter(self)
        listen(self, bench.changed, self._hide_if_outdated)

    def say(self, text: str, remedy: str = "", fix: Callable[[], object] | None = None) -> None:
        self.message.setText(text)
        self.remedy.setText(remedy)
        self.remedy.setAccessibleName(remedy)
        self.remedy.setVisible(fix is not None)
        self._fix = fix
        self._said_after = self._last_edit
        self._reading.start(READING_MILLISECONDS)
        self.show()
        self._place()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Resize:
            self._place()
        return False

    @property
    def _last_edit(self) -> object:
        past = self._bench.history.past
        return past[-1] if past else None

    def _hide_if_outdated(self) -> None:
        """The user has had time to read it, and has gone on. An offer waits for its answer."""
        moved_on = self.isVisible() and self._last_edit is not self._said_after
        if moved_on and not self._fix and not self._reading.isActive():
            self.hide()

    def _place(self) -> None:
        room = self._desk.rect().adjusted(MARGIN, MARGIN, -MARGIN, -MARGIN)
        width = min(zoomed(MOST_WIDTH), room.width())
        height = min(self._row.totalHeightForWidth(width), room.height())
        left = max(round(MIDDLE * self._desk.width() - width / 2), room.left())
        self.setGeometry(left, room.bottom() - height, width, height)
        self.raise_()

    def _apply(self) -> None:
        self.hide()
        if self._fix:
            self._fix()
