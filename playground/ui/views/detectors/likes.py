"""The inputs that one unit responds to most."""

from collections.abc import Iterator
from functools import partial

from playground.analysis.detectors import Favourite, Search, favourite_inputs, strongest_examples
from playground.analysis.examples import example
from playground.analysis.receptive import Box
from playground.document.document import Document
from playground.live.evaluations import checkpoint
from playground.live.workbench import Workbench
from playground.numerals import count, format_number
from playground.ui.mosaic import Mosaic
from playground.ui.views.detectors.detail import Detail
from playground.ui.widgets import column, label, row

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
        self._heading = label(role="caption")
        layout = row(spacing=10)
        layout.addLayout(column(label("Likes best", "caption"), self.favourite, spacing=1), 2)
        layout.addLayout(column(self._heading, self.examples, spacing=1), 7)
        self.setLayout(layout)
        self.best: Favourite | None = None
        self._asked_of = self.unit

    def draw(self, document: Document) -> None:
        if (unit := self.unit) != self._asked_of:
            self._asked_of, self.best = unit, None
            self._heading.setText("Searching the examples…")
            for task in ("search", "ascent", "further"):
                self.cancel(task)
            for mosaic in (self.favourite, self.examples):
                mosaic.show_pictures(mosaic.tiles[:0])
        inputs, ascent = (*document.substance, unit), favourite_inputs(document, *unit)
        search = partial(strongest_examples, document, *unit, SHOWN, checkpoint)
        self.evaluate_if_new(inputs, search, self._show_examples, "search")
        self.evaluate_if_new(inputs, partial(next, ascent), partial(self._begun, ascent), "ascent")

    def _begun(self, ascent: Iterator[Favourite], best: Favourite) -> None:
        self.cancel("further")
        self._show_favourite(ascent, best)

    def _show_favourite(self, ascent: Iterator[Favourite], best: Favourite) -> None:
        """A large network's favourite is shown as it grows."""
        self.best, (_, rows, columns) = best, best.field
        seen = best.picture[:, rows.start : rows.stop, columns.start : columns.stop]
        caption = f"sum {format_number(best.sum, 2)}" if best.done == 1 else f"{best.done:.0%}…"
        self.favourite.show_pictures(seen[None], [caption])
        if best.done < 1:
            self.evaluate(partial(next, ascent), partial(self._show_favourite, ascent), "further")

    def _show_examples(self, search: Search) -> None:
        self._heading.setText(
            f"The largest sums among {count(search.searched, 'training example')}"
        )
        self.examples.show_pictures(
            search.pictures, [format_number(each, 2) for each in search.sums]
        )
        whole = Box.whole(search.pictures.shape[1:])
        self.examples.outline(
            lambda tile: None if search.fields[tile] == whole else search.fields[tile]
        )
        self.examples.select(None)

    def _try_favourite(self) -> None:
        if self.best:
            self.bench.selection.update(probe=self.best.picture)

    def _try_example(self, number: int) -> None:
        self.examples.select(number)
        self.bench.selection.update(probe=example(self.examples.tiles, number))
