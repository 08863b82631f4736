"""Whole numbers in pictures: composing them from MNIST, and spelling them as several choices.

A number of up to L digits is L + 10 L targets: one choice of its length, then one for each digit
from the left. The targets of an absent digit are all 0, so that output learns nothing.
"""

from collections.abc import Sequence

import numpy as np

from playground.arrays import Array
from playground.data.dataset import TEST, TRAIN, TUNING, Dataset, Schema
from playground.data.mnist import TRAINING_DIGITS, read_mnist
from playground.errors import PlaygroundError
from playground.randomness import stream

SHAPES = {3: (1, 28, 68), 5: (3, 54, 54)}  # by the most digits
PITCH, MARGIN = 20, 4  # a digit's ink is 20 pixels wide at most, in a square of 28
TUNING_DIGITS = 5_000


def number_schema(longest: int) -> Schema:
    lengths = [f"length {length + 1}" for length in range(longest)]
    digits = [f"digit {place + 1} is {digit}" for place, digit in np.ndindex(longest, 10)]
    return Schema(SHAPES[longest], target_names=(*lengths, *digits), longest_number=longest)


def spelled(numbers: Sequence[str], longest: int) -> Array:
    """(N, targets) for numbers written in digits."""
    targets = np.zeros((len(numbers), 11 * longest), np.float32)
    for row, number in zip(targets, numbers, strict=True):
        if not (number.isascii() and number.isdigit() and len(number) <= longest):
            raise PlaygroundError(
                f"This network reads numbers of 1 to {longest} digits, and “{number}” is not one. "
                "Name each folder after the number that its pictures show."
            )
        row[len(number) - 1] = 1
        row[[longest + 10 * place + int(digit) for place, digit in enumerate(number)]] = 1
    return targets


def number_in(outputs: Array, longest: int) -> str:
    """What one example's outputs spell: the likeliest length, and so many likeliest digits."""
    digits = outputs[longest:].reshape(longest, 10).argmax(axis=1)
    return "".join(map(str, digits[: outputs[:longest].argmax() + 1]))


def composed(longest: int, size: int, seed: int) -> Dataset:
    """`size` numbers to train on, and more to tune and test on. No two sets share a digit."""
    pictures, digits = read_mnist()
    pools = {
        TRAIN: (0, TRAINING_DIGITS - TUNING_DIGITS, size),
        TUNING: (TRAINING_DIGITS - TUNING_DIGITS, TRAINING_DIGITS, size // 20),
        TEST: (TRAINING_DIGITS, len(digits), size // 10),
    }
    inputs, numbers, membership = [], [], []
    for code, (first, stop, examples) in pools.items():
        random = stream(seed, "numbers", code)
        for length in random.integers(1, longest + 1, examples):
            rows = random.integers(first, stop, length)
            strip = _side_by_side(pictures[rows, 0], longest, random)
            inputs.append(strip[None] if SHAPES[longest][0] == 1 else _as_sign(strip, random))
            numbers.append("".join(map(str, digits[rows])))
            membership.append(code)
    return Dataset(
        number_schema(longest),
        np.stack(inputs),
        spelled(numbers, longest),
        np.array(membership, np.uint8),
    )


def _side_by_side(digits: Array, longest: int, random: np.random.Generator) -> Array:
    """Roughly in the middle of a strip that could hold the longest number."""
    strip = np.zeros((28, PITCH * longest + 2 * MARGIN), np.uint8)
    pitch, shift = random.integers((PITCH - 4, -MARGIN), (PITCH + 1, MARGIN + 1))
    room = strip.shape[1] - pitch * (len(digits) - 1) - 28
    left = min(max(room // 2 + shift, 0), room)
    for place, digit in enumerate(digits):
        under = strip[:, left + place * pitch :][:, :28]
        np.maximum(under, digit, out=under)
    return strip


def _as_sign(strip: Array, random: np.random.Generator) -> Array:
    """At half the size, in a light colour on a dark square."""
    small = strip.reshape(14, 2, -1, 2).mean(axis=(1, 3)) / 255
    top = int(random.integers(16, 25))
    ink = np.pad(small, ((top, small.shape[1] - 14 - top), (0, 0)))
    dark, light = random.uniform(0, 90, (3, 1, 1)), random.uniform(170, 255, (3, 1, 1))
    sign: Array = (dark + ink * (light - dark)).astype(np.uint8)
    return sign
