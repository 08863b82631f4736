"""The last column of the maps: a bar for each class."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QKeyEvent, QPainter, QPaintEvent

from playground.explain.pictures.receptive import Box
from playground.numerals import on_screen
from playground.ui.colours import sign_colour, tinted
from playground.ui.theme import theme, zoomed
from playground.ui.widgets.mosaic import Mosaic, Spot
from playground.ui.widgets.pixels import ARROWS, LEFT, RIGHT, elided, fitted_font

MOST_CLASSES = 12  # of more, the strongest are shown


class Scores(Mosaic):
    """Its tiles are single numbers, and their captions the classes."""

    probabilities = False

    def visible_tiles(self) -> list[int]:
        if len(self.tiles) <= MOST_CLASSES:
            return list(range(len(self.tiles)))
        return list(np.argsort(-self.tiles.ravel(), kind="stable")[:MOST_CLASSES].tolist())

    def rectangle(self, tile: int, box: Box | None = None) -> QRectF:
        listed = self.visible_tiles()
        step = min(self.height() / len(listed), zoomed(52))
        middle = self.height() / 2 + (listed.index(tile) + 0.5 - len(listed) / 2) * step
        return QRectF(2, middle - 0.38 * step, self.width() - 4, 0.76 * step)

    def paintEvent(self, event: QPaintEvent) -> None:
        values, look = self.tiles.ravel(), theme()
        with QPainter(self) as painter:
            for tile in self.visible_tiles():
                place, value, wins = self.rectangle(tile), values[tile], tile == values.argmax()
                painter.fillRect(place, QColor(look.field))
                bar = QRectF(place)
                bar.setWidth(place.width() * np.nan_to_num(abs(value) / (self.scale or 1)))
                painter.fillRect(bar, QColor(tinted(sign_colour(value), 0.6 if wins else 0.35)))
                painter.setPen(look.text if wins else look.muted)
                place.adjust(5, 0, -4, 0)
                number = f"{value:.0%}" if self.probabilities else on_screen(value, 2)
                painter.setFont(fitted_font(zoomed(11), wins))
                painter.drawText(place, RIGHT, number)
                room = place.width() - painter.fontMetrics().horizontalAdvance(number) - 3
                if len(name := self.captions[tile]) < 3:
                    painter.setFont(fitted_font(max(place.height() * 0.55, 10), wins))
                painter.drawText(place, LEFT, elided(painter, name, room))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ARROWS and (listed := self.visible_tiles()):
            place = listed.index(self.selected) if self.selected in listed else -1
            self.chosen.emit(listed[(place + sum(ARROWS[event.key()])) % len(listed)])
        else:
            super().keyPressEvent(event)

    def _spot_at(self, point: QPointF) -> Spot | None:
        under = (tile for tile in self.visible_tiles() if self.rectangle(tile).contains(point))
        return next((Spot(tile, 0, 0, 0) for tile in under), None)
