"""A picture that changes step by step under a gradient, and can be stopped and saved."""

from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import ClassVar

import numpy as np
from PIL import Image
from PySide6.QtWidgets import QLayout, QProgressBar, QWidget

from playground.arrays import Array
from playground.document.document import Document
from playground.errors import PlaygroundError
from playground.formats.atomic import replacing
from playground.live.workbench import Workbench
from playground.numerals import on_screen
from playground.topics.photos.dreaming import Frame
from playground.topics.photos.views.base import PhotoView
from playground.ui.keeping import Kept
from playground.ui.panel import Numbers
from playground.ui.theme import zoomed
from playground.ui.widgets.controls import STRETCH, Grow, boxed, button, column, label, row
from playground.ui.widgets.dialogs import ask_where_to_save
from playground.ui.widgets.job import attempt
from playground.ui.widgets.prints import Print

SIDE_WIDTH = 132
SoFar = tuple[Array | None, list[float], Array | None, str]  # photo, measures, picture, title


class Easel(PhotoView):
    measure: ClassVar[str]  # the name of the number that each frame has

    def __init__(self, bench: Workbench, invitation: str) -> None:
        super().__init__(bench)
        self.canvas = self.exhibit = Print(invitation, "Drop a photo here")
        self.start = button("Start", "Begin again from the photo", self.begin, "play", True)
        self.stop = button("Stop", "Keep the picture as it is now", self.halt, "stop")
        self.save = button("Save…", "Save the picture as PNG", self._save, "tray-arrow-down")
        self.bar = QProgressBar(textVisible=False, maximum=1_000)
        self.bar.setAccessibleName("Progress")
        self.measures: list[float] = []
        self._photo: Array | None = None
        self._frames: Iterator[Frame] | None = None
        self._wanted = False  # Start was pressed before the photo had loaded
        self.listen(bench.opened, self.halt)

    def frames(self, document: Document, photo: Array) -> Iterator[Frame]:
        """Must do no work until it is asked for the first."""
        raise NotImplementedError

    def arrange(self, controls: Sequence[QWidget | QLayout], explanation: str) -> None:
        side = boxed(column(*controls, STRETCH, self.start, self.stop, self.save, spacing=4))
        side.setFixedWidth(zoomed(SIDE_WIDTH))
        caption = label(explanation, "caption", wrap=True)
        self.setLayout(column(Grow(row(self.canvas, side, spacing=8)), self.bar, caption, margin=2))
        self.keep(Kept(self._picture_so_far, self._take_picture))

    @property
    def running(self) -> bool:
        return self._frames is not None or self._wanted

    def begin(self) -> None:
        self.halt()
        self._wanted = True
        self.invalidate()

    def halt(self) -> None:
        self._frames, self._wanted = None, False
        self.cancel()
        self.hurry()

    def draw(self, document: Document) -> None:
        photo = self.photo.of(document)
        if photo is not None and (self._wanted or not self._is_over(photo)):
            self.cancel()
            self._frames = self.frames(document, photo) if self._wanted else None
            self._photo, self._wanted, self.measures = photo, False, []
            self.canvas.show_picture(photo)
            self.bar.reset()
        self._ask_for_frame()
        focused = self.start.hasFocus() or self.stop.hasFocus()
        self.start.setVisible(not self.running)
        self.stop.setVisible(self.running)
        if focused:
            (self.stop if self.running else self.start).setFocus()
        self.save.setEnabled(bool(self.measures))

    def table(self) -> Numbers:
        yield "step", self.measure
        yield from enumerate(self.measures, 1)

    def _is_over(self, photo: Array) -> bool:
        return photo is self._photo or (
            self._photo is not None and np.array_equal(photo, self._photo)
        )

    def _picture_so_far(self) -> SoFar:
        return self._photo, self.measures, self.canvas.picture, self.canvas.title

    def _take_picture(self, so_far: SoFar) -> None:
        self.halt()
        self._photo, self.measures, picture, title = so_far
        self.canvas.show_picture(picture, title)

    def _ask_for_frame(self) -> None:
        if self._frames is not None:
            inputs = (self._frames, len(self.measures))
            self.evaluate_if_new(inputs, partial(attempt, next, self._frames, None), self._show)

    def _show(self, frame: Frame | PlaygroundError | None) -> None:
        if not isinstance(frame, Frame):
            self.halt()
            if frame:
                self.bench.failed.emit(frame)
            return
        self.measures.append(frame.measure)
        first, last = (on_screen(self.measures[place], 3) for place in (0, -1))
        title = f"Step {len(self.measures)}: {self.measure} {first} → {last}"
        self.canvas.show_picture(frame.picture, title)
        self.bar.setValue(round(frame.done * self.bar.maximum()))
        self.save.setEnabled(True)
        self._ask_for_frame()

    def _save(self) -> None:
        path = ask_where_to_save(self, "Save the picture", "Pictures", Path(f"{self.name}.png"))
        if path and self.canvas.picture is not None:
            pixels = (255 * self.canvas.picture).round().astype(np.uint8).transpose(1, 2, 0)
            try:
                with replacing(path) as file:
                    Image.fromarray(pixels).save(file, "PNG")
            except PlaygroundError as error:
                self.bench.failed.emit(error)
