"""The surface that is drawn on. Qt turns a pen or a finger into the same events as a mouse."""

from PySide6.QtCore import QCoreApplication, QEvent, QPointF, QRectF, QSizeF, Qt, QTimer
from PySide6.QtGui import (
    QColor,
    QImage,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QPointingDevice,
)
from PySide6.QtWidgets import QWidget

from playground.live.workbench import Workbench
from playground.topics.digits.sketch import sketch_of
from playground.ui.colours import picture_image, ramp_image
from playground.ui.theme import font, theme
from playground.ui.widgets.pixels import ARROWS, has_shift

KEY_STEPS = 20  # presses of an arrow key that cross the pad
_MERGE_MOVES = Qt.ApplicationAttribute.AA_CompressHighFrequencyEvents


class Paper(QWidget):
    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self.setAccessibleName("Drawing pad")  # a tooltip would cover the drawing
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setCursor(Qt.CursorShape.CrossCursor)
        self.setMouseTracking(True)
        self.setMinimumSize(100, 60)
        self._bench = bench
        self._merged_moves = QCoreApplication.testAttribute(_MERGE_MOVES)
        self.eraser = False
        self._erasing: bool | None = None  # None while the pen is up
        self._pen: tuple[float, float] | None = None
        self._image: tuple[object, QImage] | None = None
        # A mouse may report a thousand moves a second; the network sees only the newest.
        self._publishing = QTimer(self, singleShot=True, interval=0)
        self._publishing.timeout.connect(lambda: sketch_of(bench).publish())

    @property
    def drawing(self) -> bool:
        return self._erasing is not None

    @property
    def area(self) -> QRectF:
        _, height, width = sketch_of(self._bench).shape
        room = QSizeF(self.width() - 2, self.height() - 2)
        size = QSizeF(width, height).scaled(room, Qt.AspectRatioMode.KeepAspectRatio)
        return QRectF(QPointF(self.width() - size.width(), self.height() - size.height()) / 2, size)

    def follow(self) -> None:
        if self._image is None or self._image[0] is not sketch_of(self._bench).page:
            self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        sketch, area, look = sketch_of(self._bench), self.area, theme()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, not sketch.is_grid)
            painter.drawImage(area, self._page_image())
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if sketch.is_grid:
                self._paint_cells(painter)
            painter.setPen(look.accent if self.hasFocus() else look.line)
            painter.drawRect(area.adjusted(-0.5, -0.5, 0.5, 0.5))
            painter.setPen(look.muted if sketch.digits else "silver")
            if self._bench.selection.focus.probe is None and not self.drawing:
                painter.setFont(font(14))
                invitation = f"Draw {'a digit ' * sketch.digits}here,\nor drop a picture"
                painter.drawText(area, Qt.AlignmentFlag.AlignCenter, invitation)
            if self._pen and not self.drawing:
                radius = sketch.width_of(self.eraser) * max(area.width(), area.height()) / 2
                offset = QPointF(self._pen[0] * area.width(), self._pen[1] * area.height())
                painter.setClipRect(area)
                painter.drawEllipse(area.topLeft() + offset, radius, radius)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.area.contains(event.position()):
            other_end = event.pointerType() == QPointingDevice.PointerType.Eraser
            self._pen = self._place(event)
            self._lower(self.eraser or other_end or event.button() == Qt.MouseButton.RightButton)
            self._move(self._pen)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() == Qt.MouseButton.NoButton and self.drawing:
            return  # the keyboard has the pen
        self._move(self._place(event))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._lift()

    def leaveEvent(self, event: QEvent) -> None:
        if not self.drawing:
            self._pen = None
            self.update()

    def focusOutEvent(self, event: QEvent) -> None:
        self._lift()

    def event(self, event: QEvent) -> bool:
        """While the pad has the focus, its keys go to it and not to the menus."""
        overriding = event.type() == QEvent.Type.ShortcutOverride
        if overriding and isinstance(event, QKeyEvent) and self._wants(event):
            event.accept()
            return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in ARROWS:
            event.ignore()  # the view around it acts on the rest
            return
        if has_shift(event) and not self.drawing:
            self._lower(self.eraser)
        sketch, (down, right) = sketch_of(self._bench), ARROWS[event.key()]
        rows, columns = sketch.shape[1:] if sketch.is_grid else (KEY_STEPS, KEY_STEPS)
        x, y = self._pen = self._pen or (0.5, 0.5)
        self._move((min(max(x + right / columns, 0), 1), min(max(y + down / rows, 0), 1)))

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Shift:
            self._lift()

    def _wants(self, event: QKeyEvent) -> bool:
        if event.matches(QKeySequence.StandardKey.Undo):
            return bool(sketch_of(self._bench).past)
        deleting = event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace)
        return deleting or event.key() in ARROWS or event.matches(QKeySequence.StandardKey.Paste)

    def _place(self, event: QMouseEvent) -> tuple[float, float]:
        area = self.area
        offset = event.position() - area.topLeft()
        return offset.x() / area.width(), offset.y() / area.height()

    def _lower(self, erasing: bool) -> None:
        sketch_of(self._bench).begin_stroke()
        self._erasing = erasing
        # Qt drops the moves that arrive during a slow frame, which would cut a stroke's corners.
        QCoreApplication.setAttribute(_MERGE_MOVES, False)

    def _move(self, place: tuple[float, float]) -> None:
        if self._pen and self._erasing is not None:
            sketch_of(self._bench).draw_line(self._pen, place, self._erasing)
            self._image = None
            self._publishing.start()
        self._pen = place
        self.update()

    def _lift(self) -> None:
        if self.drawing:
            self._erasing = None
            QCoreApplication.setAttribute(_MERGE_MOVES, self._merged_moves)
            self._publishing.stop()
            sketch_of(self._bench).publish()
        self.update()

    def _page_image(self) -> QImage:
        sketch = sketch_of(self._bench)
        if self._image is None or self._image[0] is not sketch.page:
            pixels, stops = sketch.page.pixels, (theme().field, theme().text)
            image = ramp_image(pixels[0], stops) if sketch.digits else picture_image(pixels)
            self._image = sketch.page, image
        return self._image[1]

    def _paint_cells(self, painter: QPainter) -> None:
        area, (_, rows, columns) = self.area, sketch_of(self._bench).shape
        painter.setPen(QPen(QColor(128, 128, 128, 110), 1))
        for row in range(1, rows):
            y = area.top() + area.height() * row / rows
            painter.drawLine(QPointF(area.left(), y), QPointF(area.right(), y))
        for column in range(1, columns):
            x = area.left() + area.width() * column / columns
            painter.drawLine(QPointF(x, area.top()), QPointF(x, area.bottom()))
