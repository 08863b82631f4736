"""Learning-rate schedules: the share of the full rate, from the share of the schedule done."""

import math
from collections.abc import Callable
from typing import NamedTuple

FLOOR = 0.01  # where schedules end, so that training on past the end still learns a little
WARM_UP = 0.25


def steps(done: float) -> float:
    return 1.0 if done < 1 / 2 else 0.1 if done < 3 / 4 else FLOOR


def exponential(done: float) -> float:
    return math.pow(FLOOR, min(done, 1))


def cosine(done: float) -> float:
    return FLOOR + (1 - FLOOR) * (1 + math.cos(math.pi * min(done, 1))) / 2


def one_cycle(done: float) -> float:
    if done < WARM_UP:
        return cosine(1 - done / WARM_UP)
    return cosine((done - WARM_UP) / (1 - WARM_UP))


class Schedule(NamedTuple):
    label: str
    share: Callable[[float], float]


SCHEDULES = {
    "constant": Schedule("Constant", lambda done: 1.0),
    "steps": Schedule("Two drops", steps),
    "exponential": Schedule("Exponential", exponential),
    "cosine": Schedule("Cosine", cosine),
    "one_cycle": Schedule("One cycle", one_cycle),
}
