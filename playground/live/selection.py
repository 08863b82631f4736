"""What the user is pointing at. Selecting a unit or a weight anywhere selects it everywhere."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from playground.document.document import Document
from playground.graph.model import WeightRef, lies_within
from playground.live.notifier import Notifier
from playground.nn.arrays import Array


class UnitRef(NamedTuple):
    """One unit of a layer, or one map of a convolution."""

    node: str
    number: int = 0


@dataclass(frozen=True, eq=False)
class Focus:
    nodes: tuple[str, ...] = ()
    unit: UnitRef | None = None
    weights: tuple[WeightRef, ...] = ()  # oldest first; a link is its whole block
    hovered: UnitRef | None = None
    # One raw input, (features,) or (C, H, W), that the views show the network working on: set
    # by hand, drawn on the pad or picked from the data.
    probe: Array | None = None


class Selection:
    def __init__(self) -> None:
        self.focus = Focus()
        self.changed: Notifier[[]] = Notifier()

    def update(self, **parts: Any) -> None:
        """Change some parts of the focus, and leave the others."""
        if "probe" in parts or any(getattr(self.focus, name) != parts[name] for name in parts):
            self.focus = replace(self.focus, **parts)
            self.changed.emit()

    def select_unit(self, node_id: str, number: int) -> None:
        self.update(nodes=(node_id,), unit=UnitRef(node_id, number), weights=())

    def clear(self) -> None:
        self.focus = Focus()
        self.changed.emit()

    def prune(self, document: Document) -> None:
        """Let go of whatever an edit has removed."""
        focus, plan = self.focus, document.plan
        links = {link.key for link in document.graph.links} if focus.weights else set()

        def surviving(unit: UnitRef | None) -> UnitRef | None:
            return unit if unit and unit.number < plan.shapes.get(unit.node, (0,))[0] else None

        def exists(weight: WeightRef) -> bool:
            if slot := plan.slots.get(weight.key):
                return lies_within(weight.cell, slot.shape)
            return not weight.cell and weight.key in links

        self.update(
            nodes=tuple(node for node in focus.nodes if node in document.graph),
            unit=surviving(focus.unit),
            weights=tuple(filter(exists, focus.weights)),
            hovered=surviving(focus.hovered),
        )
        if focus.probe is not None and focus.probe.shape != document.data.schema.shape:
            self.update(probe=None)
