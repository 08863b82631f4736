"""Whole numbers in pictures, composed from MNIST's digits."""

from typing import Annotated, Literal

import numpy as np

from playground.arrays import Array
from playground.data.dataset import TEST, TRAIN, TUNING, Dataset, Schema
from playground.data.mnist import TRAINING_DIGITS, read_mnist
from playground.data.sources import Source
from playground.fields import setting
from playground.randomness import stream
from playground.topics.house_numbers.spelling import NumberSpelling

SHAPES = {3: (1, 28, 68), 5: (3, 54, 54)}  # by the most digits
PITCH, MARGIN = 20, 4  # a digit's ink is 20 pixels wide at most, in a square of 28
TUNING_DIGITS = 5_000


class Numbers(Source, frozen=True, tag="numbers"):
    """Whole numbers, composed from MNIST's digits."""

    label = "Numbers from MNIST"
    fixed_sets = True

    longest: Literal[3, 5] = 3
    size: Annotated[
        int, setting("Numbers", "How many to train on. A twentieth as many are made for tuning, "
                     "and a tenth for testing.", 20, 100_000)
    ] = 20_000  # fmt: skip

    @property
    def schema(self) -> Schema:
        names = NumberSpelling(self.longest).target_names
        return Schema(SHAPES[self.longest], target_names=names, longest_answer=self.longest)

    def load(self, seed: int) -> Dataset:
        return Dataset(self.schema, *composed(self.longest, self.size, seed))


def composed(longest: int, size: int, seed: int) -> tuple[Array, Array, Array]:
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
    targets = NumberSpelling(longest).targets(numbers)
    return np.stack(inputs), targets, np.array(membership, np.uint8)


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
