"""Trains a document's run again, to learn what its network and settings really reach."""

from collections.abc import Callable

from playground.document.document import Document
from playground.document.edits import reset, with_vector
from playground.training.trainer import Trainer


def replayed(document: Document, most_epochs: int, watch: Callable[[], object]) -> Document:
    """From Reset to where the run stands, or to the limit if that comes first.

    The present settings hold throughout, and none of the run's own weights is used.
    """
    start = reset(document)
    if (claimed := document.run) is None:
        return start
    end = min((claimed.epoch, claimed.position), (most_epochs, 0))
    trainer = Trainer(start, most_epochs)
    while not trainer.stopped and (trainer.epoch, trainer.position) < end:
        watch()
        left = -((trainer.position - end[1]) // trainer.batches.size)
        trainer.advance(left if trainer.epoch == end[0] else None)
    result = trainer.document()
    went_back = claimed.kept is not None or claimed.best is None  # by early stopping
    if went_back and result.run and result.run.best:
        return with_vector(result, result.run.best.weights.vector)
    return result
