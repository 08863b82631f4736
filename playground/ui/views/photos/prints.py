"""A photo under a title, as large as fits."""

from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt
from PySide6.QtGui import QImage, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QToolTip, QWidget

from playground.nn.arrays import Array
from playground.numerals import format_number
from playground.ui.colours import picture_image
from playground.ui.theme import font, theme
from playground.ui.widgets import describe

TITLE = 18


class Print(QWidget):
    def __init__(self, name: str, tip: str) -> None:
        super().__init__()
        describe(self, name, tip)
        self.setMouseTracking(True)
        self.title = name
        self.picture: Array | None = None
        self.image = QImage()
        self._numbers: Array | None = None

    def show_picture(self, picture: Array | None, numbers: Array | None = None) -> None:
        """The mouse reads out the (H, W) `numbers`, if there are any."""
        if picture is not self.picture:
            self.picture, self._numbers = picture, numbers
            self.image = QImage() if picture is None else picture_image(picture)
        self.update()

    @property
    def area(self) -> QRectF:
        shape = QSizeF(1, 1) if self.image.isNull() else QSizeF(self.image.size())
        room = QSizeF(self.width(), self.height() - TITLE)
        size = shape.scaled(room, Qt.AspectRatioMode.KeepAspectRatio)
        return QRectF(QPointF((self.width() - size.width()) / 2, TITLE), size)

    def paintEvent(self, event: QPaintEvent) -> None:
        area = self.area
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.setFont(font(11))
            painter.setPen(theme().muted)
            line = QRectF(area.left(), 0, self.width() - area.left(), TITLE)
            elide = Qt.TextElideMode.ElideRight
            painter.drawText(
                line, painter.fontMetrics().elidedText(self.title, elide, int(line.width()))
            )
            painter.fillRect(area, theme().field)
            painter.drawImage(area, self.image)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        area, numbers = self.area, self._numbers
        if numbers is not None and area.contains(event.position()):
            offset, (rows, columns) = event.position() - area.topLeft(), numbers.shape
            row = min(int(offset.y() / area.height() * rows), rows - 1)
            column = min(int(offset.x() / area.width() * columns), columns - 1)
            text = f"Row {row + 1}, column {column + 1}: {format_number(numbers[row, column], 3)}"
            QToolTip.showText(event.globalPosition().toPoint(), text, self)
