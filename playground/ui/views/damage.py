"""Accuracy against damage, with and without dropout."""

import operator
from collections.abc import Mapping
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF
from PySide6.QtGui import QColor, QPainter

from playground.data.reading.found import Progress
from playground.document.document import Document
from playground.errors import PlaygroundError
from playground.explain.pictures import damage
from playground.explain.pictures.damage import HARMS, LEVELS, TRIALS, Degradation, Harm
from playground.explain.spaces.plane import Bounds
from playground.live.workbench import Workbench
from playground.ui.chart.canvas import Chart, Layer
from playground.ui.chart.legend import Key, Legend
from playground.ui.chart.marks import Mark, draw_marks
from playground.ui.chart.strokes import polygon, stroke
from playground.ui.keeping import attribute
from playground.ui.panel import Numbers, View
from playground.ui.theme import theme, zoomed
from playground.ui.widgets.controls import STRETCH, Choice, Grow, boxed, button, column, label, row
from playground.ui.widgets.job import Job, attempt

FEWEST_UNITS = 20  # a smaller network has no units to spare
NAMES = {False: "no dropout", True: "dropout"}


class Accuracies(Layer):
    """For each network, the mean of its trials as a line and their range as a band."""

    results: Mapping[bool, Degradation] = {}  # by whether the network has dropout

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
            painter.drawPolygon(polygon(np.vstack([low, high[::-1]])))
            stroke(painter, [mean], mark.colour, 1.5)
            draw_marks(painter, mark, mean)

    def legend(self) -> Legend:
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
        tip = "What is done to a copy of the network, or to its inputs"
        self.harm = Choice("Damage", tip, {}, lambda _: self._afresh())
        tip = "Train a twin that differs only in dropout, from the same start and just as long"
        self.compare = button("", tip, self._ask_for_twin)
        self.job = Job(self, "Measuring")
        self.job.stopped.connect(self._stopped)
        self.note = label(role="caption", wrap=True)
        controls = boxed(column(self.harm, self.compare, self.job, self.note, STRETCH, spacing=5))
        controls.setFixedWidth(zoomed(184))
        self.chart = self.exhibit = Chart("Accuracy against damage", movable=False, legend_width=88)
        self.accuracies = Accuracies(self.chart, bench)
        self.chart.home, self.chart.layers = Bounds(-2, 102, 0, 104), [self.accuracies]
        self.setLayout(row(controls, Grow(self.chart)))
        self.twin: Document | None = None
        self._original: Document | None = None  # whose twin is there, or is being trained
        self.keep(self.harm, attribute(self, "_original"), attribute(self, "twin"))
        self.listen(bench.opened, self._afresh)

    @staticmethod
    def suits(document: Document) -> bool:
        schema = document.data.schema
        units = sum(getattr(node.kind, "units", 0) for node in document.graph.hidden)
        return bool(document.data.has_sets and schema.classes) and (
            schema.pictures or (schema.size > 2 and units >= FEWEST_UNITS)
        )

    def draw(self, document: Document) -> None:
        original = self._original
        if original and not all(map(operator.is_, original.substance, document.substance)):
            self.twin = self._original = None
            self.job.restart()
        self.harm.offer({key: harm.label for key, harm in HARMS.items() if harm.applies(document)})
        harm = HARMS[self.harm.key]
        if self._training_twin:
            train = partial(attempt, damage.trained_twin, self._original)
            self.job.run((self._original,), train, self._twin_trained)
        else:
            measure = partial(_measure, [document, self.twin] if self.twin else [document], harm)
            self.job.run((*document.substance, self.harm.key, self.twin), measure, self._show)
        self.chart.titles = (f"{harm.measure}, %", "Accuracy, %")
        self._show_controls()

    def table(self) -> Numbers:
        results = self.accuracies.results
        yield (HARMS[self.harm.key].measure, *(f"accuracy, {NAMES[each]}" for each in results))
        means = (each.accuracies.mean(axis=0) for each in results.values())
        yield from zip(LEVELS.round(2), *means, strict=True)

    @property
    def _training_twin(self) -> bool:
        return self._original is not None and self.twin is None

    def _afresh(self) -> None:
        self._show({})
        if not self._training_twin:
            self.job.restart()

    def _stopped(self) -> None:
        """Without its twin, the network's own curve is still wanted."""
        if self._training_twin:
            self._original = None
            self.job.restart()
        else:
            self._show({})

    def _show(self, results: dict[bool, Degradation]) -> None:
        self.accuracies.results = results
        self.chart.update()
        self._show_controls()

    def _show_controls(self) -> None:
        document = self.bench.document
        obstacle = damage.twin_obstacle(document)
        other = "without" if damage.has_dropout(document.graph) else "with"
        self.compare.setText(f"Compare {other} dropout")
        self.compare.setEnabled(not obstacle and not self._original)
        notes = [
            f"{each.examples:,} {each.set_name} examples; the band spans {TRIALS} random trials."
            for each in list(self.accuracies.results.values())[:1]
        ]
        if self._training_twin:
            notes = ["Training the twin…"]
        elif self.twin and other == "with":
            notes.append(f"The twin keeps {damage.TWIN_KEEP:.0%} of its hidden units in each step.")
        self.note.setText(" ".join([*notes, obstacle or ""]))

    def _ask_for_twin(self) -> None:
        self.bench.pause()
        self._original = self.bench.document
        self.job.restart()

    def _twin_trained(self, twin: Document | PlaygroundError) -> None:
        if isinstance(twin, PlaygroundError):
            self._original = None
            self.bench.failed.emit(twin)
        else:
            self.twin = twin
        self.invalidate()


def _measure(networks: list[Document], harm: Harm, progress: Progress) -> dict[bool, Degradation]:
    results: dict[bool, Degradation] = {}
    for network in networks:
        results[damage.has_dropout(network.graph)] = damage.degradation(
            network, harm, lambda done: progress((len(results) + done) / len(networks))
        )
    return results


def _mark(dropout: bool) -> Mark:
    return Mark(theme().classes[2] if dropout else theme().text, shape=int(dropout), radius=3)
