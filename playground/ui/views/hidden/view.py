"""The hidden view: chooses the layer, and has its space or its codes computed."""

from functools import partial
from typing import Any

from PySide6.QtWidgets import QWidget

from playground import topic
from playground.data.dataset import SETS
from playground.document.document import Document
from playground.explain.spaces import hidden
from playground.explain.spaces.boundary import sample_note
from playground.explain.spaces.hidden import HiddenSpace, Layer
from playground.explain.spaces.plane import Bounds, steadied
from playground.live.evaluations import checkpoint
from playground.live.workbench import Workbench
from playground.ui.chart.canvas import Chart
from playground.ui.chart.examples import example_toggles
from playground.ui.panel import Numbers, View
from playground.ui.views.hidden.space import Found, SpacePicture
from playground.ui.widgets.controls import (
    STRETCH,
    Choice,
    boxed,
    check_box,
    column,
    label,
    row,
    tool_button,
)
from playground.ui.widgets.pages import stacked

LIVE_SIDE, FINE_SIDE = 48, 200
MOST_ACTIVATIONS = 1_000_000


class Hidden(View):
    """The data as a hidden layer sees it, bent until the next layer can divide it."""

    name, title = "hidden", "Hidden"
    training_interval = 50

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.chart = Chart("The hidden space")
        self.picture: SpacePicture | None = None
        self.chart.moved.connect(self.invalidate)
        self.chart.clicked.connect(lambda at: self.picture and self.picture.probe(at))
        self.sheet: Any = None  # a topic's widget, with `compute`, `show_result` and `rows`
        self._pages = stacked(self.chart)
        self.layer = Choice("Layer", "The layer whose outputs are shown", {}, self._choose).fitted()
        self.as_codes = check_box(
            "As codes", "Show a table of codes rather than points", self.invalidate, checked=True
        )
        fit = tool_button("fit-to-screen-outline", "Show all the points (Home)", self._refit)
        self.show_sets, self.show_rings = example_toggles(self.invalidate)
        self._tools = boxed(row(self.show_sets, self.show_rings, fit, spacing=0))
        bar = row(label("Layer", "muted"), self.layer, self.as_codes, STRETCH, self._tools)
        self.setLayout(column(bar, self._pages, spacing=2))
        self._chosen = ""  # a node of the layer; the last layer is shown until one is chosen
        self._selected: tuple[str, ...] = ()
        self.keep(self.layer, self.as_codes, self.show_sets, self.show_rings)
        self.listen(bench.opened, self._start_afresh)

    @staticmethod
    def suits(document: Document) -> bool:
        layers = hidden.hidden_layers(document.graph)
        return bool(layers) and document.plan.activations < MOST_ACTIVATIONS

    def figure(self) -> QWidget:
        return self._pages.currentWidget() or self.chart

    def table(self) -> Numbers:
        if self.figure() is not self.chart:
            yield from self.sheet.rows()
        elif space := self._space:
            dataset, classes = space.document.dataset, space.document.data.schema.classes
            yield ["example", "set", "class" if classes else "target", *space.titles]
            for number, point in zip(space.rows, space.points, strict=True):
                answer = dataset.answers[number]
                wanted = classes[answer] if classes else dataset.schema.in_user_units(answer)[0]
                yield [number + 1, SETS[dataset.membership[number]], wanted, *point]

    def draw(self, document: Document) -> None:
        layer, sheets = self._layer_of(document), topic.parts("sheets", document)
        if sheets and not isinstance(self.sheet, sheets[0]):
            self.sheet = sheets[0](self.bench)
            self._pages.addWidget(self.sheet)
        sheet = self.sheet if sheets and self.as_codes.isChecked() else None
        self.as_codes.setVisible(bool(sheets))
        self._tools.setVisible(not sheet)
        self.show_rings.setEnabled(bool(document.data.schema.classes))
        self._pages.setCurrentWidget(sheet or self.chart)
        asked = (document, layer, sheet, self.chart.chosen, self.bench.training)
        if sheet:
            compute = partial(sheet.compute, document, layer, self.bench.timeline)
            self.evaluate_if_new(asked, compute, sheet.show_result)
        else:
            side = LIVE_SIDE if self.bench.training else FINE_SIDE
            before = (self._space, self.chart.home, self.chart.chosen)
            look = partial(_look_inside, document, layer, *before, side)
            marks = self.show_sets.isChecked(), self.show_rings.isChecked()
            self.evaluate_if_new((*asked, marks), look, partial(self._show, *marks))

    @property
    def _space(self) -> HiddenSpace | None:
        return self.picture.space if self.picture else None

    def _layer_of(self, document: Document) -> Layer:
        """The chosen one. Selecting a node in the editor chooses its layer too."""
        layers, selected = hidden.hidden_layers(document.graph), self.bench.selection.focus.nodes
        if selected != self._selected:
            self._selected = selected
            if selected and any(selected[0] in layer for layer in layers):
                self._choose(selected[0])
        layer = next((each for each in layers if self._chosen in each), layers[-1])
        self.layer.offer({each[0]: hidden.layer_name(document.graph, each) for each in layers})
        self.layer.select(layer[0])
        return layer

    def _choose(self, node_id: str) -> None:
        self._chosen = node_id
        self._refit()

    def _refit(self) -> None:
        self.chart.look_at(None)

    def _start_afresh(self) -> None:
        self.picture, self.chart.layers, self.chart.caption = None, [], ""
        self._choose("")

    def _show(self, all_sets: bool, rings: bool, found: Found) -> None:
        space, self.chart.home, decided, lines = found
        self.chart.titles = space.titles
        self.picture = SpacePicture(self.chart, self.bench, found, all_sets, rings)
        notes = [sample_note(space.document.dataset, space.rows[self.picture.drawn], all_sets)]
        if space.width > 2:
            kept = f"{space.share_kept:.0%} of their variance"
            notes.append(f"{space.width:,} dimensions, flattened: {kept} shows.")
        if (decided or lines) and not space.exact:
            notes.append("Points lie off the plane that the lines are drawn for.")
        self.chart.caption = " ".join(filter(None, notes))
        self.chart.layers = [self.picture]
        self.chart.update()


def _look_inside(
    document: Document,
    layer: Layer,
    before: HiddenSpace | None,
    home: Bounds,
    chosen: Bounds | None,
    side: int,
) -> Found:
    before = before if before and before.layer == layer else None
    space = hidden.hidden_space(document, layer, before.projection if before else None, checkpoint)
    home = steadied(home if before else None, space.points, square=False)
    return space, home, *hidden.next_layer(space, chosen or home, side)
