"""What is on the drawing pad. It is shown to the network as the selection's probe."""

from collections import deque
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from PIL import Image

from playground.arrays import Array, Shape
from playground.data.pictures import fitted
from playground.data.sources import Source
from playground.live.selection import Selection
from playground.live.workbench import Workbench
from playground.topics.digits.handwriting import ink_of, like_mnist, normalised, shrunk

PAD_SIDE = 280  # about this many pixels, whatever the network takes
LARGEST_GRID = 16  # up to this side, the pen fills whole cells
MOST_UNDOS = 50

Place = tuple[float, float]  # across and down, each from 0 to 1
Colour = tuple[float, float, float]


class Page(NamedTuple):
    pixels: Array  # (C, H, W) from 0 to 1; for digits, 1 is ink
    given: Array | None = None  # the input that was picked elsewhere, while it is untouched
    own: bool = True  # no part of it came from the data, so it may be added to them


class Sketch:
    """A page is never changed once its stroke has ended, so undo only has to keep the old ones."""

    def __init__(self, selection: Selection, source: Source) -> None:
        self._selection, self._source = selection, source
        self.shape: Shape = source.schema.shape
        self.digits = like_mnist(source)
        self.normalise = True
        self.pen_width = 14  # on a pad of PAD_SIDE
        self.colour: Colour = (1, 1, 1)
        self._zoom = 1 if self.is_grid else max(PAD_SIDE // max(self.shape[1:]), 1)
        self.page = self._blank()
        self.past: deque[Page] = deque(maxlen=MOST_UNDOS)
        self._probe: Array | None = None

    @property
    def is_grid(self) -> bool:
        return max(self.shape[1:]) <= LARGEST_GRID

    def serves(self, source: Source) -> bool:
        return source is self._source or (
            source.schema.shape == self.shape and like_mnist(source) == self.digits
        )

    def follow_selection(self) -> None:
        """Show a probe that something else has set."""
        probe = self._selection.focus.probe
        if probe is not self._probe:
            self._probe = probe
            self._turn_to(self._blank() if probe is None else self._page_of(probe))

    def begin_stroke(self) -> None:
        self._turn_to(Page(self.page.pixels.copy(), own=self.page.own))

    def draw_line(self, start: Place, end: Place, erasing: bool = False) -> None:
        pixels = self.page.pixels
        size = np.array(pixels.shape[:0:-1])
        ends = np.array([start, end]) * size - 0.5
        radius = 0.5 if self.is_grid else self.width_of(erasing) * size.max() / 2
        left, top = corner = (ends.min(axis=0) - radius - 1).clip(0).astype(int)
        right, bottom = (ends.max(axis=0) + radius + 2).clip(0).astype(int)
        pixels = pixels[:, top:bottom, left:right]
        if self.is_grid:
            cover = _line(pixels.shape, ends.round() - corner, radius) > 0.5
        else:
            cover = _line(pixels.shape, ends - corner, radius)
        colour = np.reshape(self.colour, (self.shape[0], -1, 1)).mean(axis=1, keepdims=True)
        pixels += cover * ((0 if erasing else colour) - pixels)

    def width_of(self, erasing: bool) -> float:
        """The pen's or the eraser's, as a share of the pad's longer side."""
        return (self.pen_width + 16 * erasing) / PAD_SIDE

    def clear(self) -> None:
        self._show(self._blank())

    def pick(self, example: Array) -> None:
        self._show(self._page_of(example))

    def paste(self, picture: Image.Image) -> None:
        if not self.digits:
            self._show(Page(fitted(picture, self.page.pixels.shape) / np.float32(255)))
            return
        ink = ink_of(picture)
        side = max(ink.shape)
        square = np.pad(ink, [((side - own) // 2, (side - own + 1) // 2) for own in ink.shape])
        self._show(Page(_enlarged(square[None], -(-PAD_SIDE // side))))

    def undo(self) -> None:
        if self.past:
            self.page = self.past.pop()
            self.publish()

    def set_normalise(self, normalise: bool) -> None:
        self.normalise = normalise
        self.publish()

    def publish(self) -> None:
        """Hand the network what is on the pad. An empty pad hands it nothing."""
        received = self._received()
        self._probe = received if received.any() or self.page.given is not None else None
        self._selection.update(probe=self._probe)

    def _received(self) -> Array:
        pixels, given, _ = self.page
        if given is not None:
            return given
        if self.digits:
            return (normalised if self.normalise else shrunk)(pixels[0])[None]
        channels, height, width = self.shape
        blocks = pixels.reshape(channels, height, self._zoom, width, self._zoom)
        return np.asarray(blocks.mean(axis=2).mean(axis=3))

    def _show(self, page: Page) -> None:
        self._turn_to(page)
        self.publish()

    def _turn_to(self, page: Page) -> None:
        self.past.append(self.page)
        self.page = page

    def _blank(self) -> Page:
        return Page(_enlarged(np.zeros(self.shape), self._zoom))

    def _page_of(self, example: Array) -> Page:
        return Page(_enlarged(example.clip(0, 1), self._zoom), example, own=False)


_SKETCHES = WeakKeyDictionary[Workbench, Sketch]()


def sketch_of(bench: Workbench) -> Sketch:
    """It outlasts the view. A held button may outlast the pictures, so it stays on then too."""
    data, sketch = bench.document.data, _SKETCHES.get(bench)
    if sketch is None or (data.schema.pictures and not sketch.serves(data)):
        sketch = _SKETCHES[bench] = Sketch(bench.selection, data)
    return sketch


def _enlarged(pixels: Array, times: int) -> Array:
    return pixels.astype(np.float32).repeat(times, axis=1).repeat(times, axis=2)


def _line(shape: Shape, ends: Array, radius: float) -> Array:
    """(H, W): how much of each pixel a round pen covers on its way between two (x, y) points."""
    (x, y), (run, rise) = ends[0].tolist(), (ends[1] - ends[0]).tolist()
    across = np.arange(shape[2], dtype=np.float32) - x
    down = np.arange(shape[1], dtype=np.float32)[:, None] - y
    along = np.clip((across * run + down * rise) / (run**2 + rise**2 or 1), 0, 1)
    distance = np.sqrt((across - along * run) ** 2 + (down - along * rise) ** 2)
    cover: Array = np.clip(float(radius) + 0.5 - distance, 0, 1)
    return cover
