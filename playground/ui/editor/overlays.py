"""What other parts of the window draw on top of the network."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Protocol

from PySide6.QtGui import QPainter

from playground.document.document import Document
from playground.ui.editor.scene import Scene
from playground.ui.views.steps.on_network import HealthOverlay, PhaseOverlay

if TYPE_CHECKING:
    from playground.ui.editor.canvas import Canvas


class Overlay(Protocol):
    """Made once with the canvas, whose `bench` it may read and whose `update` repaints."""

    def paint(self, painter: QPainter, scene: Scene, document: Document) -> None:
        """Draw in the scene's coordinates. The network may be half built."""


OVERLAYS: tuple[Callable[["Canvas"], Overlay], ...] = (HealthOverlay, PhaseOverlay)
