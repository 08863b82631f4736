"""A line under a picture: what the mouse points at, and what the colours mean."""

from PySide6.QtCore import QRect
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from playground.numerals import format_number
from playground.ui.colours import GLOW_STOPS, gradient_across, signed_stops
from playground.ui.theme import font, theme
from playground.ui.widgets.controls import plain
from playground.ui.widgets.pixels import LEFT, RIGHT, elided

BAR = 44


class Readout(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.setFixedHeight(16)
        self.setFont(font(11))
        self.text = ""
        self._ends: tuple[str, str] | None = None
        self._stops = signed_stops()

    def say(self, text: str) -> None:
        if text != self.text:
            self.text = text
            self.setToolTip(plain(text))
            self.setAccessibleName(text)
            self.update()

    def show_scale(self, scale: float | None, glowing: bool = False) -> None:
        """The number that has full colour. With 0, each picture has a scale of its own."""
        size = format_number(scale, 2) if scale else ""
        stops = GLOW_STOPS if glowing else signed_stops()
        self.show_colours(None if scale is None else (f"−{size}", f"+{size}"), stops)

    def show_colours(self, ends: tuple[str, str] | None, stops: tuple[str, ...]) -> None:
        if (ends, stops) != (self._ends, self._stops):
            self._ends, self._stops = ends, stops
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        painter, metrics, room = QPainter(self), self.fontMetrics(), self.rect()
        painter.setPen(theme().muted)
        if self._ends:
            low, high = self._ends
            bar = QRect(room.right() - metrics.horizontalAdvance(high) - BAR - 4, 4, BAR, 8)
            painter.fillRect(bar, gradient_across(bar.toRectF(), self._stops))
            painter.drawText(room, RIGHT, high)
            room.setRight(bar.left() - 4)
            painter.drawText(room, RIGHT, low)
            room.adjust(0, 0, -metrics.horizontalAdvance(low) - 10, 0)
        painter.drawText(room, LEFT, elided(painter, self.text, room.width()))
