"""One colour language: blue is positive, orange negative, and zero fades into the background."""

from functools import cache

import numpy as np
from PySide6.QtGui import QColor, QImage

from playground.nn.arrays import Array
from playground.ui.theme import Theme, theme

# pyqtgraph symbols. Classes differ in shape as well as in colour.
CLASS_SYMBOLS = ("o", "s", "t1", "d", "star", "t", "p", "+", "h", "x")


def class_colour(number: int) -> QColor:
    colours = theme().classes
    return QColor(colours[number % len(colours)])


def class_symbol(number: int) -> str:
    return CLASS_SYMBOLS[number % len(CLASS_SYMBOLS)]


def sign_colour(value: float) -> QColor:
    return QColor(theme().negative if value < 0 else theme().positive)


def signed_table() -> Array:
    """(256, 3) bytes that run from negative through zero to positive."""
    return _signed_table(theme())


def signed_image(values: Array, scale: float = 1.0) -> QImage:
    """(H, W) values, top row first, with full colour at ±scale."""
    levels = np.nan_to_num(values * (127.5 / (scale or 1)) + 128).clip(0, 255).astype(np.uint8)
    return rgb_image(signed_table().take(levels, axis=0))


def picture_image(picture: Array) -> QImage:
    """A (C, H, W) input, as bytes or from 0 to 1, in its own grey or colour."""
    levels = picture if picture.dtype == np.uint8 else (picture.clip(0, 1) * 255).astype(np.uint8)
    return rgb_image((levels if len(levels) == 3 else levels[[0, 0, 0]]).transpose(1, 2, 0))


def rgb_image(pixels: Array) -> QImage:
    """(H, W, 3) bytes as an image that owns its memory."""
    height, width, _ = pixels.shape
    packed = np.ascontiguousarray(pixels)
    borrowed = QImage(packed.data, width, height, 3 * width, QImage.Format.Format_RGB888)
    return borrowed.convertToFormat(QImage.Format.Format_RGB32)


@cache
def _signed_table(look: Theme) -> Array:
    stops = [QColor(name) for name in (look.negative, look.card, look.positive)]
    channels = zip(*((stop.red(), stop.green(), stop.blue()) for stop in stops), strict=True)
    ramps = [np.interp(range(256), (0, 127.5, 255), channel) for channel in channels]
    return np.column_stack(ramps).round().astype(np.uint8)
