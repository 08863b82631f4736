"""A camera on the scene of the newest document, which keeps the network in view."""

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QWidget

from playground.explain.spaces.responses import NO_RESPONSES, Responses
from playground.live.workbench import Workbench
from playground.ui.editor.camera import Camera
from playground.ui.editor.commands import Commands
from playground.ui.editor.frame import Frame
from playground.ui.editor.hits import Hit, hit_at
from playground.ui.editor.scene import Scene
from playground.ui.editor.thumbnails import Thumbnails

ZOOM_STEP = 1.25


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
