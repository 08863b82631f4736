"""Every input channel under its own kernel, side by side."""

from PySide6.QtCore import QEvent, QPointF, QRectF, Signal
from PySide6.QtGui import (
    QColor,
    QHelpEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QResizeEvent,
)
from PySide6.QtWidgets import QAbstractScrollArea, QFrame, QToolTip

from playground.arrays import Array
from playground.explain.pictures.sliding import Slide, rounded
from playground.numerals import on_screen
from playground.ui.chart.strokes import draw_outlines
from playground.ui.colours import (
    GLOW_OUTLINE,
    largest_size,
    map_scale,
    pixels_of,
    rgb_image,
    signed_image,
    tinted,
)
from playground.ui.theme import font, theme, zoomed
from playground.ui.widgets.controls import describe
from playground.ui.widgets.pixels import ARROWS, CENTRED, elided

NARROWEST, GAP, TEXT = 56, 10, 16  # pixels of a column, between two, and of a line of text
KERNEL = 0.6  # its side, where a map's is 1


class Channels(QAbstractScrollArea):
    """A column for each: the channel × its kernel = its share of the map. Many of them scroll."""

    chosen = Signal(int)
    moved = Signal(int, int)  # to a row and column of the padded input
    steered = Signal(int, int)  # to a row and column of the output

    def __init__(self) -> None:
        super().__init__()
        describe(self, "Channels", "Click a channel, or use the arrow keys, to see its numbers.")
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.viewport().setAutoFillBackground(False)
        self.slide: Slide | None = None
        self._colour, self._channel, self._place = 0, 0, (0, 0)
        self._scales = 1.0, 1.0, 1.0

    def show_slide(self, slide: Slide, colour: int, channel: int) -> None:
        assert slide.weights is not None
        self.slide, self._colour, self._channel = slide, colour, channel
        self._scales = map_scale(slide.inputs), largest_size(slide.weights), map_scale(slide.shares)
        self._fit()

    def go_to(self, place: tuple[int, int]) -> None:
        self._place = place
        self.viewport().update()

    def boxes(self, channel: int) -> list[QRectF]:
        """Where a channel, its kernel and its share lie."""
        room, text, count = self.viewport().size(), zoomed(TEXT), self._count
        side = min(self._pitch - GAP, (room.height() - 4 * text - 4) / (2 + KERNEL))
        spare = max(room.width() - count * self._pitch, 0) / 2 - self.horizontalScrollBar().value()
        middle = spare + (channel + 0.5) * self._pitch
        top, boxes = (room.height() - (2 + KERNEL) * side) / 2 - text, []
        for size in (side, KERNEL * side, side):
            boxes.append(QRectF(round(middle - size / 2), round(top), int(size), int(size)))
            top += size + text
        return boxes

    def paintEvent(self, event: QPaintEvent) -> None:
        first = int(self.horizontalScrollBar().value() // self._pitch)
        last = min(first + int(self.width() // self._pitch) + 2, self._count)
        with QPainter(self.viewport()) as painter:
            for channel in range(first, last):
                self._paint_column(painter, channel)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit()

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent) and (found := self._cell_at(QPointF(event.pos()))):
            _, values, (row, column) = found
            text = f"Row {row + 1}, column {column + 1}: {on_screen(values[row, column], 4)}"
            QToolTip.showText(event.globalPos(), text, self)
            return True
        return super().viewportEvent(event)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if (channel := self._channel_at(event.position())) in range(self._count):
            self.chosen.emit(channel)
        if found := self._cell_at(event.position()):
            part, _, cell = found
            if part != "kernel":
                (self.moved if part == "input" else self.steered).emit(*cell)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() not in ARROWS or not self._count:
            event.ignore()
            return
        self.chosen.emit(channel := (self._channel + sum(ARROWS[event.key()])) % self._count)
        self.horizontalScrollBar().setValue(int((channel + 0.5) * self._pitch - self.width() / 2))

    @property
    def _count(self) -> int:
        return len(self.slide.channels) if self.slide else 0

    @property
    def _pitch(self) -> float:
        share = self.viewport().width() / max(self._count, 1)
        return min(max(share, zoomed(NARROWEST)), max(self.height() / 2, 1))

    def _channel_at(self, point: QPointF) -> int:
        return round((point.x() - self.boxes(0)[0].center().x()) / self._pitch)

    def _cell_at(self, point: QPointF) -> tuple[str, Array, tuple[int, int]] | None:
        """Which of a column's pictures is there, its numbers, and the row and column."""
        if (channel := self._channel_at(point)) in range(self._count):
            for (part, values), box in zip(
                self._parts(channel).items(), self.boxes(channel), strict=True
            ):
                down, across = point.y() - box.top(), point.x() - box.left()
                if min(down, across) >= 0 and max(down, across) < box.width():
                    high, wide = values.shape
                    cell = int(down / box.height() * high), int(across / box.width() * wide)
                    return part, values, cell
        return None

    def _parts(self, channel: int) -> dict[str, Array]:
        slide = self.slide
        assert slide and slide.weights is not None
        seen, share = slide.padded[self._colour, channel], slide.shares[self._colour, channel]
        return {"input": seen, "kernel": slide.weights[channel], "share": share}

    def _fit(self) -> None:
        bar, width = self.horizontalScrollBar(), self.viewport().width()
        bar.setRange(0, int(self._count * self._pitch - width))
        bar.setPageStep(width)
        bar.setSingleStep(NARROWEST)
        self.viewport().update()

    def _paint_column(self, painter: QPainter, channel: int) -> None:
        slide, look, text, (row, column) = self.slide, theme(), zoomed(TEXT), self._place
        assert slide
        above, kernel, below = self.boxes(channel)
        whole = QRectF(0, above.top() - text, self._pitch, below.bottom() - above.top() + 2 * text)
        whole.moveLeft(above.center().x() - self._pitch / 2)
        if channel == self._channel:
            painter.fillRect(whole, QColor(tinted(look.accent, 0.25 if self.hasFocus() else 0.12)))
        seen, weights, share = self._parts(channel).values()
        _paint_map(painter, above, seen, self._scales[0], *slide.under(row, column))
        painter.drawImage(kernel, signed_image(weights, self._scales[1]))
        cell = range(row, row + 1), range(column, column + 1)
        _paint_map(painter, below, share, self._scales[2], *cell)
        painter.setPen(look.line)
        painter.drawRect(kernel)
        painter.setPen(look.muted)
        painter.setFont(font(11))
        name = f"{slide.source.name}[{slide.channels[channel] + 1}]"
        name = name if elided(painter, name, self._pitch - 4) == name else name[name.rindex("[") :]
        for box, words in ((above, name), (kernel, "×"), (below, "=")):
            painter.drawText(QRectF(whole.x(), box.y() - text, self._pitch, text), CENTRED, words)
        if channel:
            painter.drawText(
                QRectF(whole.x() - GAP, below.y(), 2 * GAP, below.height()), CENTRED, "+"
            )
        painter.setPen(look.text)
        painter.setFont(font(11, bold=True))
        line = QRectF(whole.x(), below.bottom(), self._pitch, text)
        painter.drawText(line, CENTRED, rounded(share[row, column]))


def _paint_map(
    painter: QPainter, box: QRectF, values: Array, scale: float, rows: range, columns: range
) -> None:
    """With a window on some of its cells."""
    painter.drawImage(box, rgb_image(pixels_of(values[None], scale, glowing=True)))
    high, wide = box.height() / values.shape[0], box.width() / values.shape[1]
    corner = QPointF(columns[0] * wide, rows[0] * high)
    far = QPointF((columns[-1] + 1) * wide, (rows[-1] + 1) * high)
    draw_outlines(painter, [QRectF(corner, far).translated(box.topLeft())], GLOW_OUTLINE)
