"""The weights that a run has passed through."""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from playground.arrays import Array
from playground.document.document import Document
from playground.document.edits import reset
from playground.errors import PlaygroundError
from playground.training.timeline import Timeline, updates_of
from playground.training.trainer import Trainer

# A file keeps no checkpoints. A run this small is repeated to find them, in a second or two.
MOST_REPLAYED_UPDATES, MOST_REPLAYED_PRODUCTS = 60_000, 500_000_000
REPLAY_STOPS = 200
# Checkpoints skip steps, which hides a zigzag. A run within these is repeated to show them all.
FEW_UPDATES, FEW_WEIGHTS = 100, 10


class Descent(NamedTuple):
    epochs: Array  # (K,)
    vectors: Array  # (K, size); the last holds the document's own weights
    edited: Array  # (K,): the user, and not training alone, led here from the state before


def descent_of(
    document: Document, timeline: Timeline, most: int, watch: Callable[[], object] = lambda: None
) -> Descent:
    """At most so many states, from as far back as they are known."""
    path = timeline.path(document)
    states = [(each.epoch, each.document.weights.vector, each.edited) for each in path]
    brief = updates_of(document) <= FEW_UPDATES and document.plan.size <= FEW_WEIGHTS
    if brief and (steps := _replayed(document, watch)):
        states = [*steps, states[-1]]
    elif (
        path[0].updates == timeline.first.updates and timeline.first.document.plan is document.plan
    ):
        states = [*_replayed(timeline.first.document, watch), *states]
    epochs, vectors, edited = zip(*states, strict=True)
    kept = np.unique(np.linspace(0, len(states) - 1, most).round().astype(int))
    return Descent(
        np.array(epochs)[kept],
        np.array([vectors[index] for index in kept], document.settings.precision),
        np.diff(np.cumsum(edited)[kept], prepend=0) > 0,
    )


@lru_cache(maxsize=2)
def _replayed(document: Document, watch: Callable[[], object]) -> list[tuple[float, Array, bool]]:
    """The states before a document; none unless training from its start leads exactly there."""
    updates = updates_of(document)
    products = (document.epoch + 1) * len(document.dataset.rows["train"]) * document.plan.size
    if not 0 < updates <= MOST_REPLAYED_UPDATES or products > MOST_REPLAYED_PRODUCTS:
        return []
    try:
        trainer = Trainer(reset(document), document.epoch + 1)
    except PlaygroundError:  # it has been left with nothing to train on
        return []
    states = []
    # Weights move most at the start, so the stops lie closest there.
    for stop in np.unique(np.ceil(updates * np.linspace(0, 1, REPLAY_STOPS)[1:] ** 2).astype(int)):
        states.append((trainer.progress, trainer.learner.weights.copy(), False))
        while trainer.learner.updates < stop and not trainer.stopped:
            watch()
            trainer.advance(int(stop) - trainer.learner.updates)
    return states if np.array_equal(trainer.learner.weights, document.weights.vector) else []
