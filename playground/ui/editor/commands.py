"""What can be done to the selection, whether a key, a menu or the mouse asks for it."""

from collections.abc import Collection, Mapping, Sequence
from functools import partial
from typing import ClassVar

from PySide6.QtCore import QPointF

from playground.document import nodes
from playground.document.adding import PARTS, Site, size_setting, usual_site, with_node
from playground.document.clippings import Clipping, pasted
from playground.document.document import Document, Position
from playground.document.splitting import merged, split
from playground.document.wiring import with_links, without_nodes, without_weights
from playground.errors import PlaygroundError
from playground.graph.layout import STACK_GAP
from playground.graph.model import WeightRef
from playground.live.selection import Focus, UnitRef
from playground.live.workbench import Edit, Workbench
from playground.ui.editor.hits import Button
from playground.ui.editor.scene import Scene


class Commands:
    clipping: ClassVar[Clipping | None] = None  # outlasts the document that it came from

    def __init__(self, bench: Workbench) -> None:
        self.bench = bench
        self.link_sources: tuple[str, ...] = ()  # marked, until their targets are chosen

    @property
    def focus(self) -> Focus:
        return self.bench.selection.focus

    def select(
        self,
        ids: Sequence[str] = (),
        unit: UnitRef | None = None,
        weights: Sequence[WeightRef] = (),
    ) -> None:
        self.bench.selection.update(nodes=tuple(ids), unit=unit, weights=tuple(weights))

    def select_all(self) -> None:
        self.select([*self.bench.document.graph.by_id])

    def add(
        self, tag: str, site: Site | None = None, at: QPointF | None = None, size: int | None = None
    ) -> None:
        """Without a site, a layer joins the chain after the selection. `at` places a loose part."""
        part = PARTS[tag]

        def edit(document: Document) -> Document:
            node, where = part.make(document), site or Site()
            if site is None and part.joins_chain:
                where = usual_site(document.graph, node, self.focus.nodes)
            grown = with_node(document, node, where)
            if size is not None and (setting := size_setting(node.kind)):
                grown = nodes.with_node_settings(grown, [node.id], **{setting: size})
            if at is not None and not where.sources:
                return _pinned(grown, document, {node.id: (at.x(), at.y())})
            return grown

        self._create(f"Add {part.label.lower()}", edit)

    def press(self, button: Button) -> None:
        if isinstance(button.subject, str):
            self.resize(button.step, [button.subject])
        elif button.step > 0:
            self.add("neurons", button.subject)
        else:
            layer = button.subject.sources
            self.bench.apply("Remove layer", partial(without_nodes, gone=layer, close_gap=True))

    def resize(self, by: int, ids: Collection[str] = ()) -> None:
        edit = partial(nodes.resized, ids=ids or self.focus.nodes, by=by)
        self.bench.apply("Add unit" if by > 0 else "Remove unit", edit)

    def link(self, sources: Sequence[str], targets: Sequence[str]) -> None:
        self.bench.apply("Link", partial(with_links, sources=sources, targets=targets))

    def link_selections(self) -> None:
        """The first call marks the selection; the second links it fully to the new selection."""
        sources = [node for node in self.link_sources if node in self.bench.document.graph]
        self.link_sources = () if sources else self.focus.nodes
        if sources:
            self.link(sources, self.focus.nodes)
        else:
            self.select()

    def delete(self) -> None:
        focus = self.focus

        def edit(document: Document) -> Document:
            if focus.weights and not focus.nodes and all("->" not in w.key for w in focus.weights):
                raise PlaygroundError("To do without a bias, select its unit and untick Bias.")
            thinned = without_weights(document, focus.weights)
            return without_nodes(thinned, focus.nodes)

        if self.bench.apply("Delete", edit):
            self.select()

    def move(self, shift: QPointF, places: Mapping[str, Position], gesture: object) -> None:
        """Put the selected nodes at a distance from where `places` has them."""
        chosen = (node for node in self.focus.nodes if node in places)
        moved = {
            node: (places[node][0] + shift.x(), places[node][1] + shift.y()) for node in chosen
        }
        self.bench.apply("Move", partial(nodes.with_positions, places={**places, **moved}), gesture)

    def arrange(self) -> None:
        self.bench.apply("Automatic layout", partial(nodes.with_positions, places={}))

    def copy(self) -> None:
        if self.focus.nodes:
            Commands.clipping = self._clip()

    def cut(self) -> None:
        self.copy()
        self.delete()

    def paste(self, at: QPointF | None = None) -> None:
        if Commands.clipping:
            self._paste("Paste", Commands.clipping, at, keep_sources=False)

    def duplicate(self) -> None:
        if self.focus.nodes:
            self._paste("Duplicate", self._clip(), None, keep_sources=True)

    def split(self) -> None:
        ids = self.focus.nodes

        def edit(document: Document) -> Document:
            for node in ids:
                document = split(document, node)
            return document

        self._create("Split into units", edit)

    def merge(self) -> None:
        self._create("Merge into a layer", partial(merged, ids=self.focus.nodes))

    def rename(self, node: str, name: str) -> None:
        if node in self.bench.document.graph:
            self.bench.apply("Rename", partial(nodes.renamed, node_id=node, name=name))

    def chosen_weights(self) -> list[WeightRef]:
        """The selected weights or, if there are none, all those of the selected nodes."""
        plan, focus = self.bench.document.plan, self.focus
        if focus.weights:
            return [weight for weight in focus.weights if weight.key in plan.slots]
        return nodes.weights_of(plan, focus.nodes)

    def chosen_units(self) -> dict[str, Collection[int]]:
        """The selected unit or, if there is none, all those of the selected nodes."""
        unit = self.focus.unit
        if unit and self.focus.nodes in ((), (unit.node,)):
            return {unit.node: [unit.number]}
        return nodes.units_of(self.bench.document.plan, self.focus.nodes)

    def toggle_frozen(self) -> None:
        weights = self.chosen_weights()
        freeze = not nodes.are_frozen(self.bench.document, weights)
        edit = partial(nodes.with_frozen, weights=weights, frozen=freeze)
        self.bench.apply("Freeze" if freeze else "Unfreeze", edit)

    def toggle_off(self) -> None:
        units = self.chosen_units()
        off = not nodes.are_off(self.bench.document, units)
        edit = partial(nodes.switched, units=units, off=off)
        self.bench.apply("Switch off" if off else "Switch on", edit)

    def _clip(self) -> Clipping:
        places = Scene(self.bench.document).places
        return Clipping(self.bench.document, {node: places[node] for node in self.focus.nodes})

    def _paste(self, label: str, clip: Clipping, at: QPointF | None, keep_sources: bool) -> None:
        """At a point, or else below whatever stands where the originals stood."""
        box = Scene(clip.document).box_around(clip.places)
        if at is None:
            scene, at = Scene(self.bench.document), box.center()
            while in_the_way := scene.nodes_in(box.translated(at - box.center())):
                at.setY(scene.box_around(in_the_way).bottom() + STACK_GAP + box.height() / 2)
        shift = at.x() - box.center().x(), at.y() - box.center().y()
        self._create(label, lambda old: pasted(_pinned(old, old, {}), clip, shift, keep_sources))

    def _create(self, label: str, edit: Edit) -> None:
        """Make an edit, and select the nodes that it brings."""
        before = self.bench.document.graph
        self.bench.apply(label, edit)
        if new := [node for node in self.bench.document.graph.by_id if node not in before]:
            self.select(new)


def _pinned(document: Document, shown: Document, more: Mapping[str, Position]) -> Document:
    """Keep the nodes where the user sees them, so that nothing jumps when one is put by hand."""
    return nodes.with_positions(document, {**Scene(shown).places, **more})
