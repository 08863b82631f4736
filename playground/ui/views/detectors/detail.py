"""What the pages under the detectors have in common."""

from typing import ClassVar

from playground.document.document import Document
from playground.graph.model import Node
from playground.live.selection import UnitRef
from playground.ui.panel import Panel


class Detail(Panel):
    """A closer look at one unit. Its docstring is its tab's tooltip."""

    title: ClassVar[str]
    share: ClassVar[int] = 70  # of the height, for every 100 that the layer's mosaic gets
    unit = UnitRef("")

    @staticmethod
    def suits(document: Document, node: Node) -> bool:
        return True

    def look_at(self, unit: UnitRef) -> None:
        if unit != self.unit:
            self.unit = unit
            self.draw_now()

    def can_draw(self, document: Document) -> bool:
        node_id, number = self.unit
        exists = number < document.plan.shapes.get(node_id, (0,))[0]
        pictures = document.data.schema.pictures
        return exists and pictures and self.suits(document, document.graph[node_id])
