"""Fields for weights and biases."""

from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np
from PySide6.QtWidgets import QWidget

from playground.document.document import Document
from playground.document.edits import with_weights
from playground.document.nodes import weights_of
from playground.engine.plan import Plan
from playground.explain.spaces.responses import has_weights_at_hand
from playground.graph.model import WeightRef, lies_within
from playground.graph.names import unit_name, weight_name
from playground.live.selection import Focus
from playground.live.workbench import Workbench
from playground.nn.layers import Neurons
from playground.ui.widgets.forms import NumberField, field_name, form_layout

MOST_FIELDS = 13
MOST_COMPARED = 64  # more weights than this are taken to differ

Groups = Mapping[str, Sequence[WeightRef]]


def weight_groups(plan: Plan, focus: Focus) -> Groups:
    """By label, the weights that each field sets: one each while they are few."""
    graph = plan.graph
    if focus.weights:
        chosen = [weight for weight in focus.weights if weight.key in plan.slots]
        if len(chosen) == 1 and chosen[0].cell:
            return {"Value": chosen}
        each = {weight_name(graph, w): [w] for w in chosen[:MOST_FIELDS] if w.cell}
        return {"Set all to": chosen, **each} if chosen else {}
    learned = weights_of(plan, focus.nodes)
    kind = graph[focus.nodes[0]].kind if len(focus.nodes) == 1 else None
    if isinstance(kind, Neurons):
        picked = focus.unit if focus.unit and focus.unit.node == focus.nodes[0] else None
        if picked or kind.units == 1:
            return _of_unit(plan, learned, picked.number if picked else 0)
    biases = [each for each in learned if each.key.endswith(".bias")]
    others = [each for each in learned if not each.key.endswith(".bias")]
    return {
        name: group for name, group in (("All weights", others), ("All biases", biases)) if group
    }


def _of_unit(plan: Plan, learned: Sequence[WeightRef], unit: int) -> Groups:
    groups = {}
    links = [key for key, _ in learned if "->" in key]
    if sum(np.prod(plan.slots[key].shape[:-1]) for key in links) < MOST_FIELDS:
        for key in links:
            slot = plan.slots[key]
            for cell in np.ndindex(slot.shape[:-1]):
                if slot.exists is None or slot.exists[(*cell, unit)]:
                    source = unit_name(plan.graph, key.split("->")[0], cell)
                    groups[f"From {source}"] = [WeightRef(key, (*cell, unit))]
    if biases := [WeightRef(key, (unit,)) for key, _ in learned if "->" not in key]:
        groups["Bias"] = biases
    return groups


class WeightFields(QWidget):
    def __init__(self, bench: Workbench, groups: Groups) -> None:
        super().__init__()
        self._bench, self._groups = bench, groups
        form = form_layout(self)
        self.fields: dict[str, NumberField] = {}
        for name in groups:
            tip = "Type a number such as 0.5, 0,5 or 1/3"
            self.fields[name] = NumberField(name, tip, partial(self._set, name))
            self.fields[name].setPlaceholderText("various")
            form.addRow(field_name(name), self.fields[name])

    def follow(self, document: Document) -> None:
        for name, weights in self._groups.items():
            self.fields[name].show_value(_common_value(document, weights))

    def _set(self, name: str, value: float) -> None:
        def edit(document: Document) -> Document:
            # The field may be committing because its weights have just been deleted.
            slots = document.plan.slots
            values = {
                WeightRef(key, cell): value
                for key, cell in self._groups[name]
                if key in slots and lies_within(cell, slots[key].shape)
            }
            return with_weights(document, values) if values else document

        self._bench.apply("Change weight", edit)


def _common_value(document: Document, weights: Sequence[WeightRef]) -> float | None:
    if len(weights) > MOST_COMPARED or not has_weights_at_hand(document):
        return None
    parts = [document.weights[key][cell] for key, cell in weights]
    if sum(part.size for part in parts) > MOST_COMPARED:
        return None
    values = {value for part in parts for value in np.ravel(part).tolist()}
    return values.pop() if len(values) == 1 else None
