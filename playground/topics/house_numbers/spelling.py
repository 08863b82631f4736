"""A number of up to L digits as L + 10 L targets.

They are one choice of its length, then one for each digit from the left. The targets of an absent
digit are all 0, so that output learns nothing.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from playground.arrays import Array
from playground.errors import PlaygroundError


class NumberSpelling(NamedTuple):
    longest: int

    @property
    def task(self) -> str:
        return f"Reading whole numbers of 1 to {self.longest} digits"

    @property
    def target_names(self) -> tuple[str, ...]:
        lengths = [f"length {length + 1}" for length in range(self.longest)]
        digits = [f"digit {place + 1} is {digit}" for place, digit in np.ndindex(self.longest, 10)]
        return (*lengths, *digits)

    def choices(self, number: str) -> list[int]:
        digits = (self.longest + 10 * place + int(digit) for place, digit in enumerate(number))
        return [len(number) - 1, *digits]

    def targets(self, numbers: Sequence[str], /) -> Array:
        targets = np.zeros((len(numbers), 11 * self.longest), np.float32)
        for row, number in zip(targets, numbers, strict=True):
            if not (number.isascii() and number.isdigit() and len(number) <= self.longest):
                raise PlaygroundError(
                    f"This network reads numbers of 1 to {self.longest} digits, and “{number}” is "
                    "not one. Name each folder after the number that its pictures show."
                )
            row[self.choices(number)] = 1
        return targets

    def read(self, outputs: Array) -> str:
        """The likeliest length, and so many likeliest digits."""
        digits = outputs[self.longest :].reshape(self.longest, 10).argmax(axis=1)
        return "".join(map(str, digits[: outputs[: self.longest].argmax() + 1]))
