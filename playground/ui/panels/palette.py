"""The nodes that can be dragged onto the canvas."""

from playground.document.document import Document
from playground.ui.panel import Panel


class Palette(Panel):
    def draw(self, document: Document) -> None:
        """The palette is the same for every document."""
