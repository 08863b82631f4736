"""The perceptron rule at work on its templates."""

from functools import partial

import numpy as np

from playground.document.document import Document
from playground.explain.pictures import corrections
from playground.explain.pictures.corrections import Correction
from playground.graph.model import Node
from playground.live.evaluations import checkpoint
from playground.live.runner import Report, Snapshot
from playground.live.workbench import Workbench
from playground.numerals import count, format_number
from playground.training.timeline import updates_of
from playground.training.trainer import Trainer
from playground.ui.views.detectors.detail import Detail
from playground.ui.widgets.controls import Grow, button, column, label, row
from playground.ui.widgets.mosaic import Mosaic

HINT = "A misread picture is added to the right template, and taken from the one that won."


class Learning(Detail):
    """Watch a misread example being added to one template and taken from another."""

    title = "How it learns"

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.next = button(
            "Next mistake", "Train until an example is misread", self._train, "debug-step-over"
        )
        self.story = label(HINT, "caption", wrap=True)
        self.sums = Mosaic(
            "The update", "Each template before the update, its change, and afterwards"
        )
        self.setLayout(column(row(self.next, Grow(self.story)), Grow(self.sums), spacing=3))
        self.correction: Correction | None = None
        self._seen = bench.document
        self._invite()

    @staticmethod
    def suits(document: Document, node: Node) -> bool:
        return corrections.template_layer(document) == node

    def draw(self, document: Document) -> None:
        before, self._seen = self._seen, document
        if before.run is document.run:
            return
        same_task = before.graph is document.graph and before.data is document.data
        one_more = updates_of(document) == updates_of(before) + 1
        if same_task and before.settings is document.settings and one_more:
            # One step was taken elsewhere, so take it again to see what it did.
            compute = partial(corrections.next_correction, before, 1, checkpoint)
            self.evaluate(compute, lambda result: self._show(result[0], before))
        elif self.correction:
            self.cancel()
            self._invite()

    def _invite(self) -> None:
        self.correction = None
        self.story.setText(HINT)
        captions = ("old right", "+ picture", "= new", "old wrong", "− picture", "= new")
        self.sums.show_numbers(np.zeros((len(captions), 1, 2, 2)), captions)

    def _train(self) -> None:
        self.bench.pause()
        before = self.bench.document

        def deliver(result: tuple[Correction, Trainer]) -> None:
            correction, trainer = result
            if self.bench.document is before:  # otherwise it would undo an edit made meanwhile
                snapshot = Snapshot(trainer.document(), trainer.progress)
                self.bench.take(
                    Report((snapshot,), "diverged" if trainer.stopped == "diverged" else None)
                )
                self._seen = self.bench.document
                self.bench.selection.update(probe=correction.picture)
                self._show(correction, before)

        search = partial(corrections.next_correction, before, corrections.MOST_SKIPPED, checkpoint)
        self.evaluate(search, deliver)

    def _show(self, correction: Correction, document: Document) -> None:
        self.correction = correction
        classes = document.data.schema.classes
        names = classes if len(classes) == len(correction.after) else ("template",)
        answer, guess = classes[correction.answer], classes[correction.guess]
        how = "correctly" if correction.guess == correction.answer else f"as “{guess}”"
        story = f"This “{answer}” was read {how}."
        if correction.skipped:
            story = f"{count(correction.skipped, 'right answer')} came first. {story}"
        tiles, captions = [], []
        for unit in correction.units:
            size = correction.sizes[unit]
            tiles += [correction.before[unit], correction.change(unit), correction.after[unit]]
            amount = f"{'+' if size > 0 else '−'} {format_number(abs(size), 2)} × it"
            captions += [f"old {names[unit]}", amount, f"= new {names[unit]}"]
        self.story.setText(story if tiles else f"{story} Nothing changes.")
        shown = np.reshape(tiles, (-1, *correction.picture.shape))
        # A change is small beside a trained template, so it has a colour scale of its own.
        shown[1::3] *= np.abs(shown).max(initial=0) / (np.abs(shown[1::3]).max(initial=0) or 1)
        self.sums.show_weights(shown, True, captions)
