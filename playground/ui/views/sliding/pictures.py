"""Choosing what the window slides over."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from playground.arrays import Array
from playground.data.photos import PHOTOS, read_photo
from playground.document.document import Document
from playground.explain.examples import shifted
from playground.ui.files.picture_files import ask_for_picture
from playground.ui.keeping import Kept, attribute
from playground.ui.panel import Panel
from playground.ui.views.shown_picture import ShownPicture
from playground.ui.widgets.controls import Choice, check_box, tool_button

CHOICES = (
    {"example": "Example", "typed": "Typed grid"}
    | {name: name for name in PHOTOS}
    | {"own": "Your photo…"}
)
GRID_SIDES = range(3, 13)


class PictureChoice:
    """The network's own picture, a typed grid of numbers, or a photo; and their controls."""

    def __init__(self, panel: Panel, chosen: Callable[[], object]) -> None:
        self._panel, self._chosen = panel, chosen
        self.choice = Choice("Picture", "What the window slides over", CHOICES, self.choose)
        self.colour = check_box(
            "Colour", "Filter red, green and blue, rather than grey", self._read, True
        )
        self._example = ShownPicture(panel)
        self._next = self._example.next_button()
        self._resizers = [
            tool_button("minus", "Make the grid smaller", partial(self._resize, -1)),
            tool_button("plus", "Make the grid larger", partial(self._resize, 1)),
        ]
        self.extras = [self._next, *self._resizers, self.colour]  # each for one kind of picture
        self.key = "example"
        self._grid: Array = np.zeros((1, 6, 6))
        self._grid[:, :, :3] = 1  # an edge, for an edge filter to find
        self._path: Path | None = None
        self._photo: Array | None = None
        self._settle_on(self.key)
        panel.keep(self.colour, *(attribute(self, name) for name in ("_grid", "_path", "_photo")))
        panel.keep(Kept(lambda: self.key, self._settle_on))

    @property
    def is_typed(self) -> bool:
        return self.key == "typed"

    @property
    def is_photo(self) -> bool:
        return self.key not in ("example", "typed")

    def of(self, document: Document) -> Array | None:
        if self.is_photo:
            return self._photo
        return self._grid if self.is_typed else self._example.of(document)

    def set_cell(self, row: int, column: int, value: float) -> None:
        if {row, column} <= set(range(self._grid.shape[1])):  # not in the padding
            self._grid = self._grid.copy()
            self._grid[0, row, column] = value
            self._panel.invalidate()

    def shift(self, down: int, right: int) -> None:
        if self.is_typed:
            self._grid = shifted(self._grid, down, right)
        elif self.is_photo and self._photo is not None:
            self._photo = shifted(self._photo, down, right)
        else:
            self._example.shift(down, right)
        self._panel.invalidate()

    def open_photo(self, path: Path, key: str = "own") -> None:
        """If it cannot be read, the picture stays as it was."""

        def deliver(photo: Array) -> None:
            self._path, self._photo = path, photo
            self._settle_on(key)
            self._chosen()

        self._panel.evaluate(
            partial(read_photo, path, not self.colour.isChecked()), deliver, "photo"
        )

    def choose(self, key: str) -> None:
        self.choice.select(self.key)
        if key in PHOTOS:
            self.open_photo(PHOTOS[key], key)
        elif key != "own":
            self._panel.cancel("photo")
            self._settle_on(key)
            self._chosen()
        elif path := ask_for_picture(self._panel, "Open a photo"):
            self.open_photo(path)

    def _read(self) -> None:
        if self._path:
            self.open_photo(self._path, self.key)

    def _resize(self, change: int) -> None:
        if (side := self._grid.shape[1] + change) in GRID_SIDES:
            self._grid = np.pad(self._grid, ((0, 0), (0, 1), (0, 1)))[:, :side, :side]
            self._panel.invalidate()

    def _settle_on(self, key: str) -> None:
        self.key = key
        self.choice.select(key)
        wanted = [key == "example", self.is_typed, self.is_typed, self.is_photo]
        for control, shown in zip(self.extras, wanted, strict=True):
            if control.parent() or not shown:  # without a parent it would open as a window
                control.setVisible(shown)
