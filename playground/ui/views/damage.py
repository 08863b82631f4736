"""Accuracy against damage, with and without dropout."""

import operator
from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, QTimer
from PySide6.QtGui import QColor, QHideEvent, QPainter, QPolygonF
from PySide6.QtWidgets import QProgressBar, QWidget

from playground.analysis import damage
from playground.analysis.damage import HARMS, LEVELS, TRIALS, Degradation
from playground.analysis.plane import Bounds
from playground.document.document import Document
from playground.errors import PlaygroundError
from playground.live.evaluations import checkpoint
from playground.live.workbench import Workbench
from playground.ui.chart.canvas import Chart, Layer
from playground.ui.chart.legend import Entry, Key
from playground.ui.chart.marks import Mark, draw_marks
from playground.ui.chart.strokes import stroke
from playground.ui.panel import View
from playground.ui.theme import theme
from playground.ui.widgets import STRETCH, Choice, button, column, describe, label, row

FEWEST_UNITS = 20  # a smaller network has no units to spare
NAMES = {False: "no dropout", True: "dropout"}


class Accuracies(Layer):
    """For each network, the mean of its trials as a line and their range as a band."""

    def __init__(self, chart: Chart, bench: Workbench) -> None:
        super().__init__(chart, bench)
        self.results: dict[bool, Degradation] = {}  # by whether the network has dropout

    def paint(self, painter: QPainter) -> None:
        for dropout, result in self.results.items():
            trials, mark = 100 * result.accuracies, _mark(dropout)
            low, mean, high = (
                self.chart.axes.to_pixels(np.column_stack([100 * LEVELS, each]))
                for each in (trials.min(axis=0), trials.mean(axis=0), trials.max(axis=0))
            )
            band = QColor(mark.colour)
            band.setAlpha(45)
            painter.setPen(QColor(0, 0, 0, 0))
            painter.setBrush(band)
            painter.drawPolygon(QPolygonF([QPointF(*each) for each in (*low, *high[::-1])]))
            stroke(painter, [mean], mark.colour, 1.5)
            draw_marks(painter, mark, mean)

    def legend(self) -> Sequence[Entry]:
        return [Key(NAMES[dropout], _mark(dropout)) for dropout in self.results]

    def tip(self, at: QPointF) -> str:
        level = int(np.abs(100 * LEVELS - self.chart.axes.to_data(at)[0]).argmin())
        return "\n".join(
            f"At {LEVELS[level]:.0%}, {NAMES[dropout]}: {result.accuracies[:, level].mean():.1%}"
            for dropout, result in self.results.items()
        )


class DamageView(View):
    """How accuracy falls as units, links or pixels are lost. The network itself is not changed."""

    name, title, pane = "damage", "Damage", "below"
    training_interval = 4_000

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.harm = Choice(
            "Damage",
            "What is done to a copy of the network, or to its inputs",
            {},
            lambda _: self._afresh(),
        )
        self.compare = button(
            "",
            "Train a twin that differs only in dropout, from the same start and just as long",
            self._train_or_cancel,
        )
        self.progress = QProgressBar(textVisible=False)
        describe(self.progress, "Progress")
        self.note = label(role="caption", wrap=True)
        controls = QWidget()
        controls.setFixedWidth(184)
        controls.setLayout(
            column(self.harm, self.compare, self.progress, self.note, STRETCH, spacing=5)
        )
        self.chart = Chart("Accuracy against damage", movable=False, legend_width=88)
        self.chart.home, self.chart.grid = Bounds(-2, 102, 0, 104), True
        self.accuracies = Accuracies(self.chart, bench)
        self.chart.layers.append(self.accuracies)
        layout = row(controls, self.chart)
        layout.setStretch(1, 1)
        self.setLayout(layout)
        self.twin: Document | None = None
        self._original: Document | None = None  # whose twin is there, or is being trained
        self._done = 1.0  # written by the thread that works
        self._ticker = QTimer(self, interval=100)
        self._ticker.timeout.connect(self._show_progress)
        self.listen(bench.opened, self._afresh)

    @staticmethod
    def suits(document: Document) -> bool:
        schema = document.data.schema
        units = sum(getattr(node.kind, "units", 0) for node in document.graph.hidden)
        return bool(document.data.has_sets and schema.classes) and (
            schema.pictures or (schema.size > 2 and units >= FEWEST_UNITS)
        )

    def figure(self) -> QWidget:
        return self.chart

    def draw(self, document: Document) -> None:
        if self._original and not all(
            map(operator.is_, self._original.substance, document.substance)
        ):
            self._drop_twin()
        self.harm.offer({key: harm.label for key, harm in HARMS.items() if harm.applies(document)})
        harm = HARMS[self.harm.key]
        networks = [document, self.twin] if self.twin else [document]

        def measure() -> dict[bool, Degradation]:
            return {
                damage.has_dropout(each.graph): damage.degradation(each, harm, self._report)
                for each in networks
            }

        self.evaluate_if_new((*document.substance, self.harm.key, self.twin), measure, self._show)
        self.chart.titles = (f"{harm.measure}, %", "Accuracy, %")
        self._show_controls()
        self._ticker.start()

    def table(self) -> Iterator[Sequence[object]]:
        results = self.accuracies.results
        yield (HARMS[self.harm.key].measure, *(f"accuracy, {NAMES[each]}" for each in results))
        yield from zip(
            LEVELS.round(2),
            *(each.accuracies.mean(axis=0) for each in results.values()),
            strict=True,
        )

    def hideEvent(self, event: QHideEvent) -> None:
        super().hideEvent(event)
        if self._training_twin and not event.spontaneous():
            self._drop_twin()

    @property
    def _training_twin(self) -> bool:
        return self._original is not None and self.twin is None

    def _afresh(self) -> None:
        self.cancel()
        self._show({})
        self.invalidate()

    def _show(self, results: dict[bool, Degradation]) -> None:
        self.accuracies.results, self._done = results, 1.0
        self.chart.update()
        self._show_controls()

    def _show_controls(self) -> None:
        document = self.bench.document
        obstacle = damage.twin_obstacle(document)
        other = "without" if damage.has_dropout(document.graph) else "with"
        self.compare.setText("Cancel" if self._training_twin else f"Compare {other} dropout")
        self.compare.setEnabled(not obstacle and not self.twin)
        notes = [
            f"{each.examples:,} {each.set_name} examples; the band spans {TRIALS} random trials."
            for each in list(self.accuracies.results.values())[:1]
        ]
        if self._training_twin:
            notes = ["Training the twin…"]
        elif self.twin and other == "with":
            notes.append(f"The twin keeps {damage.TWIN_KEEP:.0%} of its hidden units in each step.")
        self.note.setText(" ".join([*notes, obstacle or ""]))

    def _train_or_cancel(self) -> None:
        if self._training_twin:
            self._drop_twin()
        else:
            self.bench.pause()
            self._original = self.bench.document
            self.evaluate(partial(self._train_twin, self._original), self._twin_trained, "twin")
        self.invalidate()

    def _train_twin(self, document: Document) -> Document | PlaygroundError:
        try:
            return damage.trained_twin(document, self._report)
        except PlaygroundError as error:
            return error

    def _twin_trained(self, twin: Document | PlaygroundError) -> None:
        if isinstance(twin, PlaygroundError):
            self._drop_twin()
            self.bench.failed.emit(twin)
        else:
            self.twin = twin
        self.invalidate()

    def _drop_twin(self) -> None:
        self.cancel("twin")
        self.twin = self._original = None

    def _report(self, done: float) -> None:
        checkpoint()
        self._done = done

    def _show_progress(self) -> None:
        busy = self.bench.evaluations.busy
        self.progress.setValue(round(100 * self._done))
        self.progress.setVisible(busy and (self._training_twin or self._done < 1))
        if not busy:
            self._ticker.stop()


def _mark(dropout: bool) -> Mark:
    return Mark(theme().classes[2] if dropout else theme().text, shape=int(dropout), radius=3)
