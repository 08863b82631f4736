"""One matrix of coloured cells that show their numbers when there is room, and can be typed in."""

from collections.abc import Callable, Sequence
from itertools import product
from math import ceil

import numpy as np
from PySide6.QtCore import QEvent, QLineF, QPointF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QHelpEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QSizePolicy, QToolTip, QWidget

from playground.arrays import Array
from playground.numerals import on_screen
from playground.ui.chart.strokes import draw_outlines
from playground.ui.colours import GLOW_OUTLINE, largest_size, pixels_of, rgb, rgb_image
from playground.ui.theme import theme, zoomed
from playground.ui.widgets.controls import describe, plain
from playground.ui.widgets.forms import NumberField
from playground.ui.widgets.pixels import (
    ARROWS,
    CENTRED,
    RIGHT,
    elided,
    fitted_font,
    has_shift,
    text_width,
)

MARGIN = 2
RIM = 4  # how far a window's outline may reach beyond its cells
NAMES = 18  # pixels for the names of the columns
LARGEST_CELL = 64
READABLE = 12  # the least height of a cell that shows its number
MOST_NUMBERS = 1_100


class CellGrid(QWidget):
    """Clicks and the arrow keys move its cursor. If it is `editable`, typing sets a number."""

    moved = Signal(int, int)  # the cursor's row and column
    typed = Signal(int, int, float)  # a cell's new number, typed or painted
    finished = Signal()  # a stroke of the brush, or the typing of a number

    def __init__(self, name: str, tip: str, widest: float = 1.0) -> None:
        """Cells may be `widest` times as wide as high."""
        super().__init__()
        describe(self, name, tip)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setMinimumSize(30, 30)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self._tip, self._widest = tip, widest
        self.editable = False
        self.glowing = False  # in the colours of feature maps
        self.border = (0, 0), (0, 0)  # the first and last rows, and columns, that take no typing
        # From the number where a stroke begins, and whether it is the right button or has Shift,
        # to the number that the stroke paints.
        self.brush: Callable[[float, bool], float] | None = None
        self._ink = 0.0
        self.names: Sequence[str] = ()
        self._names_width = 0
        self.explain: Callable[[int, int], str] = lambda row, column: (
            f"Row {row + 1}, column {column + 1}: {on_screen(self.values[row, column])}"
        )
        self.cursor_at: tuple[int, int] | None = None
        self._window: tuple[range, range] | None = None
        self._editor = NumberField(name, "Type a number, such as -1, 0.5 or 1/9", self._entered)
        self._editor.setParent(self)
        self._editor.editingFinished.connect(self._close_editor)
        self._editor.hide()
        self._edited = (0, 0)
        self.show_numbers(np.zeros((1, 1)))

    def show_numbers(self, values: Array, scale: float = 0, shades: Array | None = None) -> None:
        """(H, W) signed numbers, coloured by themselves or by `shades`. NaN is blank, or grey."""
        shades = values if shades is None else shades
        pixels = pixels_of(shades[None], scale or largest_size(shades), self.glowing)
        pixels[np.isnan(shades)] = rgb(theme().line)
        self._show(values, pixels)

    def show_picture(self, picture: Array, channel: int = 0) -> None:
        """A (C, H, W) picture, with the numbers of one channel."""
        self._show(picture[channel], pixels_of(picture, None))

    def name(self, names: Sequence[str]) -> None:
        """Label the rows, and the columns alike."""
        widths = (text_width(name, 11) for name in names)
        self.names, self._names_width = names, min(max(widths, default=-8) + 8, 90)

    def outline(self, rows: range = range(0), columns: range = range(0)) -> None:
        """Draw a window, or none."""
        before, self._window = self._window, (rows, columns) if rows else None
        if before and rows:  # a sliding window changes only a few rows
            top, bottom = min(before[0].start, rows.start), max(before[0].stop, rows.stop)
            band = self.rectangle(top, 0, bottom - top, self.values.shape[1])
            self.update(band.toAlignedRect().adjusted(-RIM, -RIM, RIM, RIM))
        else:
            self.update()

    def rectangle(self, row: float, column: float, rows: float = 1, columns: float = 1) -> QRectF:
        """Where a cell, or a block of them, lies on screen."""
        (high, wide), left = self.values.shape, self._names_width
        top = NAMES if self.names else 0
        room = QRectF(self.rect()).adjusted(left + MARGIN, top + MARGIN, -MARGIN, -MARGIN)
        height = max(min(room.height() / high, room.width() / wide, zoomed(LARGEST_CELL)), 0.001)
        width = min(room.width() / wide, height * self._widest) if room.width() > 0 else height
        x, y = room.center().x() - width * wide / 2, room.center().y() - height * high / 2
        return QRectF(x + column * width, y + row * height, columns * width, rows * height)

    def paintEvent(self, event: QPaintEvent) -> None:
        painter, look = QPainter(self), theme()
        high, wide = self.values.shape
        whole, cell = self.rectangle(0, 0, high, wide), self.rectangle(0, 0)
        painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform, cell.width() < 1)
        painter.drawImage(whole, self._image)
        painter.setPen(QColor(look.line))
        painter.drawRect(whole)
        if cell.height() >= READABLE:
            painter.setPen(QColor(128, 128, 128, 70))
            xs = whole.left() + cell.width() * np.arange(1, wide)
            ys = whole.top() + cell.height() * np.arange(1, high)
            painter.drawLines([QLineF(x, whole.top(), x, whole.bottom()) for x in xs])
            painter.drawLines([QLineF(whole.left(), y, whole.right(), y) for y in ys])
            if self.values.size <= MOST_NUMBERS:
                self._paint_numbers(painter, cell, event.rect())
        self._paint_names(painter, cell)
        if self._window:
            rows, columns = self._window
            parts = [self.rectangle(rows.start, columns.start, len(rows), len(columns))]
            if rows.step > 1 or columns.step > 1:  # a window with gaps
                parts = [self.rectangle(row, column) for row in rows for column in columns]
            grow = max(5 - parts[0].width(), 0) / 2  # still visible on a photo
            parts = [part.adjusted(-grow, -grow, grow, grow) for part in parts]
            draw_outlines(painter, parts, GLOW_OUTLINE if self.glowing else look.good)
        if self.hasFocus():
            painter.setPen(QPen(QColor(look.accent), 1, Qt.PenStyle.DashLine))
            painter.drawRect(self.rectangle(*self.cursor_at) if self.cursor_at else whole)

    def event(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and (cell := self._cell_at(QPointF(event.pos()))):
            text = plain(f"{self.explain(*cell)}\n{self._tip}")
            QToolTip.showText(event.globalPos(), text, self, self.rectangle(*cell).toAlignedRect())
            return True
        if event.type() == QEvent.Type.ShortcutOverride and isinstance(event, QKeyEvent):
            event.setAccepted(self.editable and self._is_for_a_cell(event))
        return super().event(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if cell := self._cell_at(event.position()):
            right = event.button() == Qt.MouseButton.RightButton
            self._begin_stroke(cell, right or has_shift(event))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if (cell := self._cell_at(event.position())) and cell != self.cursor_at:
            self._touch(*cell)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.finished.emit()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)
        if self.editable and not self.brush and self.cursor_at:
            self._open_editor(*self.cursor_at, "")

    def keyPressEvent(self, event: QKeyEvent) -> None:
        row, column = self.cursor_at or (0, 0)
        if self._editor.isVisible():  # a key that the editor has left, such as Escape
            if event.key() == Qt.Key.Key_Escape:
                self._editor.setModified(False)
                self._close_editor()
        elif event.key() in ARROWS:
            down, right = ARROWS[event.key()]
            self._move_to((row + down) % len(self.values), (column + right) % self.values.shape[1])
        elif not (self.editable and self._is_for_a_cell(event)):
            super().keyPressEvent(event)
        elif event.text() == " ":
            self._begin_stroke((row, column), has_shift(event))
            self.finished.emit()
        else:
            self._open_editor(row, column, event.text().strip())

    @staticmethod
    def _is_for_a_cell(event: QKeyEvent) -> bool:
        plain_key = not event.modifiers() & Qt.KeyboardModifier.ControlModifier
        return plain_key and event.text() in tuple("0123456789+-., \r")

    def _show(self, values: Array, pixels: Array) -> None:
        pixels[np.isnan(values)] = rgb(theme().field)
        if self.cursor_at and not all(np.less(self.cursor_at, values.shape)):
            self.cursor_at = None
        self.values, self._pixels, self._image = values, pixels, rgb_image(pixels)
        self._texts: dict[float, list[list[str]]] = {}  # by the width of a cell
        self.update()

    def _paint_names(self, painter: QPainter, cell: QRectF) -> None:
        """Where cells are small, only every few get theirs."""
        painter.setFont(fitted_font(11))
        painter.setPen(QColor(theme().muted))
        down = ceil(READABLE / cell.height())
        across = ceil(min(self._names_width, 36) / cell.width()) if down > 1 else 1
        for number, name in enumerate(self.names):
            middle = cell.center() + QPointF(number * cell.width(), number * cell.height())
            if number % across == 0:
                width = across * cell.width()
                above = QRectF(middle.x() - width / 2, cell.top() - NAMES, width, NAMES)
                painter.drawText(above, CENTRED, elided(painter, name, width))
            if number % down == 0:
                before = QRectF(0, middle.y() - NAMES / 2, cell.left() - 5, NAMES)
                painter.drawText(before, RIGHT, elided(painter, name, before.width()))

    def _paint_numbers(self, painter: QPainter, cell: QRectF, exposed: QRect) -> None:
        painter.setFont(fitted_font(min(cell.height() - 3, cell.width() / 3.8, 17)))
        if cell.width() not in self._texts:
            self._texts = {cell.width(): _written(self.values, painter, cell.width())}
        texts, dark = self._texts[cell.width()], self._pixels @ (0.3, 0.6, 0.1) < 130
        first, last = ((y - cell.top()) / cell.height() for y in (exposed.top(), exposed.bottom()))
        for row in range(max(int(first), 0), min(int(last) + 1, len(texts))):
            for column, text in enumerate(texts[row]):
                painter.setPen(QColor("white" if dark[row, column] else "black"))
                place = cell.translated(column * cell.width(), row * cell.height())
                painter.drawText(place, CENTRED, text)

    def _cell_at(self, point: QPointF) -> tuple[int, int] | None:
        first, (high, wide) = self.rectangle(0, 0), self.values.shape
        row = int((point.y() - first.top()) // first.height())
        column = int((point.x() - first.left()) // first.width())
        return (row, column) if 0 <= row < high and 0 <= column < wide else None

    def _begin_stroke(self, cell: tuple[int, int], other_ink: bool) -> None:
        if self.brush:
            self._ink = self.brush(float(self.values[cell]), other_ink)
        self._touch(*cell)

    def _touch(self, row: int, column: int) -> None:
        self._move_to(row, column)
        if self.brush:
            self.typed.emit(row, column, self._ink)

    def _move_to(self, row: int, column: int) -> None:
        self.cursor_at = (row, column)
        self.update()
        self.moved.emit(row, column)

    def _open_editor(self, row: int, column: int, begun: str) -> None:
        if (row, column) not in self._typeable():
            return
        self._edited = (row, column)
        place = QRectF(0, 0, min(64, self.width()), 24)
        place.moveCenter(self.rectangle(row, column).center())
        place.moveLeft(min(max(place.left(), 0), self.width() - place.width()))
        place.moveTop(min(max(place.top(), 0), self.height() - place.height()))
        self._editor.setGeometry(place.toRect())
        self._editor.show_value(float(self.values[row, column]))
        self._editor.show()
        self._editor.setFocus()
        self._editor.selectAll()
        if begun:
            self._editor.insert(begun)

    def _entered(self, value: float) -> None:
        """Pass the number on, and move to the next cell in reading order."""
        if self._edited in (cells := self._typeable()):
            self.typed.emit(*self._edited, value)
            self.finished.emit()
            if self._editor.hasFocus():
                self._move_to(*cells[(cells.index(self._edited) + 1) % len(cells)])

    def _typeable(self) -> list[tuple[int, int]]:
        sides = zip(self.border, self.values.shape, strict=True)
        rows, columns = (range(before, side - after) for (before, after), side in sides)
        return list(product(rows, columns))

    def _close_editor(self) -> None:
        """Unless it holds a slip of the keys that is still being mended."""
        if self._editor.hasFocus():
            if self._editor.isModified():
                return
            self.setFocus()
        self._editor.hide()


def _written(values: Array, painter: QPainter, width: float) -> list[list[str]]:
    """The rows of numbers, all with as many decimal places as fit. Empty if none would."""
    exact = np.allclose(values, values.round(4), 0, 1e-7, equal_nan=True)  # as 1/16 is
    metrics = painter.fontMetrics()
    distinct = np.unique(values[np.isfinite(values)]).tolist()
    for places in range(3 + exact, 0, -1):
        texts = {value: on_screen(round(value, places)) for value in distinct}
        if metrics.horizontalAdvance(max(texts.values(), key=len, default="")) <= width - 3:
            return [[texts.get(value, "") for value in row] for row in values.tolist()]
    return []
