"""DeepDream as a view."""

from collections.abc import Iterator

from playground.arrays import Array
from playground.document.document import Document
from playground.live.workbench import Workbench
from playground.topics.photos.dreaming import LAYERS, USUAL_LAYER, Frame, can_dream, dream
from playground.topics.photos.views.easel import Easel
from playground.ui.keeping import Kept
from playground.ui.widgets.controls import Choice, label
from playground.ui.widgets.forms import CountField


class DreamView(Easel):
    """DeepDream: change the photo until a layer sees more of what it already saw."""

    name, title, measure = "dream", "Dream", "mean squared output"

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench, "Press Start to dream over this photo")
        self.layer = Choice(
            "Layer", "Early layers dream of strokes, and later ones of things", LAYERS,
            lambda _: self.begin(),
        )  # fmt: skip
        self.layer.select(USUAL_LAYER)
        self.map = CountField(
            "Map", "Type a number to excite just that map", "All", lambda _: self.begin(), least=1
        )
        self.keep(self.layer, Kept(lambda: self.map.count, self.map.show_count))
        self.arrange(
            [label("Layer", "caption"), self.layer, label("Map", "caption"), self.map],
            "The weights stand still and the pixels learn: each step follows the gradient that "
            "makes the layer's outputs larger.",
        )

    @staticmethod
    def suits(document: Document) -> bool:
        return can_dream(document, LAYERS)

    def draw(self, document: Document) -> None:
        self.map.limit_to(document.plan.shapes[self.layer.key][0])
        super().draw(document)

    def frames(self, document: Document, photo: Array) -> Iterator[Frame]:
        number = self.map.count
        return dream(document, photo, self.layer.key, number - 1 if number else None)
