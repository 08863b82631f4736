"""One colour language: blue is positive, orange negative, and zero fades into the background."""

from functools import cache

import numpy as np
from PySide6.QtGui import QColor, QImage

from playground.data.dataset import SetName
from playground.nn.arrays import Array
from playground.ui.theme import Theme, theme

SHADES = 64  # of confidence, in each class's colour
TINTS = (0.06, 0.42)  # how much of the colour shows at no confidence, and at full
LOSS_STOPS = ("#fffbe3", "#c4e5bd", "#7cc1bf", "#6a8fc3", "#6a5aa3")  # from valley to summit


def class_colour(number: int) -> QColor:
    colours = theme().classes
    return QColor(colours[number % len(colours)])


def set_colour(name: SetName) -> str:
    """The colour of a set's curve. Blue and orange are left to the classes and the signs."""
    look = theme()
    return {"train": look.text, "tuning": look.classes[2], "test": look.classes[3]}[name]


def tinted(colour: QColor | str, share: float) -> str:
    """A colour thinned with the background."""
    return ramp_colour(share, (theme().card, QColor(colour).name()))


def ramp_colour(share: float, stops: tuple[str, ...]) -> str:
    return f"#{ramp(stops)[round(255 * share)].tobytes().hex()}"


def sign_colour(value: float) -> QColor:
    return QColor(theme().negative if value < 0 else theme().positive)


def signed_stops() -> tuple[str, ...]:
    return theme().negative, theme().card, theme().positive


def signed_table() -> Array:
    """(256, 3) bytes that run from negative through zero to positive."""
    return ramp(signed_stops())


def signed_image(values: Array, scale: float = 1.0) -> QImage:
    """(H, W) values, top row first, with full colour at ±scale."""
    return _in_colours(values * (127.5 / (scale or 1)) + 128, signed_table())


def ramp_image(shares: Array, stops: tuple[str, ...]) -> QImage:
    """(H, W) values from 0 to 1, top row first, in colours that run evenly through the stops."""
    return _in_colours(shares * 255 + 0.5, ramp(stops))


def class_image(classes: Array, confidence: Array) -> QImage:
    """(H, W) class numbers, each cell paler as its confidence falls from 1 to 0."""
    shades = (confidence * (SHADES - 1)).astype(int)
    return rgb_image(_class_table(theme()).take(classes * SHADES + shades, axis=0, mode="wrap"))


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
def ramp(stops: tuple[str, ...]) -> Array:
    """(256, 3) bytes that run evenly through some colours."""
    channels = zip(*((c.red(), c.green(), c.blue()) for c in map(QColor, stops)), strict=True)
    places = np.linspace(0, 255, len(stops))
    ramps = [np.interp(range(256), places, channel) for channel in channels]
    return np.column_stack(ramps).round().astype(np.uint8)


def _in_colours(levels: Array, table: Array) -> QImage:
    within = np.fmin(np.fmax(levels, 0), 255)  # unlike clip, these drop NaN
    return rgb_image(table.take(within.astype(np.uint8), axis=0))


@cache
def _class_table(look: Theme) -> Array:
    levels = (255 * np.linspace(*TINTS, SHADES)).astype(int)
    return np.concatenate([ramp((look.card, colour))[levels] for colour in look.classes])
