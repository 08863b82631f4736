"""What the photo views share: the photo, and the ways of choosing another."""

from PySide6.QtWidgets import QWidget

from playground.live.workbench import Workbench
from playground.ui.files.documents import Files
from playground.ui.files.picture_files import ask_for_picture
from playground.ui.panel import View
from playground.ui.views.shown_picture import ShownPicture
from playground.ui.widgets.controls import boxed, row, tool_button


class PhotoView(View):
    """The photo is the probe, so the maps and every other view follow it."""

    training_interval = 1_000

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.photo = ShownPicture(self)
        self.files = Files(bench, self)

    def tools(self) -> QWidget:
        opener = tool_button("image-outline", "Open a photo. You can also drop one", self._choose)
        return boxed(row(opener, self.photo.next_button(), spacing=0))

    def _choose(self) -> None:
        if path := ask_for_picture(self, "Open a photo"):
            self.files.open(path)
