"""From a drawing or a photo of a digit to what MNIST would have made of it."""

import numpy as np
from PIL import Image, ImageFilter

from playground.data.mnist import BOX, CENTRE, SIDE
from playground.nn.arrays import Array

WORKING_SIDE = 640  # a larger photo is shrunk to this before anything else
PAPER_SIDE = 48  # the paper's brightness is estimated on a picture this small
FAINTEST_INK = 0.1  # as a share of the paper's brightness
SPECK = 0.04  # a separate mark with less than this share of the ink is dirt
FINENESS = 5  # strokes are widened at this many times the final size
STROKE_WIDTH = 2.4  # usual in MNIST, in its pixels


def ink_of(picture: Image.Image) -> Array:
    """(H, W) from 0 for paper to 1 for ink, whatever their colours and however uneven the light."""
    if (excess := max(picture.size) / WORKING_SIDE) > 1:
        picture = picture.reduce(int(np.ceil(excess)))
    band = max(picture.split(), key=lambda band: np.asarray(band).std(dtype=np.float32))
    grey = np.asarray(band, np.float32)
    # Strokes are rarer than paper, so they are the side to which the fine detail is skewed.
    detail = grey - np.asarray(band.filter(ImageFilter.BoxBlur(max(band.size) / 4)))
    if np.sum(detail * detail * detail) > 0:
        grey = 255 - grey
    darkness = 1 - (grey + 1) / (_paper(grey) + 1)
    darkness -= np.median(darkness[::2, ::2]).clip(0, FAINTEST_INK)  # the grain of the paper
    darkest = np.sort(darkness, axis=None)[-1 - darkness.size // 10_000]
    if darkest < FAINTEST_INK:
        return np.zeros_like(grey)
    return np.clip((darkness / darkest - 0.2) / 0.7, 0, 1)


def normalised(ink: Array) -> Array:
    """(28, 28): the ink scaled until its longer side is 20, with its centre of mass at 14.

    Thin strokes are widened on the way, or they would fade as they shrink.
    """
    if not (ink > 0.5).any():
        return np.zeros((SIDE, SIDE), np.float32)
    fine = _scaled(_cropped(ink), BOX * FINENESS)
    small = _scaled(_widened(fine / fine.max()), BOX)
    small /= small.max()
    framed = np.pad(small, SIDE)
    top, left = (
        round(np.average(np.arange(len(mass)), weights=mass)) - CENTRE
        for mass in (framed.sum(axis=1), framed.sum(axis=0))
    )
    return framed[top : top + SIDE, left : left + SIDE]


def shrunk(ink: Array) -> Array:
    """(28, 28): a square of ink merely made smaller, which is all that most demonstrations do."""
    return _scaled(ink, SIDE)


def _paper(grey: Array) -> Array:
    """The picture without its strokes: light spreads over them, then draws back as far."""
    small = _scaled(grey, PAPER_SIDE)
    for extreme in (np.max, np.min):
        for axis in (0, 1):
            reach = PAPER_SIDE // 6
            margins = [(reach, reach) if each == axis else (0, 0) for each in (0, 1)]
            padded = np.pad(small, margins, "edge")
            windows = np.lib.stride_tricks.sliding_window_view(padded, 2 * reach + 1, axis)
            small = extreme(windows, axis=-1)
    return np.asarray(Image.fromarray(small).resize(grey.shape[::-1], Image.Resampling.BILINEAR))


def _cropped(ink: Array) -> Array:
    """The box around the digit, leaving out specks beside it."""
    for _ in range(4):  # rows, columns, and both again once the first specks are gone
        mass = (ink > 0.25).sum(axis=1)
        marks = np.cumsum(mass == 0)  # rows with no blank row between them share a number
        weights = np.bincount(marks, mass)
        kept = np.flatnonzero((mass > 0) & (weights[marks] >= SPECK * weights.max()))
        ink = ink[kept[0] : kept[-1] + 1].T
    return ink


def _widened(ink: Array) -> Array:
    # A long stroke's area is its length times its width, and its outline is twice its length.
    outline = np.hypot(*np.gradient(np.pad(ink, 2))).sum()
    width, wanted = 2 * ink.sum() / outline, STROKE_WIDTH * FINENESS
    # The digit grows with its strokes and will be shrunk again, so aim a little wider.
    for step in range(round((wanted - width) / (1 - STROKE_WIDTH / BOX) / 2)):
        framed = np.pad(ink, 2)
        upright = np.maximum(np.maximum(framed[:-2], framed[2:]), framed[1:-1])
        beside = upright if step % 2 else framed[1:-1]  # crosses and squares make a round pen
        ink = np.maximum(np.maximum(beside[:, :-2], beside[:, 2:]), upright[:, 1:-1])
    return ink


def _scaled(values: Array, longer_side: int) -> Array:
    height, width = (max(round(side * longer_side / max(values.shape)), 1) for side in values.shape)
    shrinking = longer_side < max(values.shape)
    method = Image.Resampling.BOX if shrinking else Image.Resampling.BILINEAR
    return np.array(Image.fromarray(values).resize((width, height), method))
