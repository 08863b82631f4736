"""The rounded frame around each part of the desk."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication, QFrame, QWidget

from playground.ui.widgets.controls import restyle


class Card(QFrame):
    """A chart cannot show that it has the focus, so for keyboard users its card is outlined."""

    def __init__(self, parent: QWidget | None = None) -> None:
        super().__init__(parent)
        self.setProperty("role", "card")
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        application.focusChanged.connect(self._outline)

    def _outline(self, _: QWidget | None, now: QWidget | None) -> None:
        by_keyboard = self.window().testAttribute(Qt.WidgetAttribute.WA_KeyboardFocusChange)
        restyle(self, "focused", by_keyboard and now is not None and self.isAncestorOf(now))
