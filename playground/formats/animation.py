"""A training run as an animated GIF: which moments it shows, and the file."""

import io
import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from PIL import Image

from playground.document.document import Document
from playground.document.edits import reset
from playground.errors import SettingError
from playground.training.timeline import Timeline, updates_of
from playground.training.trainer import Trainer

FRAMES = 60
MILLISECONDS = 6_000  # for all the frames
HOLD_MILLISECONDS = 700  # time to take in one frame, such as the first

Watch = Callable[[], object]  # is called often, and may raise to end the work


class Moment(NamedTuple):
    document: Document
    epoch: float
    done: float  # the share of the animation, up to and with this frame


def retrained(
    document: Document, epochs: int | None = None, watch: Watch = lambda: None
) -> Iterator[Moment]:
    """Train from the starting weights, for so many epochs or as many as it was trained for.

    An untrained network runs until one of its stop rules holds.
    """
    if epochs is not None and epochs < 1:
        raise SettingError("An animation needs at least one epoch.")
    trainer = Trainer(reset(document), epochs or document.epoch or None)
    last = trainer.last_epoch * math.ceil(trainer.batches.examples / trainer.batches.size)
    for updates, done in _spaced(0, last):
        while not trainer.stopped and trainer.learner.updates < updates:
            watch()
            trainer.advance(updates - trainer.learner.updates)
        if trainer.stopped == "diverged":
            return
        yield Moment(trainer.document(), trainer.progress, 1 if trainer.stopped else done)
        if trainer.stopped:
            return


def replayed(timeline: Timeline, document: Document, watch: Watch) -> Iterator[Moment]:
    """The run that led to a document, with the edits that were made on the way."""
    for updates, done in _spaced(timeline.first.updates, updates_of(document)):
        then = timeline.replay(updates, watch=watch)
        yield Moment(then, timeline.epoch_of(then), done)


def as_gif(frames: Sequence[Image.Image]) -> bytes:
    first, *others = (frame.quantize(method=Image.Quantize.MEDIANCUT) for frame in frames)
    # A run of few updates goes slowly enough to follow each.
    each = min(MILLISECONDS // len(frames), HOLD_MILLISECONDS)
    durations = [HOLD_MILLISECONDS, *[each] * (len(frames) - 2), 3 * HOLD_MILLISECONDS]
    content = io.BytesIO()
    first.save(content, "GIF", save_all=True, append_images=others, duration=durations, loop=0)
    return content.getvalue()


def _spaced(first: int, last: int) -> Iterator[tuple[int, float]]:
    """Update numbers that lie closer together at the start, where a network changes most."""
    shares = np.linspace(0, 1, FRAMES)
    numbers = sorted({first + round((last - first) * share**2.5) for share in shares.tolist()})
    return ((number, (index + 1) / len(numbers)) for index, number in enumerate(numbers))
