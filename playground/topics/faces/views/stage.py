"""A photo, the window that scans it, the pyramid, and the hits that merge into boxes."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import QColor, QImage, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from playground.arrays import Array
from playground.numerals import fixed
from playground.topics.faces.replay import Sight
from playground.topics.faces.scan import Box
from playground.ui.colours import picture_image
from playground.ui.theme import theme
from playground.ui.widgets.controls import describe
from playground.ui.widgets.pixels import ARROWS, ENTER, fitted_font

HIT, BOX, WINDOW = "#ffd23f", "#2fe0a2", "#ffffff"  # they lie on a photo, whatever the theme
CAPTION, GAP = 15, 8
KEY_STEP = 1 / 5  # of the window's side


class Stage(QWidget):
    pointed = Signal(float, float)  # in the photo's pixels
    stepped = Signal(float, float)  # the same, by the keys
    clicked = Signal()

    def __init__(self) -> None:
        super().__init__()
        describe(self, "Photo", "Yellow: hits. Green: boxes. Point, or use the arrow keys, to move "
                 "the window; a click or Enter shows it in the other views.")  # fmt: skip
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.photo = QImage()
        self.hits: Array = np.empty((0, 4))
        self.boxes: list[Box] = []
        self.merging = 1.0  # how far the hits have moved into their boxes
        self.sight: Sight | None = None
        self.levels: list[QImage] = []
        self._fitted = QImage()

    def show_photo(self, photo: QImage) -> None:
        self.photo, self._fitted = photo, QImage()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if not self.photo.isNull() and (area := self._photo_area()).contains(event.position()):
            at = (event.position() - area.topLeft()) * (self.photo.width() / area.width())
            self.pointed.emit(at.x(), at.y())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.clicked.emit()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.sight and event.key() in ARROWS:
            (down, right), (left, top, side) = ARROWS[event.key()], self.sight.square
            self.stepped.emit(
                left + side * (0.5 + right * KEY_STEP), top + side * (0.5 + down * KEY_STEP)
            )
        elif event.key() in ENTER:
            self.clicked.emit()
        else:
            super().keyPressEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.photo.isNull():
            return
        area = self._photo_area()
        size = (area.size() * self.devicePixelRatioF()).toSize()
        if self._fitted.size() != size:
            self._fitted = self.photo.scaled(size, mode=Qt.TransformationMode.SmoothTransformation)
        with QPainter(self) as painter:
            painter.drawImage(area, self._fitted)
            if self.sight:
                self._paint_beside(painter, area.right() + GAP, self.sight)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.translate(area.topLeft())
            self._paint_marks(painter, area.width() / self.photo.width())

    def _side_width(self) -> float:
        return min(self.width() / 4, (self.height() - 4 * CAPTION) / 3)

    def _photo_area(self) -> QRectF:
        beside = self._side_width() + GAP
        room = QSizeF(self.width() - beside, self.height())
        size = QSizeF(self.photo.size()).scaled(room, Qt.AspectRatioMode.KeepAspectRatio)
        return QRectF(QPointF((room.width() - size.width()) // 2, 0), size)

    def _paint_marks(self, painter: QPainter, scale: float) -> None:
        def squares(rows: Array, colour: str, width: float, opacity: float = 1) -> None:
            painter.setOpacity(opacity)
            painter.setPen(QPen(QColor(colour), width))
            painter.drawRects([QRectF(x, y, side, side) for x, y, side in rows[:, :3] * scale])

        squares(self.hits, HIT, 1, 0.8 - 0.6 * self.merging)
        for box in self.boxes if self.merging else ():
            merged = np.array([box[:3]])
            moving = box.hits[:, :3] + self.merging * (merged - box.hits[:, :3])
            squares(moving, HIT, 1, 1 - self.merging)
            squares(merged, BOX, 2.5, self.merging)
        if self.sight:
            squares(self.sight.square[None], "black", 3, 0.5)
            squares(self.sight.square[None], WINDOW, 2 if self.hasFocus() else 1.2)

    def _paint_beside(self, painter: QPainter, left: float, sight: Sight) -> None:
        side, look = self._side_width(), theme()
        tile = QRectF(left, 0, side, side)
        painter.setFont(fitted_font(min(max(side / 11, 10), 11)))
        self._paint_pyramid(painter, tile, sight)
        captions = (
            f"Level {sight.level + 1} of {len(self.levels)}",
            "The window",
            "Light evened out",
        )
        for caption, picture in zip(captions, (None, sight.raw, sight.prepared), strict=True):
            if picture is not None:
                painter.drawImage(tile, picture_image(picture[None]))
            painter.setPen(look.muted)
            painter.drawText(QPointF(left, tile.bottom() + 12), caption)
            tile.translate(0, side + CAPTION)
        painter.setFont(fitted_font(min(max(side / 10, 11), 12), bold=True))
        painter.setPen(look.positive if sight.output > 0 else look.negative)
        output = f"Output {fixed(sight.output, 2, sign='+')}"
        painter.drawText(QPointF(left, tile.top() + 12), output)

    def _paint_pyramid(self, painter: QPainter, tile: QRectF, sight: Sight) -> None:
        """The level in hand, inside the outlines of the larger ones. The window never grows."""
        scale = tile.width() / max(self.levels[0].width(), self.levels[0].height())
        painter.setPen(theme().line)
        for image in self.levels[: sight.level + 1]:
            place = QRectF(tile.topLeft(), QSizeF(image.size()) * scale)
            painter.drawRect(place)
        painter.drawImage(place, image)
        x, y, side = sight.square * place.width() / self.photo.width()
        painter.setPen(QColor(HIT))
        painter.drawRect(QRectF(tile.left() + x, tile.top() + y, side, side))
