"""The one trainer behind the window, the command line and the Python API."""

import math
from collections.abc import Iterable
from itertools import repeat
from typing import Literal

import numpy as np
from msgspec.structs import replace

from playground.data.dataset import SetName
from playground.document.checks import require_working
from playground.document.document import Document
from playground.document.run import Best, Run
from playground.engine.model import Model
from playground.engine.threads import one_blas_thread
from playground.engine.weights import Weights
from playground.nn.arrays import Array
from playground.nn.schedules import SCHEDULES
from playground.training.batches import Batches, Chunk
from playground.training.curves import Curves
from playground.training.learner import Learner
from playground.training.scores import Score, Scores, score_rows

Stop = Literal["epochs", "goal", "early", "diverged", "interrupted"]

MEASURE_EVERY = 15_000  # examples, so that the curves move during a long epoch too
DIVERGED = 1e10  # the length of the weight vector


class Trainer:
    """Carries a document's run on. How the work is cut into calls never changes the result.

    With `epochs`, it stops after that many more and heeds no other rule but divergence.
    Without, the document's own stop rules decide.
    """

    def __init__(
        self, document: Document, epochs: int | None = None, *, explaining: bool = False
    ) -> None:
        require_working(document)
        self._document, self._settings = document, document.settings
        self._heeds_rules = epochs is None
        planned = document.settings.epochs
        self.last_epoch = document.epoch + (
            planned - document.epoch % planned if epochs is None else epochs
        )
        self.stopped: Stop | None = "epochs" if epochs == 0 else None
        self.learner = Learner(document, explaining=explaining)
        self.batches = Batches(document, self.learner.objective)
        run = document.run or Run(weights=document.weights)
        self.epoch, self.position, self._best = run.epoch, run.position, run.best
        if self.position >= self.batches.examples:  # the training set has shrunk
            self.position = 0
        self._chunk: Chunk | None = None
        average = self.learner.average
        self._answering = self.learner.weights if average is None else average
        self._model = Model(document.plan, self._answering, document.settings.loss)
        self._curves = Curves(run.curves, self._model, document.dataset)
        self._last_good = document.run
        self._good_loss = math.inf
        if not len(run.curves):
            with one_blas_thread:
                self._curves.record(self.progress, self._curves.measure())

    @property
    def progress(self) -> float:
        """Epochs done, with the share of the one under way."""
        return self.epoch + self.position / self.batches.examples

    @property
    def curves(self) -> Array:
        return self._curves.rows

    def upcoming(self) -> Chunk:
        """The next batches; the first of them is what the next update will learn from."""
        if self._chunk is None:
            self._chunk = self.batches.chunk_at(self.epoch, self.position)
        return self._chunk

    def rate(self, updates_ahead: int = 0) -> float:
        """The learning rate of the next update, or of a later one in this epoch."""
        position = self.position + updates_ahead * self.batches.size
        done = (self.epoch + position / self.batches.examples) / self._settings.schedule_epochs
        return self._settings.learning_rate * SCHEDULES[self._settings.schedule].share(done)

    def advance(self, most_updates: int | None = None) -> int:
        """Make some updates, never past the end of an epoch, and say how many."""
        if self.stopped:
            return 0
        upcoming = self.upcoming()
        chunk = upcoming.part(0, most_updates)
        updates = len(chunk.rows)
        self._chunk = upcoming.part(updates) if updates < len(upcoming.rows) else None
        with one_blas_thread:
            self.learner.learn(chunk, self._rates(updates))
            self.position += chunk.rows.size
            self._review()
        return updates

    def finish(self) -> Document:
        """Train until a stop rule holds."""
        with one_blas_thread:
            while not self.stopped:
                self.advance()
        return self.document()

    def document(self) -> Document:
        return replace(self._document, run=self.snapshot())

    def snapshot(self) -> Run | None:
        """The run so far or, after divergence, the last good state of it."""
        learner = self.learner
        if self.stopped == "diverged" or not learner.updates:
            return self._last_good
        return Run(
            epoch=self.epoch,
            position=self.position,
            updates=learner.updates,
            weights=self._copied(learner.weights),
            memory=tuple(
                Weights(self._document.plan, each.copy()) for each in learner.optimiser.memory
            ),
            remembered=learner.remembered,
            average=None if learner.average is None else self._copied(learner.average),
            averaged=learner.averaged,
            best=self._best,
            curves=self.curves,
        )

    def _copied(self, vector: Array) -> Weights:
        return self._document.weights.with_vector(vector.copy())

    def _rates(self, updates: int) -> Iterable[float]:
        if self._settings.schedule == "constant":
            return repeat(self._settings.learning_rate)
        return map(self.rate, range(updates))

    def _review(self) -> None:
        """After some updates: look for divergence and, if it is time, measure and judge."""
        with np.errstate(all="ignore"):
            if not self.learner.weights.dot(self.learner.weights) < DIVERGED**2:
                self.stopped = "diverged"
                return
        if self.position == self.batches.examples:
            self.epoch, self.position = self.epoch + 1, 0
        elif self._chunk is not None or not self._measurement_due():
            return
        scores = self._curves.measure()
        if not all(math.isfinite(score.loss) for score in scores.values() if score):
            self.stopped = "diverged"
            return
        self._curves.record(self.progress, scores)
        if not self.position:
            self.stopped = self._verdict(scores)
        if (train := scores["train"]) and train.loss <= self._good_loss:
            self._keep_if_good(train.loss)

    def _measurement_due(self) -> bool:
        last = max(round((self.curves[-1, 0] - self.epoch) * self.batches.examples), 0)
        return bool(self.position - last >= MEASURE_EVERY)

    def _keep_if_good(self, loss: float) -> None:
        """Remember a state to fall back on, unless the loss is already running away."""
        if self._good_loss == math.inf:
            self._good_loss = 2 * self.curves[-2, 1] + 1
        if loss <= self._good_loss:
            self._last_good = self.snapshot()

    def _verdict(self, sampled: Scores) -> Stop | None:
        """Apply the stop rules at the end of an epoch. The test set has no say in them."""
        settings = self._settings
        tuning = self._whole("tuning", sampled) if settings.patience else None
        if tuning and (self._best is None or tuning.loss < self._best.loss):
            self._best = Best(self._copied(self._answering), tuning.loss, self.epoch)
        if self._heeds_rules:
            has_goal = settings.stop_loss or settings.stop_accuracy
            if has_goal and (train := self._whole("train", sampled)) and self._meets_goal(train):
                return "goal"
            if self._best and self.epoch - self._best.epoch >= settings.patience > 0:
                self._restore(self._best)
                return "early"
        if self.epoch < self.last_epoch:
            return None
        if self._heeds_rules and self._best:
            self._restore(self._best)
        return "epochs"

    def _meets_goal(self, train: Score) -> bool:
        low_enough = train.loss <= self._settings.stop_loss and self._settings.stop_loss > 0
        return low_enough or (train.accuracy or 0) >= self._settings.stop_accuracy > 0

    def _restore(self, best: Best) -> None:
        self.learner.weights[...] = self._answering[...] = self._document.fit(best.weights).vector
        self._best = None

    def _whole(self, name: SetName, sampled: Scores) -> Score | None:
        dataset, score = self._document.dataset, sampled[name]
        if score is None or score.examples == len(dataset.rows[name]):
            return score
        return score_rows(self._model, dataset, dataset.rows[name])
