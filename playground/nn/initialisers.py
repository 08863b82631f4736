"""First weights: how widely to scatter them so that signals neither fade nor blow up."""

from typing import Literal, NamedTuple

import numpy as np

from playground.nn.arrays import Array, Shape

INITIALISATIONS = {
    "auto": "Suit the activation",
    "lecun": "LeCun (1 / √inputs)",
    "xavier": "Xavier",
    "he": "He",
    "uniform": "Uniform in ± range",
    "zeros": "All zero",
}


class Block(NamedTuple):
    """An array of weights that a node needs."""

    name: str
    shape: Shape
    role: Literal["weights", "bias", "scale", "statistic"] = "weights"
    fan_in: int = 1  # how many links enter one of the units
    fan_out: int = 1
    fill: float = 0  # the first value of whatever is not random
    stored_as: tuple[int, ...] = ()  # the order of the axes in memory, if not the natural one


def draw(
    block: Block, method: str, spread: float, rectifier: bool, random: np.random.Generator
) -> Array:
    """First values for a block, by one of `INITIALISATIONS`."""
    if method == "uniform" and block.role in ("weights", "bias"):
        return random.uniform(-spread, spread, block.shape)
    if method == "zeros" or block.role != "weights":
        return np.full(block.shape, block.fill)
    if method == "xavier":
        variance = 2 / (block.fan_in + block.fan_out)
    else:
        variance = (2 if method == "he" or (method == "auto" and rectifier) else 1) / block.fan_in
    weights = random.standard_normal(block.shape, np.float32)
    weights *= variance**0.5
    return weights
