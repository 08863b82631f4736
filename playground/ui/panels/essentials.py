"""The settings that a newcomer tries first, together under the parts."""

from functools import partial

from playground.document.document import Document
from playground.document.options import activated_nodes, with_options
from playground.document.settings import Settings
from playground.fields import fields_of
from playground.live.workbench import Workbench
from playground.nn.layers import Neurons
from playground.ui.panel import Panel
from playground.ui.widgets.controls import Choice, label
from playground.ui.widgets.forms import NumberField, field_name, form_layout


class Essentials(Panel):
    training_interval = 250

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        tip, chosen = "Of every hidden layer", partial(self._change, "activation", "Activation")
        self.activation = Choice("Activation", tip, {}, chosen)
        self.activation.setMinimumWidth(80)
        self.numbers: dict[str, NumberField] = {}
        form = form_layout(self)
        form.addRow(label("Learning", "heading"))
        form.addRow(field_name("Activation"), self.activation)
        for name in ("learning_rate", "l1", "l2"):
            if name == "l1":
                form.addRow(label("Regularisation", "heading"))
            field = fields_of(Settings)[name]
            entered = partial(self._change, name, field.label)
            self.numbers[name] = NumberField(field.label, field.help, entered, field.read)
            form.addRow(field_name(field.label), self.numbers[name])

    def draw(self, document: Document) -> None:
        used = {node.activation for node in activated_nodes(document.graph)}
        self.activation.offer(fields_of(Neurons)["activation"].choices)
        self.activation.setPlaceholderText("Several" if used else "No hidden layer")
        self.activation.setEnabled(bool(used))
        self.activation.select(used.pop() if len(used) == 1 else None)
        for name, number in self.numbers.items():
            number.show_value(getattr(document.settings, name))

    def _change(self, name: str, title: str, value: object) -> None:
        self.bench.apply(title, lambda document: with_options(document, {name: value}))
