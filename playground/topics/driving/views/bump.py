"""The thirty steering outputs, beside the bump that a good driver would give."""

import numpy as np
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from playground.arrays import Array
from playground.numerals import fixed
from playground.topics.driving.roads import DIRECTIONS, HARDEST_TURN
from playground.ui.chart.strokes import stroke
from playground.ui.theme import font, theme, zoomed
from playground.ui.widgets.controls import describe

LABELS = 14
TIP = "Bars: the outputs. Upright line: their centre of mass. Dashes: a good driver's bump."


class Bump(QWidget):
    def __init__(self) -> None:
        super().__init__()
        describe(self, "Steering outputs", TIP)
        self.setMouseTracking(True)
        self.outputs: Array = np.zeros(DIRECTIONS)
        self.wanted: Array = np.zeros(DIRECTIONS)
        self.steering = 0.0

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        unit = min(max(int(event.position().x() / self.width() * DIRECTIONS), 0), DIRECTIONS - 1)
        output, target = fixed(self.outputs[unit], 2), fixed(self.wanted[unit], 2)
        numbers = f"Output {unit + 1} is {output}, target {target}."
        describe(self, "Steering outputs", f"{numbers}\n{TIP}")

    def paintEvent(self, event: QPaintEvent) -> None:
        look, wide, floor = theme(), self.width() / DIRECTIONS, self.height() - zoomed(LABELS)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for unit, high in enumerate(self.outputs.clip(0.02, 1) * (floor - 2)):
                bar = QRectF(unit * wide + 0.75, floor - high, wide - 1.5, high)
                painter.fillRect(bar, QColor(look.positive))
            places = (np.arange(DIRECTIONS) + 0.5) * wide, floor - self.wanted * (floor - 2)
            stroke(painter, [np.column_stack(places)], look.muted, 1.2, dashed=True)
            x = self.width() / 2 + self.steering / HARDEST_TURN * (self.width() - wide) / 2
            stroke(painter, [np.array([(x, 0), (x, floor + 2)])], look.text, 1.6)
            painter.setFont(font(10))
            painter.setPen(look.muted)
            flag = Qt.AlignmentFlag
            for text, side in (
                ("hard left", flag.AlignLeft),
                ("30 steering outputs", flag.AlignHCenter),
                ("hard right", flag.AlignRight),
            ):
                painter.drawText(self.rect(), side | flag.AlignBottom, text)
