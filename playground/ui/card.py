"""The rounded frame around each part of the desk."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QFrame, QWidget


class Card(QFrame):
    """Once the keyboard has moved the focus, the card that has it is outlined. Charts are not."""

    def __init__(self) -> None:
        super().__init__()
        self.setProperty("role", "card")
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self._outline)

    def _outline(self, _: QWidget | None, now: QWidget | None) -> None:
        by_keyboard = self.window().testAttribute(Qt.WidgetAttribute.WA_KeyboardFocusChange)
        focused = by_keyboard and now is not None and self.isAncestorOf(now)
        if focused != bool(self.property("focused")):
            self.setProperty("focused", focused)
            self.style().polish(self)
            self.update()
