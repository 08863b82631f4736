"""The picture that a view shows the network working on."""

from collections.abc import Callable
from functools import partial

from PySide6.QtWidgets import QToolButton

from playground.arrays import Array
from playground.document.document import Document
from playground.explain.examples import nth_example, shifted
from playground.ui.panel import Panel
from playground.ui.widgets.controls import tool_button

DIRECTIONS = {"left": (0, -1), "up": (-1, 0), "down": (1, 0), "right": (0, 1)}


class ShownPicture:
    """The probe or, while there is none, an example from the data."""

    def __init__(self, panel: Panel) -> None:
        self._panel, self._selection = panel, panel.bench.selection
        self._example: Array | None = None
        self._number = 0

    def of(self, document: Document) -> Array | None:
        """None while the data load. The panel is drawn again when they have."""
        if not document.data.schema.pictures:  # a held button may outlast the pictures
            return None
        picture = self._selection.focus.probe
        if picture is None:
            inputs = (document.data, document.seed)
            self._panel.evaluate_if_new(
                inputs, lambda: nth_example(document.dataset, 0), self._loaded, "example"
            )
            picture = self._example
        fits = picture is not None and picture.shape == document.data.schema.shape
        return picture if fits else None

    def next_button(self) -> QToolButton:
        return tool_button("skip-next-outline", "Show the next example", self.show_next)

    def show_next(self) -> None:
        self._number += 1
        document, number = self._panel.bench.document, self._number
        self._panel.evaluate(lambda: nth_example(document.dataset, number), self._pick, "next")

    def shift(self, down: int, right: int) -> None:
        if (picture := self.of(self._panel.bench.document)) is not None:
            self._selection.update(probe=shifted(picture, down, right))

    def _pick(self, example: Array) -> None:
        if example.shape == self._panel.bench.document.data.schema.shape:
            self._selection.update(probe=example)

    def _loaded(self, example: Array) -> None:
        self._example = example
        self._panel.hurry()


def shift_buttons(shift: Callable[[int, int], object]) -> list[QToolButton]:
    buttons = [
        tool_button(f"chevron-{way}", f"Shift the picture one pixel {way}", partial(shift, *step))
        for way, step in DIRECTIONS.items()
    ]
    for each in buttons:
        each.setAutoRepeat(True)
    return buttons
