"""Many small pictures of one size, drawn as one image. Only what is on screen costs anything."""

from collections.abc import Callable, Sequence
from math import ceil
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QImage, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QScrollBar, QSizePolicy, QWidget

from playground.arrays import Array
from playground.explain.pictures.receptive import Box
from playground.ui.chart.strokes import draw_outlines
from playground.ui.colours import (
    GLOW_OUTLINE,
    largest_size,
    pixels_of,
    rgb,
    rgb_image,
    weight_scale,
)
from playground.ui.theme import theme, zoomed
from playground.ui.widgets.controls import describe
from playground.ui.widgets.pixels import (
    ARROWS,
    CENTRED,
    ENTER,
    elided,
    fitted_font,
    has_shift,
    text_width,
)
from playground.ui.widgets.tiling import MARGIN, SCROLL_BAR, side_by_side, spread, tiling_of

CAPTION = 14


class Spot(NamedTuple):
    """One cell of one tile."""

    tile: int
    channel: int
    row: int
    column: int


class Mosaic(QWidget):
    """Tiles are (N, C, H, W): signed numbers, whose channels lie side by side, or pictures.

    The arrow keys choose a tile, and with Shift they point at its cells; Enter clicks there.
    """

    chosen = Signal(int)
    opened = Signal(int)  # by a click or Enter, and not by an arrow key
    pointed = Signal(object)  # a Spot, or None

    def __init__(self, name: str, tip: str, smallest: int = 16, largest: int = 400) -> None:
        super().__init__()
        describe(self, name, tip)
        self.setMouseTracking(True)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self._smallest, self._largest = smallest, largest  # pixels along a tile's longer side
        self._caption_width = 0
        self.tiles: Array = np.zeros((0, 1, 1, 1))
        self.scale: float | None = None  # the number that has full colour; None for pictures
        self.captions: Sequence[str] = ()
        self.selected: int | None = None
        self.spot: Spot | None = None
        self.key_step = (1, 1)  # the rows and columns of cells that an arrow key passes
        self.centred = False  # from top to bottom, too
        self.glowing = False  # in the colours of feature maps
        self._boxes: Callable[[int], Box | None] = lambda _: None
        self._bar = QScrollBar(self)
        self._bar.hide()
        self._bar.valueChanged.connect(self._forget_image)
        self._image: QImage | None = None
        self._arrange()

    def show_numbers(self, tiles: Array, captions: Sequence[str] = (), scale: float = 0) -> None:
        self._show(tiles, captions, scale or largest_size(tiles))

    def show_pictures(self, tiles: Array, captions: Sequence[str] = ()) -> None:
        self._show(tiles, captions, None)

    def show_weights(
        self, tiles: Array, on_picture: bool, captions: Sequence[str] = (), scale: float = 0
    ) -> None:
        """As numbers, except that weights on a colour picture are in colour, with grey for 0."""
        scale = scale or weight_scale(tiles)
        if on_picture and tiles.shape[1] == 3:
            self.show_pictures(0.5 + tiles / (2 * scale), captions)
        else:
            self.show_numbers(tiles, captions, scale)

    def make_room_for(self, captions: Sequence[str], most: int) -> None:
        """Keep the tiles wide enough for these, up to `most` pixels, even if they must scroll."""
        width = text_width(max(captions, key=len, default=""), 10)
        if (width := min(width, most)) != self._caption_width:
            self._caption_width = width
            self._arrange()

    def select(self, tile: int | None) -> None:
        if tile != self.selected:
            self.selected = tile
            self._reveal_selected()
            self.update()

    def outline(self, boxes: Callable[[int], Box | None]) -> None:
        """Draw a box on each tile for which there is one."""
        self._boxes = boxes
        self.update()

    def visible_tiles(self) -> Sequence[int]:
        columns, rows, above = self._tiling.columns, self._tiling.rows, self._bar.value()
        return range(above * columns, min((above + rows) * columns, len(self.tiles)))

    def rectangle(self, tile: int, box: Box | None = None) -> QRectF:
        """Where a tile lies on screen, or a box of its cells."""
        tiling = self._tiling
        row, column = divmod(tile, tiling.columns)
        left = tiling.left + column * tiling.across
        top = self._top + (row - self._bar.value()) * tiling.down
        if box is None:
            return QRectF(left, top, tiling.width, tiling.height)
        high, wide = tiling.height / self.tiles.shape[2], tiling.width / self.tiles.shape[3]
        corner = (left + box.columns.start * wide, top + box.rows.start * high)
        return QRectF(*corner, len(box.columns) * wide, len(box.rows) * high)

    def paintEvent(self, event: QPaintEvent) -> None:
        if not (tiles := self.visible_tiles()):
            return
        if self._image is None:
            self._image = self._rendered(tiles)
        painter, look = QPainter(self), theme()
        painter.drawImage(self._tiling.left - 1, self._top - 1, self._image)
        painter.setFont(fitted_font(min(max(self._tiling.width / 9, 10), zoomed(11))))
        painter.setPen(look.muted)
        for tile in tiles if self.captions else ():
            place = self.rectangle(tile)
            place = QRectF(place.left() - 2, place.bottom() + 1, place.width() + 4, zoomed(CAPTION))
            painter.drawText(place, CENTRED, elided(painter, self.captions[tile], place.width()))
        boxes = [self.rectangle(tile, box) for tile in tiles if (box := self._boxes(tile))]
        draw_outlines(painter, boxes, GLOW_OUTLINE if self.glowing else look.good)
        ringed = self.selected if self.selected is not None else 0 if self.hasFocus() else -1
        if ringed in tiles:
            draw_outlines(painter, [self.rectangle(ringed).adjusted(-1, -1, 1, 1)], look.text)

    def resizeEvent(self, event: QEvent) -> None:
        self._arrange()

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self._bar.maximum() and (turn := event.angleDelta().y()):
            self._bar.setValue(self._bar.value() + (-1 if turn > 0 else 1))
        else:
            event.ignore()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._point_at(self._spot_at(event.position()))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._point_at(self._spot_at(event.position()))
        if self.spot:
            self._open(self.spot.tile)

    def leaveEvent(self, event: QEvent) -> None:
        self._point_at(None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ENTER and (self.spot or self.selected is not None):
            self._open(self.spot.tile if self.spot else self.selected or 0)
            return
        if event.key() not in ARROWS or not len(self.tiles):
            super().keyPressEvent(event)
            return
        down, right = ARROWS[event.key()]
        if has_shift(event):
            _, _, height, width = self.tiles.shape
            _, _, row, column = self.spot or (0, 0, height // 2, width // 2)
            row, column = row + down * self.key_step[0], column + right * self.key_step[1]
            self._point_at(Spot(self.selected or 0, 0, row % height, column % width))
        elif self.selected is None:
            self.chosen.emit(0)
        elif 0 <= (tile := self.selected + down * self._tiling.columns + right) < len(self.tiles):
            self.chosen.emit(tile)

    @property
    def _top(self) -> int:
        return MARGIN + (self._tiling.spare // 2 if self.centred else 0)

    @property
    def _cells(self) -> Array:
        _, channels, height, width = self.tiles.shape
        return side_by_side((1 if self.scale is None else channels, height, width))

    def _open(self, tile: int) -> None:
        self.chosen.emit(tile)
        self.opened.emit(tile)

    def _show(self, tiles: Array, captions: Sequence[str], scale: float | None) -> None:
        before = (self.tiles.shape, bool(self.captions), self.scale is None)
        self.tiles, self.captions, self.scale = tiles, captions, scale
        if before != (tiles.shape, bool(captions), scale is None):
            self.spot = None
            self._arrange()
            self._reveal_selected()
        self._forget_image()

    def _reveal_selected(self) -> None:
        if self.selected is not None:
            row = self.selected // self._tiling.columns
            self._bar.setValue(min(max(self._bar.value(), row - self._tiling.rows + 1), row))

    def _arrange(self) -> None:
        count, caption = max(len(self.tiles), 1), zoomed(CAPTION) if self.captions else 0
        sides = range(max(self._smallest, self._caption_width), self._largest)
        room = self.height(), self.width()
        self._tiling = tiling = tiling_of(count, self._cells.shape[1:], room, caption, sides)
        hidden_rows = ceil(count / tiling.columns) - tiling.rows
        self._bar.setGeometry(self.width() - SCROLL_BAR, 0, SCROLL_BAR, self.height())
        self._bar.setRange(0, hidden_rows)
        self._bar.setPageStep(tiling.rows)
        self._bar.setVisible(hidden_rows > 0)
        self._forget_image()

    def _forget_image(self) -> None:
        self._image = None
        self.update()

    def _rendered(self, tiles: Sequence[int]) -> QImage:
        """The visible tiles, each in a frame, enlarged to the screen's own pixels."""
        tiling, look, sharpness = self._tiling, theme(), ceil(self.devicePixelRatioF())
        width, height = tiling.width * sharpness, tiling.height * sharpness
        cells = self._cells
        cells = cells[:, spread(cells.shape[1], min(cells.shape[1], height))]
        channel, row, column = cells[:, :, spread(cells.shape[2], min(cells.shape[2], width))]
        shown = self.tiles[tiles[0] : tiles[-1] + 1]
        channels = slice(None) if self.scale is None else channel[None]
        pixels = pixels_of(shown[:, channels, row, column], self.scale, self.glowing)
        pixels[:, channel < 0] = rgb(look.line)
        _, high, wide, _ = pixels.shape
        pixels = pixels.take(spread(wide, width), 2).take(spread(high, height), 1)
        down, across = tiling.down * sharpness, tiling.across * sharpness
        sheet = np.empty((tiling.rows * down, tiling.columns * across, 3), np.uint8)
        sheet[0] = rgb(look.card)
        sheet[1:] = sheet[0]
        places = sheet.reshape(tiling.rows, down, tiling.columns, across, 3).swapaxes(1, 2)
        rows, columns = np.divmod(np.arange(len(tiles)), tiling.columns)
        frame = np.tile(rgb(look.line), (width + 2 * sharpness, 1))
        places[rows, columns, : height + 2 * sharpness, : len(frame)] = frame
        inside = places[:, :, sharpness:, sharpness:]
        inside[rows, columns, :height, :width] = pixels
        image = rgb_image(sheet)
        image.setDevicePixelRatio(sharpness)
        return image

    def _spot_at(self, point: QPointF) -> Spot | None:
        tiling, cells = self._tiling, self._cells
        column, x = divmod(int(point.x()) - tiling.left, tiling.across)
        row, y = divmod(int(point.y()) - self._top, tiling.down)
        tile = (row + self._bar.value()) * tiling.columns + column
        if not 0 <= column < tiling.columns or tile not in self.visible_tiles():
            return None
        down = min(y, tiling.height - 1) * cells.shape[1] // tiling.height
        across = min(x, tiling.width - 1) * cells.shape[2] // tiling.width
        return Spot(tile, *map(int, cells[:, down, across].clip(0)))

    def _point_at(self, spot: Spot | None) -> None:
        if spot != self.spot:
            self.spot = spot
            self.pointed.emit(spot)
