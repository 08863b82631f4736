"""Style transfer as a view."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from playground.arrays import Array
from playground.document.document import Document
from playground.live.workbench import Workbench
from playground.topics.photos.dreaming import Frame, can_dream
from playground.topics.photos.styling import STYLE_NODES, STYLES, read_style, stylise
from playground.topics.photos.views.easel import SIDE_WIDTH, Easel
from playground.ui.files.picture_files import ask_for_picture
from playground.ui.keeping import Kept
from playground.ui.widgets.controls import Choice, label
from playground.ui.widgets.prints import Print

STRENGTHS = {"0.25": "Light", "1": "Medium", "4": "Strong"}
OWN = "own"


class StyleView(Easel):
    """Style transfer: repaint the photo with the textures of another picture."""

    name, title, measure = "style", "Style", "loss"

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench, "Press Start to repaint this photo")
        self.sample = Print("Style", "The picture whose textures are copied")
        self.sample.setFixedHeight(SIDE_WIDTH)
        self._path = next(iter(STYLES.values()))
        choices = {name: name for name in STYLES} | {OWN: "My picture…"}
        self.styles = Choice("Style", "Whose textures to copy", choices, self._choose_style)
        self.strength = Choice(
            "Strength", "How much the style counts against the photo's content", STRENGTHS,
            lambda _: self.begin(),
        )  # fmt: skip
        self.strength.select("1")
        self.keep(self.strength, Kept(lambda: self._path, self.use_style))
        self.arrange(
            [self.sample, self.styles, label("Strength", "caption"), self.strength],
            "The loss is low when the same maps fire together as in the style, and a deeper layer "
            "still sees the photo.",
        )

    @staticmethod
    def suits(document: Document) -> bool:
        return can_dream(document, STYLE_NODES)

    def draw(self, document: Document) -> None:
        read = partial(read_style, self._path)
        self.evaluate_if_new([str(self._path)], read, self.sample.show_picture, "style")
        super().draw(document)

    def frames(self, document: Document, photo: Array) -> Iterator[Frame]:
        return _frames(document, photo, self._path, float(self.strength.key))

    def use_style(self, path: Path) -> None:
        self._path = path
        self._name_style()
        self.begin()

    def _choose_style(self, key: str) -> None:
        if path := STYLES.get(key) or ask_for_picture(self, "A picture in the style to copy"):
            self.use_style(path)
        else:
            self._name_style()

    def _name_style(self) -> None:
        self.styles.select(next((name for name in STYLES if STYLES[name] == self._path), OWN))


def _frames(document: Document, photo: Array, style: Path, strength: float) -> Iterator[Frame]:
    yield from stylise(document, photo, read_style(style), strength)
