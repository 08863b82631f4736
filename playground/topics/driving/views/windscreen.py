"""The road through the windscreen, and the same road on a map."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QColor, QLinearGradient, QPainter, QPainterPath, QPaintEvent, QPen
from PySide6.QtWidgets import QWidget

from playground.arrays import Array
from playground.topics.driving.car import LANE, Car
from playground.topics.driving.roads import HALF_WIDTH, HORIZON, VIEW_WIDTH, in_picture
from playground.ui.chart.strokes import polygon, stroke
from playground.ui.colours import tinted
from playground.ui.theme import font, theme
from playground.ui.widgets.controls import describe

SKY, HAZE, HILLS = "#6fb1ea", "#dcecf7", ("#a9c6d6", "#86b39a")
GRASS, MOWN, TARMAC, PAINT, TREE, TRUNK = (
    "#7dba62", "#74b05a", "#555b66", "#f4f4ee", "#3d7f4a", "#6b4f36",
)  # fmt: skip
FARTHEST = 90
AHEAD = np.geomspace(2.5, FARTHEST, 48)
MORE_SKY = 0.22  # the share of the height that lies above what the camera sees
STRIPE, TREE_GAP = 4, 14  # metres
MAP_METRES = 110  # from its top to its bottom


class _Window(QWidget):
    """A picture of a car's surroundings, with round corners."""

    def __init__(self, car: Car, name: str, tip: str) -> None:
        super().__init__()
        describe(self, name, tip)
        self.car = car

    def paintEvent(self, event: QPaintEvent) -> None:
        outline = QPainterPath()
        outline.addRoundedRect(QRectF(self.rect()), 8, 8)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setClipPath(outline)
            painter.setPen(Qt.PenStyle.NoPen)
            self.paint(painter)

    def paint(self, painter: QPainter) -> None:
        raise NotImplementedError


class Windscreen(_Window):
    def __init__(self, car: Car) -> None:
        super().__init__(car, "The road", "The blue ribbon is where the present steering leads")
        self.steering = 0.0
        self.notice = ""

    def paint(self, painter: QPainter) -> None:
        horizon = self.height() * (MORE_SKY + (1 - MORE_SKY) * HORIZON)
        self._paint_sky(painter, horizon)
        painter.fillRect(QRectF(0, horizon, self.width(), self.height()), QColor(GRASS))
        for near in self._every(2 * STRIPE, -STRIPE):
            (_, bottom), (_, top) = self._pixels(np.zeros(2), np.array([near, near + STRIPE]))
            painter.fillRect(QRectF(0, top, self.width(), bottom - top), QColor(MOWN))
        middles = self._middles(AHEAD)
        self._ribbon(painter, middles, AHEAD, HALF_WIDTH, QColor(TARMAC))
        for side in (-1, 1):
            self._ribbon(painter, middles + side * (HALF_WIDTH - 0.12), AHEAD, 0.04, QColor(PAINT))
        mist = QRectF(0, horizon - 1, self.width(), self.height() / 9)
        painter.fillRect(mist, _fade(mist, QColor(HAZE), _faint(HAZE, 0)))
        self._paint_trees(painter)
        near = AHEAD[AHEAD < 16]
        lower = QRectF(0, self._pixels(near, near)[-1, 1], 1, self.height() / 2)
        blue = _fade(lower, _faint("#4aa8f5", 0), _faint("#4aa8f5", 210))
        self._ribbon(painter, self.steering * near**2 / 2, near, 0.5, blue)
        painter.setBrush(QColor(theme().accent).darker(150))
        bonnet = QPointF(self.width() / 2, self.height() * 1.1)
        painter.drawEllipse(bonnet, self.width() * 0.36, self.height() * 0.17)
        self._paint_notice(painter)

    def _paint_sky(self, painter: QPainter, horizon: float) -> None:
        sky = QRectF(0, 0, self.width(), horizon + 1)
        painter.fillRect(sky, _fade(sky, QColor(SKY), QColor(HAZE)))
        across = np.linspace(0, 1, 60)
        bearings = self.car.bearing + (across - 0.5) * VIEW_WIDTH
        for number, colour in enumerate(HILLS, 1):
            wave = 2 + np.sin(4 * number * bearings + number) + np.sin(11 * bearings) / 2
            ridge = np.column_stack([across * self.width(), horizon * (1 - wave / 9 / number)])
            painter.setBrush(QColor(colour))
            painter.drawPolygon(polygon(np.vstack([ridge, (self.width(), horizon), (0, horizon)])))

    def _paint_trees(self, painter: QPainter) -> None:
        ahead = self._every(TREE_GAP, 2)[::-1]
        numbers = np.round((ahead + self.car.distance) / TREE_GAP)
        aside = self._middles(ahead) + (-1) ** numbers * (7.5 + 2.5 * np.sin(numbers * 2.4))
        for (x, y), distance in zip(self._pixels(aside, ahead), ahead, strict=True):
            metre = self.width() / VIEW_WIDTH / distance
            painter.setOpacity(min(3 - 3 * distance / FARTHEST, 1))
            painter.fillRect(
                QRectF(x - metre / 7, y - metre * 1.4, metre / 3.5, metre * 1.4), TRUNK
            )
            painter.setBrush(QColor(TREE))
            painter.drawEllipse(QPointF(x, y - 2.2 * metre), metre, 1.25 * metre)
        painter.setOpacity(1)

    def _paint_notice(self, painter: QPainter) -> None:
        if self.notice:
            painter.setFont(font(12, bold=True))
            width = painter.fontMetrics().horizontalAdvance(self.notice) + 20
            pill = QRectF((self.width() - width) / 2, 8, width, 24)
            painter.setBrush(_faint(theme().card, 230))
            painter.drawRoundedRect(pill, 12, 12)
            painter.setPen(theme().danger if abs(self.car.offset) > LANE else theme().text)
            painter.drawText(pill, Qt.AlignmentFlag.AlignCenter, self.notice)

    def _every(self, gap: float, nearest: float) -> Array:
        """How far ahead things are that stand along the road at equal gaps."""
        ahead = np.arange(-gap, FARTHEST, gap) - self.car.distance % gap
        return ahead[ahead > nearest].clip(0.5)

    def _middles(self, ahead: Array) -> Array:
        middles: Array = self.car.road.middle_ahead(self.car.pose, ahead)[0]
        return middles

    def _pixels(self, aside: Array, ahead: Array) -> Array:
        places = in_picture(aside, ahead) * (1, 1 - MORE_SKY) + (0, MORE_SKY)
        pixels: Array = places * (self.width(), self.height())
        return pixels

    def _ribbon(
        self, painter: QPainter, middles: Array, ahead: Array, half: float, fill: QColor | QBrush
    ) -> None:
        left, right = (self._pixels(middles + side, ahead) for side in (-half, half))
        painter.setBrush(fill)
        painter.drawPolygon(polygon(np.vstack([left, right[::-1]])))


class RoadMap(_Window):
    def __init__(self, car: Car) -> None:
        super().__init__(car, "Map", "The car from above, and the track that it has left")

    def paint(self, painter: QPainter) -> None:
        look, metre = theme(), self.height() / MAP_METRES
        painter.fillRect(self.rect(), tinted(GRASS, 0.3))
        here = np.array([self.width() / 2, self.height() * 0.55])
        course, trail = (here + part * (metre, -metre) for part in self.car.map(70, 80))
        painter.setPen(QPen(QColor(tinted(look.muted, 0.6)), 2 * HALF_WIDTH * metre))
        painter.drawPolyline(polygon(course[::2]))
        stroke(painter, [trail[::-3]], look.accent, 1.4)
        painter.setFont(font(10))
        foot = self.height() * 3 // 5
        stroke(painter, [np.array([(6, foot), (6 + 10 * metre, foot)])], look.muted, 1.2)
        painter.drawText(6, foot - 4, "10 m")
        painter.translate(*here)
        painter.rotate(np.degrees(self.car.bearing))
        painter.setPen(QPen(QColor(look.card), 1))
        painter.setBrush(QColor(look.danger if abs(self.car.offset) > LANE else look.accent))
        painter.drawRoundedRect(QRectF(-1.2 * metre, -2.4 * metre, 2.4 * metre, 4.8 * metre), 2, 2)


def _faint(colour: str, alpha: int) -> QColor:
    faint = QColor(colour)
    faint.setAlpha(alpha)
    return faint


def _fade(area: QRectF, top: QColor, bottom: QColor) -> QBrush:
    gradient = QLinearGradient(area.topLeft(), area.bottomLeft())
    gradient.setColorAt(0, top)
    gradient.setColorAt(1, bottom)
    return QBrush(gradient)
