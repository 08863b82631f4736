"""The geometry of a network that is one unit: its line, its margins and where the line has been."""

from collections.abc import Sequence

import numpy as np

from playground.arrays import Array
from playground.document.document import Document
from playground.engine.model import Model
from playground.engine.plan import Plan
from playground.explain.spaces.plane import Bounds, Plane, grid, level_lines
from playground.training.stopping import is_single_layer
from playground.training.timeline import Timeline

MOST_TRACES = 8


def is_single_unit(plan: Plan) -> bool:
    return plan.output_size == 1 and is_single_layer(plan)


def sum_lines(
    plan: Plan, weights: Array, plane: Plane, bounds: Bounds, levels: Sequence[float] = (0,)
) -> list[Array]:
    """Where the unit's sum has these values. Only features can bend such a line."""
    side, node = 2 if len(plan.stages) == 2 else 40, plan.outputs[0].id
    sums = Model(plan, weights).read(plane.inputs_at(grid(bounds, side)), [node], "sums")[node]
    return level_lines(sums.reshape(side, side), bounds, levels)


def earlier_weights(document: Document, timeline: Timeline) -> list[Array]:
    """The last few different weight vectors before the document's own, newest first."""
    found = [document.weights.vector]
    for checkpoint in reversed(timeline.path(document)):
        if not np.array_equal(vector := checkpoint.document.weights.vector, found[-1]):
            found.append(vector)
        if len(found) > MOST_TRACES:
            break
    return found[1:]
