"""Which part of the scene is in view, and how large."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter, QTransform

LEAST_ZOOM, MOST_ZOOM = 0.02, 4.0
MOST_FITTED_ZOOM = 1.5


@dataclass
class Camera:
    zoom: float = 1.0
    origin: QPointF = field(default_factory=QPointF)  # where on screen the scene's (0, 0) lies
    steered: bool = False  # the user chose this view, so it no longer follows the network

    @property
    def transform(self) -> QTransform:
        return QTransform(self.zoom, 0, 0, self.zoom, self.origin.x(), self.origin.y())

    @contextmanager
    def looking(self, painter: QPainter) -> Iterator[None]:
        """Let a painter draw in the scene's coordinates."""
        painter.save()
        painter.setTransform(self.transform, combine=True)
        yield
        painter.restore()

    def to_scene(self, point: QPointF) -> QPointF:
        return (point - self.origin) / self.zoom

    def to_screen(self, point: QPointF) -> QPointF:
        return point * self.zoom + self.origin

    def visible(self, screen: QRectF) -> QRectF:
        return QRectF(self.to_scene(screen.topLeft()), self.to_scene(screen.bottomRight()))

    def pan(self, shift: QPointF) -> None:
        self.origin, self.steered = self.origin + shift, True

    def zoom_by(self, factor: float, about: QPointF) -> None:
        """The point on screen `about` stays where it is."""
        fixed = self.to_scene(about)
        self.zoom = min(max(self.zoom * factor, LEAST_ZOOM), MOST_ZOOM)
        self.pan(about - self.to_screen(fixed))

    def fit(self, area: QRectF, screen: QRectF) -> None:
        self.zoom, self.steered = 1.0, False
        if not area.isEmpty():
            zoom = min(screen.width() / area.width(), screen.height() / area.height())
            self.zoom = min(max(zoom, LEAST_ZOOM), MOST_FITTED_ZOOM)
        self.origin = screen.center() - area.center() * self.zoom
