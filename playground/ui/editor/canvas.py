"""The surface on which the network is drawn."""

from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from playground.analysis.responses import NO_RESPONSES, Responses
from playground.document.document import Document
from playground.live.workbench import Workbench
from playground.ui.editor.camera import Camera
from playground.ui.editor.frame import Frame
from playground.ui.editor.overlays import OVERLAYS
from playground.ui.editor.paint_network import paint_network
from playground.ui.editor.scene import Scene
from playground.ui.theme import theme


class Canvas(QWidget):
    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self.bench, self.document = bench, bench.document
        self.camera, self.scene = Camera(), Scene(bench.document)
        self.responses = NO_RESPONSES
        self.overlays = [make(self) for make in OVERLAYS]

    def show_document(self, document: Document) -> None:
        self.document = document
        if not self.scene.shows(document, False):
            self.scene = Scene(document)
            self.fit()
        self.update()

    def show_responses(self, responses: Responses) -> None:
        self.responses = responses
        self.update()

    def fit(self) -> None:
        self.camera.fit(self.scene.bounds, QRectF(self.rect()))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.fit()

    def paintEvent(self, event: QPaintEvent) -> None:
        focus, camera = self.bench.selection.focus, self.camera
        frame = Frame(self.document, self.scene, self.responses, focus, camera.zoom)
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), QColor(theme().card))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.setTransform(camera.transform, combine=True)
            paint_network(painter, frame, camera.visible(QRectF(self.rect())), ())
            for overlay in self.overlays:
                painter.save()
                overlay.paint(painter, self.scene, self.document)
                painter.restore()
