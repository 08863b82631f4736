"""The Chain rule view."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import NamedTuple

from PySide6.QtWidgets import QScrollArea, QWidget

from playground.document.document import Document
from playground.errors import PlaygroundError
from playground.explain.steps.answer_key import weights_in
from playground.explain.steps.phases import Moment
from playground.explain.worked.chain import Chain, require_small
from playground.explain.worked.quantities import Quantities
from playground.explain.worked.story import heading_of, opening
from playground.explain.worked.terms import as_plain_text, written
from playground.graph.model import WeightRef
from playground.graph.names import weight_name
from playground.live.selection import Focus
from playground.live.workbench import Workbench
from playground.ui.chart.canvas import Chart
from playground.ui.panel import View
from playground.ui.views.chain.drawing import DIGITS, Drawing, least_size, route_of
from playground.ui.widgets.controls import Choice, column, label


class Shown(NamedTuple):
    chain: Chain
    weights: dict[str, WeightRef]  # all that can be followed, by name
    heading: str
    caption: str


class ChainRule(View):
    """A weight's gradient as a sum over its paths to the loss, each a product of local slopes."""

    name, title, pane = "chain-rule", "Chain rule", "network"
    training_interval = 250

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.chart = chart = Chart("The computational graph", movable=False, legend_width=0)
        self.drawing = Drawing(chart, bench)
        chart.layers, chart.framed, chart.grid = [self.drawing], False, False
        self.heading = label(role="muted", wrap=True)
        self.caption = label(role="caption", wrap=True)
        self.sheet = QScrollArea(widgetResizable=True)
        self.sheet.setAccessibleName("Computational graph")
        self.sheet.setFrameShape(QScrollArea.Shape.NoFrame)
        self.sheet.setWidget(chart)
        self.excuse = label(role="muted", wrap=True, centred=True)
        self.excuse.setMargin(24)
        self.excuse.hide()
        self.choice = Choice(
            "Weight", "The weight whose gradient is worked out", {}, self._choose
        ).fitted()
        self._weights: dict[str, WeightRef] = {}
        layout = column(self.heading, self.sheet, self.caption, self.excuse, spacing=0)
        layout.setStretch(1, 1)
        self.setLayout(layout)

    @staticmethod
    def suits(document: Document) -> bool:
        return document.plan.size > 0 and not document.data.schema.pictures

    def tools(self) -> QWidget:
        return self.choice

    def table(self) -> Iterator[Sequence[object]]:
        yield "path", "route", "derivative", "formula", "value", "product of the path"
        if chain := self.drawing.chain:
            for number, path in enumerate(chain.paths, 1):
                for start, end, slope, formula, _ in path.edges:
                    texts = route_of(path), f"∂{end.name} / ∂{start.name}", formula.symbols
                    yield number, *map(as_plain_text, texts), slope, path.product
            gradient = as_plain_text(f"∂E / ∂{chain.weight.name}")
            yield "all", "", gradient, "the sum of the products", chain.total, chain.total

    def draw(self, document: Document) -> None:
        moment, focus = self.bench.stepper.in_hand, self.bench.selection.focus
        inputs = (moment, focus.probe, focus.weights, focus.nodes, focus.unit, *document.substance)
        self.evaluate_if_new(inputs, partial(_work_out, document, moment, focus), self._show)

    def _show(self, shown: Shown | str) -> None:
        for part in (self.heading, self.sheet, self.caption, self.excuse):
            part.setVisible((part is self.excuse) == isinstance(shown, str))
        self.choice.setEnabled(not isinstance(shown, str))
        if isinstance(shown, str):
            self.drawing.chain = None
            self.excuse.setText(shown)
            self.choice.offer({})
            return
        self.drawing.chain, self._weights, heading, caption = shown
        self.caption.setText(caption)
        self.chart.setMinimumSize(*least_size(shown.chain))
        self.heading.setText(heading)
        self.choice.offer({name: name for name in self._weights})
        self.choice.setCurrentIndex([*self._weights.values()].index(shown.chain.followed))
        self.chart.update()

    def _choose(self, name: str) -> None:
        self.bench.selection.update(nodes=(), unit=None, weights=(self._weights[name],))


def _work_out(document: Document, moment: Moment | None, focus: Focus) -> Shown | str:
    """Or else the reason why there is nothing to show."""
    try:
        require_small(document.plan)
        told = moment or Moment.ahead_of(document)
        q = Quantities(told.update, told.example)
        weights = [weight for weight in weights_in(q.plan) if weight.node in q.plan.in_use]
        if not weights or not told.update.finite:
            return "The next update overflows." if weights else "No weight leads to an output."
        chain = Chain(q, _chosen(weights, focus))
    except PlaygroundError as error:
        return str(error)
    names = {weight_name(q.graph, each).replace("->", " → "): each for each in weights}
    heading = opening(moment, focus.probe) + heading_of(told, DIGITS)
    return Shown(chain, names, heading, _caption(chain, q))


def _chosen(weights: list[WeightRef], focus: Focus) -> WeightRef:
    """The newest weight that is selected, or else the first one into a selected unit."""

    def preference(weight: WeightRef) -> tuple[bool, ...]:
        key, cell = weight
        selected = any(w.key == key and cell[: len(w.cell)] == w.cell for w in focus.weights[-1:])
        return selected, focus.unit == (weight.node, cell[-1]), weight.node in focus.nodes

    return max(weights, key=preference)


def _caption(chain: Chain, q: Quantities) -> str:
    said = f"Back-propagation finds {written(chain.backpropagated, DIGITS)}"
    if not chain.complete:
        said += ", since it also follows paths through other examples or a layer's own loss"
    elif q.update.size > 1:
        mean = q.update.learner.gradient[q.plan.position(chain.followed)]
        said += f" too, and a mean of {written(mean, DIGITS)} over the batch"
    else:
        said += " too"
    notes = (edge.formula.note for path in chain.paths for edge in path.edges)
    remarks = dict.fromkeys(note for note in notes if note.endswith("."))
    usual = "Boxes hold values; each arrow is a factor. Click a link for its weight."
    return " ".join([f"{said}.", *remarks, *[usual] * (len(remarks) < 2)])
