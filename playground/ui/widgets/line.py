"""A line of text that never takes room from its neighbours."""

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QHelpEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel, QSizePolicy, QToolTip

from playground.ui.widgets.controls import plain
from playground.ui.widgets.pixels import CENTRED, elided


class Line(QLabel):
    """What does not fit ends in an ellipsis, and is in the tooltip."""

    def __init__(self, role: str = "caption", centred: bool = False) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        if centred:
            self.setAlignment(CENTRED)

    def paintEvent(self, event: QPaintEvent) -> None:
        text = elided(self, self.text(), self.width())
        QPainter(self).drawText(self.rect(), self.alignment(), text)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and self.sizeHint().width() > self.width():
            QToolTip.showText(event.globalPos(), plain(self.text()), self)
            return True
        return super().event(event)
