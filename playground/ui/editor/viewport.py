"""A camera on the scene of the newest document, which keeps the network in view."""

from collections.abc import Callable
from dataclasses import dataclass, field

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter, QResizeEvent, QTransform
from PySide6.QtWidgets import QWidget

from playground.explain.spaces.responses import NO_RESPONSES, Responses
from playground.live.workbench import Workbench
from playground.ui.editor.commands import Commands
from playground.ui.editor.frame import Frame, Thumbnails
from playground.ui.editor.hits import Hit, hit_at
from playground.ui.editor.scene import Scene
from playground.ui.theme import theme

ZOOM_STEP = 1.25
Painting = Callable[[QPainter], object]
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

    def paint(self, painting: Painting, painter: QPainter) -> None:
        """Draw something that is given in the scene's coordinates."""
        painter.save()
        painter.setTransform(self.transform, combine=True)
        painting(painter)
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
            self.zoom = min(max(zoom, LEAST_ZOOM), MOST_FITTED_ZOOM * theme().zoom ** 2)
        self.origin = screen.center() - area.center() * self.zoom


class Viewport(QWidget):
    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self.bench, self.commands, self.camera = bench, Commands(bench), Camera()
        self.bias_links = False
        self._responses, self._thumbnails = NO_RESPONSES, Thumbnails(NO_RESPONSES)
        self._scene = Scene(bench.document)

    @property
    def scene(self) -> Scene:
        """Always that of the newest document, even between two frames."""
        document, old = self.bench.document, self._scene
        if not old.shows(document, self.bias_links):
            self._scene = Scene(document, self.bias_links)
            self._follow(old)
        return self._scene

    @property
    def frame(self) -> Frame:
        scene, focus = self.scene, self.bench.selection.focus
        return Frame(
            self.bench.document, scene, self._responses, self._thumbnails, focus, self.camera.zoom
        )

    def show_responses(self, responses: Responses) -> None:
        self._responses, self._thumbnails = responses, Thumbnails(responses)
        self.update()

    def hit_at(self, point: QPointF) -> Hit:
        return hit_at(self.frame, self.camera.to_scene(point))

    def on_screen(self, rect: QRectF) -> QRectF:
        return self.camera.transform.mapRect(rect)

    def fit(self) -> None:
        self.camera.fit(self.scene.bounds, self._room)
        self.update()

    def zoom(self, steps: float, about: QPointF | None = None) -> None:
        self.camera.zoom_by(ZOOM_STEP**steps, self._room.center() if about is None else about)
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        if not self.camera.steered:
            self.fit()

    @property
    def _room(self) -> QRectF:
        return QRectF(self.rect()).adjusted(4, 0, -4, -14)  # clear of the legend

    def _follow(self, old: Scene) -> None:
        """Follow the automatic layout. A layout by hand stands still while new nodes fit."""
        scene, camera = self._scene, self.camera
        new = [node for node in scene.bodies if node not in old.bodies]
        seen = camera.visible(self._room)
        wanted = new if camera.steered else scene.bodies
        automatic = not camera.steered and not self.bench.document.positions
        if automatic or (wanted and not seen.contains(scene.box_around(wanted))):
            camera.fit(scene.bounds, self._room)
