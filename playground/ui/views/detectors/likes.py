"""The inputs that one unit responds to most."""

from functools import partial

from playground.document.document import Document
from playground.explain.examples import example
from playground.explain.pictures import detectors
from playground.explain.pictures.detectors import Favourite, Search
from playground.explain.pictures.receptive import Box
from playground.live.evaluations import checkpoint
from playground.live.selection import UnitRef
from playground.live.workbench import Workbench
from playground.numerals import count, on_screen
from playground.ui.views.detectors.detail import Detail
from playground.ui.widgets.controls import Grow, column, label, row
from playground.ui.widgets.job import Job, Report
from playground.ui.widgets.line import Line
from playground.ui.widgets.mosaic import Mosaic

SHOWN = 14


class Likes(Detail):
    """The input that the selected unit likes best, and the examples that excite it most."""

    title = "What it likes"
    training_interval = 2_000

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.favourite = Mosaic(
            "Favourite input",
            "The part of the picture that the unit sees, improved by gradient ascent. "
            "Click to show it to the network.",
        )
        self.favourite.chosen.connect(lambda _: self._try_favourite())
        self.examples = Mosaic("Strongest examples", "Click one to show it to the network.")
        self.examples.chosen.connect(self._try_example)
        self._heading, self.job = Line(), Job(self, "Improving the favourite")
        best = column(label("Likes best", "caption"), self.favourite, spacing=1)
        strongest = column(row(Grow(self._heading), self.job), self.examples, spacing=1)
        self.setLayout(row(Grow(best, 2), Grow(strongest, 7), spacing=10))
        self.best: Favourite | None = None
        self._asked_of = self.unit

    def draw(self, document: Document) -> None:
        if (unit := self.unit) != self._asked_of:
            self._asked_of, self.best = unit, None
            self._heading.setText("Searching the examples…")
            self.cancel("search")
            self.job.restart()
            for mosaic in (self.favourite, self.examples):
                mosaic.show_pictures(mosaic.tiles[:0])
        inputs = (*document.substance, unit)
        search = partial(detectors.strongest_examples, document, *unit, SHOWN, checkpoint)
        self.evaluate_if_new(inputs, search, self._show_examples, "search")
        self.job.run(inputs, partial(_ascend, document, unit), self._show_favourite)

    def _show_favourite(self, best: Favourite) -> None:
        """A large network's favourite is shown as it grows."""
        self.best, (_, rows, columns) = best, best.field
        seen = best.picture[:, rows.start : rows.stop, columns.start : columns.stop]
        self.favourite.show_pictures(seen[None], [f"sum {on_screen(best.sum, 2)}"])

    def _show_examples(self, search: Search) -> None:
        among = f"Largest sums among {count(search.searched, 'training example')}"
        self._heading.setText(among if search.searched else "There are no training examples.")
        self.examples.show_pictures(search.pictures, [on_screen(each, 2) for each in search.sums])
        whole = Box.whole(search.pictures.shape[1:])
        boxes = [None if field == whole else field for field in search.fields]
        self.examples.outline(lambda tile: boxes[tile])
        self.examples.select(None)

    def _try_favourite(self) -> None:
        if self.best:
            self.bench.selection.update(probe=self.best.picture)

    def _try_example(self, number: int) -> None:
        self.examples.select(number)
        self.bench.selection.update(probe=example(self.examples.tiles, number))


def _ascend(document: Document, unit: UnitRef, report: Report) -> Favourite:
    for best in detectors.favourite_inputs(document, *unit):
        report(best.done, best)
    return best
