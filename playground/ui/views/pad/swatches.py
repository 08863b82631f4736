"""The two small pictures under the pad: what the network receives, and the evidence."""

import numpy as np
from PySide6.QtCore import QPointF, QRect, QRectF, QSizeF, Qt
from PySide6.QtGui import QImage, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QToolTip, QWidget

from playground.nn.arrays import Array
from playground.numerals import format_number
from playground.ui.chart.legend import Scale, draw_legend
from playground.ui.colours import picture_image, signed_image, signed_stops
from playground.ui.pixels import largest_size
from playground.ui.theme import font, theme
from playground.ui.widgets import describe

TITLE = 17
LEGEND = 74


class Swatch(QWidget):
    """A titled picture whose pixels give their numbers to the mouse."""

    def __init__(self, name: str, tip: str, signed: bool = False) -> None:
        super().__init__()
        describe(self, name, tip)
        self.setMouseTracking(True)
        self.setFont(font(11))
        self._title, self._signed, self._scale = name, signed, 1.0
        self.values: Array | None = None  # (C, H, W)
        self._image = QImage()

    def show_values(self, title: str, values: Array | None) -> None:
        if values is self.values and title == self._title:
            return
        self._title, self.values = title, values
        if values is not None and self._signed:
            self._scale = largest_size(values)
            self._image = signed_image(values[0], self._scale)
        elif values is not None:
            self._image = picture_image(values)
        self.update()

    @property
    def area(self) -> QRectF:
        room = QSizeF(self.width() - 2 - LEGEND * self._signed, self.height() - TITLE - 1)
        size = QSizeF(1, 1) if self.values is None else QSizeF(self._image.size())
        return QRectF(QPointF(1, TITLE), size.scaled(room, Qt.AspectRatioMode.KeepAspectRatio))

    def paintEvent(self, event: QPaintEvent) -> None:
        area = self.area.toRect()
        with QPainter(self) as painter:
            painter.setPen(theme().muted)
            title = self.fontMetrics().elidedText(
                self._title, Qt.TextElideMode.ElideRight, self.width()
            )
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignLeft, title)
            if self.values is None:
                painter.fillRect(area, theme().field)
                return
            shrinking = area.width() < self._image.width()
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, shrinking)
            painter.drawImage(area, self._image)
            painter.setPen(theme().line)
            painter.drawRect(area.adjusted(-1, -1, 0, 0))
            if self._signed:
                reach = f"±{format_number(self._scale, 2)}" if self.values.any() else "none"
                beside = QRect(area.right() + 8, area.top(), LEGEND - 8, area.height())
                draw_legend(painter, beside, [Scale(reach, "against", "for", signed_stops())])

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        area = self.area
        offset = event.position() - area.topLeft()
        if self.values is not None and area.contains(event.position()):
            sides = np.array(self.values.shape[1:])
            shares = offset.y() / area.height(), offset.x() / area.width()
            row, column = np.minimum(shares * sides, sides - 1).astype(int)
            numbers = ", ".join(format_number(value, 3) for value in self.values[:, row, column])
            text = f"Row {row + 1}, column {column + 1}: {numbers}"
            QToolTip.showText(event.globalPosition().toPoint(), text, self)
