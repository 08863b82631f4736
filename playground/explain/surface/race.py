"""Optimisers, or rates, that set out from one point and descend the same slice."""

from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np

from playground.arrays import Array
from playground.data.reading.found import Progress, unwatched
from playground.document.document import Document
from playground.document.settings import Settings
from playground.engine.descent import Descent
from playground.explain.surface.landscape import Landscape
from playground.explain.surface.projection import Projection
from playground.nn.optimisers import OPTIMISERS
from playground.numerals import format_number

Contest = Literal["optimisers", "rates"]
RATE_FACTORS = (0.1, 1, 3, 10)
MOST_STEPS, LEAST_STEPS = 300, 30
BUDGET = 4e9  # multiplications of the forward passes of one runner
RUN_AWAY = 1e6


class Racer(NamedTuple):
    name: str
    points: Array  # (steps + 1, 2); fewer if it diverged
    losses: Array


def race(
    document: Document,
    projection: Projection,
    contest: Contest,
    watch: Callable[[], object] = lambda: None,
    note: Progress = unwatched,
) -> list[Racer]:
    """Each step follows the gradient of the whole surface, and moves within the slice only."""
    landscape, settings = Landscape(document, watch), document.settings
    steps = min(max(landscape.how_many(BUDGET), LEAST_STEPS), MOST_STEPS)
    start = projection.points_of(document.weights.vector)
    racers, entries = list[Racer](), _entries(settings, contest)
    for name, optimiser_name, rate in entries:
        optimiser, points = OPTIMISERS[optimiser_name], [start]
        point, slopes, *memory = np.zeros((2 + len(optimiser.memories), 2))
        descend = Descent(optimiser, memory, settings.momentum, weights=point, gradient=slopes)
        point[...] = start
        with np.errstate(all="ignore"):
            while len(points) <= steps and np.abs(points[-1]).max() < RUN_AWAY:
                note((len(racers) + (len(points) - 1) / steps) / len(entries))
                slopes[...] = projection.directions @ landscape.gradient(
                    projection.inputs_at(points[-1])
                )
                descend(rate, len(points))
                points.append(point.copy())
        course = np.array(points)
        racers.append(Racer(name, course, landscape.losses(course, projection.inputs_at)))
    return racers


def _entries(settings: Settings, contest: Contest) -> list[tuple[str, str, float]]:
    if contest == "optimisers":
        # A slice has no origin for weights to decay towards.
        able = {name: each for name, each in OPTIMISERS.items() if "weight_decay" not in each.needs}
        return [(each.label, name, settings.learning_rate) for name, each in able.items()]
    rates = (settings.learning_rate * factor for factor in RATE_FACTORS)
    return [(f"α {format_number(rate, 2)}", settings.optimizer, rate) for rate in rates]
