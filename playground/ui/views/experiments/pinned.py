"""Pinned runs beside the open network: their boundaries, differing settings and scores."""

import math
from collections.abc import Sequence
from functools import lru_cache, partial
from itertools import repeat
from typing import NamedTuple

from PySide6.QtCore import QEvent, Qt
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QGridLayout

from playground.data.dataset import SetName
from playground.document.arrangement import MOST_PINS
from playground.document.document import Document
from playground.explain.scores.comparison import aligned, captions, differences, results
from playground.live.evaluations import checkpoint
from playground.live.experiments import Pin
from playground.live.workbench import Workbench
from playground.training.curves import SAMPLE
from playground.ui.chart.decisions import Shades
from playground.ui.panel import Numbers, Panel
from playground.ui.theme import theme
from playground.ui.views.experiments.cards import Card, boundary_of, has_boundary, has_curve
from playground.ui.widgets.controls import boxed, button, column, label, row
from playground.ui.widgets.tables import Table

GAP, TITLE_HEIGHT, MOST_ACROSS = 6, 26, 5
MOST_SCORED = 10_000
HINT = (
    "Pin a run, change a setting and train again. Pinned runs stay on the curves, "
    "and appear here with the settings in which they differ."
)


class Summary(NamedTuple):
    results: dict[str, str]
    shades: Shades | None


class Comparison(NamedTuple):
    summaries: Sequence[Summary]
    differences: dict[str, list[str]]
    captions: list[str]


class PinnedPage(Panel):
    training_interval = 150

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.pin = button("Pin this run", "Keep this run to compare others with", self._pin, "pin")
        unpin = bench.experiments.unpin_all
        self.unpin_all = button("Unpin all", "Let go of every pinned run", unpin)
        self.buttons = boxed(row(self.unpin_all, self.pin))
        self.cards: list[Card] = []
        self.hint = label(HINT, "muted", wrap=True)
        self.table = Table(
            "Comparison",
            "Shaded rows are the settings in which the runs differ. A set of more than "
            f"{MOST_SCORED:,} examples, or {SAMPLE:,} during training, is scored on a sample.",
        )
        self.table.stretch_columns(58)
        self.table.cells.shade = self._shade
        self._grid = QGridLayout()
        self._grid.setSpacing(GAP)
        self._grid.setAlignment(Qt.AlignmentFlag.AlignHCenter)
        self._pins: tuple[Pin, ...] | None = None
        self._differing = 0
        # Only the open network changes from draw to draw.
        self._summary_of = lru_cache(2 * MOST_PINS)(_summary)
        self.setLayout(column(self.hint, self._grid, self.table))

    def draw(self, document: Document) -> None:
        pins = self.bench.experiments.pins
        self.pin.setEnabled(all(pin.document is not document for pin in pins))
        self.unpin_all.setVisible(bool(pins))
        self.hint.setVisible(not pins)
        if pins is not self._pins:
            self._make_cards(pins)
        documents = [card.document for card in self.cards]
        self._arrange(pictures=any(has_boundary(each) or has_curve(each) for each in documents))
        scored = (*[MOST_SCORED] * len(pins), self._most_scored(document))
        compare = partial(self._compare, documents, scored, sets := self.bench.shown_sets)
        inputs = (pins, document, scored, sets, self.cards[0].width())  # it decides the titles
        self.evaluate_if_new(inputs, compare, partial(self._show, pins, documents))

    def rows(self) -> Numbers:
        cells = self.table.cells
        named = zip(cells.row_names, cells.rows, strict=True)
        return [("", *cells.columns), *((name, *values) for name, values in named)]

    def resizeEvent(self, event: QEvent) -> None:
        self.invalidate()

    def _most_scored(self, document: Document) -> int:
        """Scoring many pictures would take the processor away from training."""
        if not self.bench.training:
            return MOST_SCORED
        schema = document.data.schema
        return 0 if document.run and schema.pictures and schema.has_accuracy else SAMPLE

    def _pin(self) -> None:
        self.bench.experiments.pin(self.bench.document)

    def _make_cards(self, pins: tuple[Pin, ...]) -> None:
        for card in self.cards:
            self._grid.removeWidget(card)
            card.hide()
            card.deleteLater()
        self._pins = pins
        self.cards = [Card(self.bench, pin) for pin in (*pins, None)]
        for number, card in enumerate(self.cards):
            self._grid.addWidget(card, *divmod(number, self._across))

    @property
    def _across(self) -> int:
        return math.ceil(len(self.cards) / math.ceil(len(self.cards) / MOST_ACROSS))

    def _arrange(self, pictures: bool) -> None:
        """Size the cards to take up to half the height."""
        width = (self.width() + GAP) // self._across - GAP
        height = self.height() // 2 // math.ceil(len(self.cards) / self._across)
        side = max(min(width, height - TITLE_HEIGHT), 1) if pictures else 0
        for card in self.cards:
            card.fit(min(max(side, 140), width) if pictures else width, side)

    def _compare(
        self, documents: list[Document], scored: Sequence[int], sets: Sequence[SetName]
    ) -> Comparison:
        summaries = list(map(self._summary_of, documents, scored, repeat(sets)))
        differing = differences(documents)
        return Comparison(summaries, differing, captions(documents, differing))

    def _show(self, pins: tuple[Pin, ...], documents: list[Document], found: Comparison) -> None:
        if pins is not self._pins:
            return
        self._differing = len(found.differences)
        runs = zip(self.cards, documents, found.captions, found.summaries, strict=True)
        for card, document, caption, summary in runs:
            card.show_run(document, caption, summary.shades)
        rows = found.differences | aligned([summary.results for summary in found.summaries])
        self.table.show_rows([card.name for card in self.cards], [*rows.values()], [*rows])

    def _shade(self, row: int, _: int) -> QColor | None:
        return QColor(theme().field) if row < self._differing else None


def _summary(document: Document, most_scored: int, sets: Sequence[SetName]) -> Summary:
    """Scoring 0 examples takes the scores that training last measured."""
    checkpoint()
    return Summary(results(document, most_scored, sets), boundary_of(document))
