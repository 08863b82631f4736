"""Choosing the examples."""

from playground.data.sources import Curve, Gate, Mnist, Points, Source
from playground.document.building import with_data
from playground.document.document import Document
from playground.document.options import with_options
from playground.live.workbench import Workbench
from playground.ui.forms import RecordForm
from playground.ui.panel import Panel
from playground.ui.widgets import STRETCH, Choice, column

RECIPES: dict[str, Source] = {each.label: each for each in (Points(), Gate(), Curve(), Mnist())}


class DataPanel(Panel):
    training_interval = 250

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.kind = Choice("Data", "What the network learns from", {}, self._choose)
        self.form = RecordForm(type(bench.document.data), self._change)
        self._column = column(self.kind, self.form, STRETCH)
        self.setLayout(self._column)

    def draw(self, document: Document) -> None:
        data = document.data
        self.kind.offer({name: name for name in [*RECIPES, data.label]})
        self.kind.select(data.label)
        if self.form.record_type is not type(data):
            old, self.form = self.form, RecordForm(type(data), self._change)
            self._column.replaceWidget(old, self.form)
            old.hide()
            old.deleteLater()
        self.form.show_records([data])

    def _choose(self, name: str) -> None:
        if name != self.bench.document.data.label:
            self.bench.apply("Change data", lambda document: with_data(document, RECIPES[name]))

    def _change(self, name: str, value: object) -> None:
        self.bench.apply("Change data", lambda document: with_options(document, {name: value}))
