"""A picture under a title, as large as fits, whose cells give their numbers to the mouse."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QImage, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QToolTip, QWidget

from playground.arrays import Array
from playground.numerals import on_screen
from playground.ui.chart.legend import Scale, draw_legend
from playground.ui.colours import largest_size, picture_image, signed_image, signed_stops
from playground.ui.theme import font, theme, zoomed
from playground.ui.widgets.controls import describe
from playground.ui.widgets.pixels import elided

TITLE = 17
LEGEND = 80
LARGEST_GRID = 100  # up to this side, pixels stay squares


class Print(QWidget):
    """A `signed` one shows one channel of numbers for and against something, with a legend."""

    def __init__(self, name: str, tip: str, signed: bool = False) -> None:
        super().__init__()
        describe(self, name, tip)
        self.setMouseTracking(True)
        self.setFont(font(11))
        self.title = name
        self.legend_width = zoomed(LEGEND) * signed
        self.picture: Array | None = None
        self._numbers: Array | None = None
        self._image, self._scale = QImage(), 1.0

    def show_picture(
        self, picture: Array | None, title: str = "", numbers: Array | None = None
    ) -> None:
        """The mouse reads out the (C, H, W) picture, or `numbers` that are spread over it."""
        title = title or self.accessibleName()
        if picture is self.picture and title == self.title:
            return
        self.picture, self.title = picture, title
        self._numbers = picture if numbers is None else numbers
        if picture is None:
            self._image = QImage()
        elif self.legend_width:
            self._scale = largest_size(picture)
            self._image = signed_image(picture[0], self._scale)
        else:
            self._image = picture_image(picture)
        self.update()

    @property
    def area(self) -> QRectF:
        shape = QSizeF(1, 1) if self._image.isNull() else QSizeF(self._image.size())
        room = QSizeF(self.width() - 2 - self.legend_width, self.height() - zoomed(TITLE) - 1)
        size = shape.scaled(room, Qt.AspectRatioMode.KeepAspectRatio)
        return QRectF(QPointF(1 + (room.width() - size.width()) // 2, zoomed(TITLE)), size)

    def paintEvent(self, event: QPaintEvent) -> None:
        area, image = self.area.toRect(), self._image
        with QPainter(self) as painter:
            painter.setPen(theme().muted)
            spare = self.width() - self.fontMetrics().horizontalAdvance(self.title) - 1
            line = self.rect().adjusted(max(min(area.left(), spare), 0), 0, 0, 0)
            painter.drawText(line, elided(painter, self.title, line.width()))
            if self.picture is None:
                painter.fillRect(area, theme().field)
                return
            smooth = image.width() > min(area.width(), LARGEST_GRID)
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, smooth)
            painter.drawImage(area, image)
            painter.setPen(theme().line)
            painter.drawRect(area.adjusted(-1, -1, 0, 0))
            if self.legend_width:
                reach = f"±{on_screen(self._scale, 2)}" if self.picture.any() else "none"
                beside = self.rect().adjusted(area.right() + 8, area.top(), 0, 0)
                beside.setWidth(self.legend_width - 8)
                draw_legend(painter, beside, [Scale(reach, "against", "for", signed_stops())])

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        area = self.area
        if self._numbers is not None and area.contains(event.position()):
            offset, sides = event.position() - area.topLeft(), np.array(self._numbers.shape[1:])
            shares = offset.y() / area.height(), offset.x() / area.width()
            row, column = np.minimum(shares * sides, sides - 1).astype(int)
            numbers = ", ".join(on_screen(value, 3) for value in self._numbers[:, row, column])
            text = f"Row {row + 1}, column {column + 1}: {numbers}"
            QToolTip.showText(event.globalPosition().toPoint(), text, self)
