"""The inspector: a heading, and the fields that suit the selection."""

from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QWidget

from playground.document.blocks import block_of, blocks_among, blocks_around
from playground.document.checks import obstacle, output_ids
from playground.document.document import Document
from playground.document.nodes import are_frozen, are_off, with_outputs
from playground.explain.wording import answers_text
from playground.graph.blocks import Block, output_shape
from playground.graph.names import unit_name, weight_name
from playground.graph.sharing import twins_of
from playground.live.selection import Focus
from playground.live.workbench import Workbench
from playground.nn.layers import Input, Neurons, shape_text
from playground.numerals import count
from playground.ui.editor.commands import Commands
from playground.ui.panel import Panel
from playground.ui.panels.inspector.block import BlockFields
from playground.ui.panels.inspector.inputs import InputFields, can_be_typed
from playground.ui.panels.inspector.node import NodeFields
from playground.ui.panels.inspector.weights import WeightFields, weight_groups
from playground.ui.widgets.controls import STRETCH, button, check_box, column, label, row
from playground.ui.widgets.forms import Fold

MOST_TWINS = 6


class Inspector(Panel):
    """Its fields are made anew only when other ones are needed, so that typing is not disturbed."""

    training_interval = 150

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self._commands = do = Commands(bench)
        self.heading = label(role="heading", wrap=True)
        self._summary = label(role="caption", wrap=True)
        self.frozen = check_box(
            "Frozen", "Training leaves these weights alone (F)", do.toggle_frozen
        )
        self.off = check_box("Off", "A unit that is off always sends 0 (O)", do.toggle_off)
        self.output = check_box("Output", "Its values are the network's answer", self._mark_output)
        self.unshare = button(
            "Unshare", "Give it a copy of the weights, as its own (U)", do.unshare
        )
        self.block: BlockFields | None = None
        self.node: NodeFields | None = None
        self.weights: WeightFields | None = None
        self.inputs: InputFields | None = None
        self._page, self._built_for = QWidget(), object()
        switches = row(self.frozen, self.off, self.output, STRETCH, spacing=10)
        titles = column(self.heading, self._summary, spacing=0)
        self._column = column(titles, switches, self._page, self.unshare, STRETCH)
        self.setLayout(self._column)

    def draw(self, document: Document) -> None:
        whole = self.bench.selection.focus
        shown = (*document.substance, whole.nodes, whole.unit, whole.weights, whole.probe)
        if self.is_new((*shown, document.blocks)):
            self._show(document)

    def _show(self, document: Document) -> None:
        focus, graph, do = _subject(self.bench.selection.focus), document.graph, self._commands
        block = block_of(document, focus.nodes)
        groups = {} if block else weight_groups(document.plan, focus)
        kinds = [type(graph[node].kind) for node in focus.nodes]
        if (
            wanted := (focus.nodes, kinds, groups, not block, document.data.schema)
        ) != self._built_for:
            self._built_for = wanted
            self.weights = WeightFields(self.bench, groups) if groups else None
            self._build(document, focus, block)
        if self.block and block:
            self.block.follow(block)
        if self.node:
            self.node.follow(document)
        if self.weights:
            self.weights.follow(document)
        if self.inputs:
            self.inputs.follow()
        self._work_out_answer(document)
        heading, summary = _block_titles(document, block) if block else _titles(document, focus)
        twins = twins_of(graph, focus.nodes)
        summary += _company(document, focus, twins)
        self.unshare.setVisible(bool(twins))
        self.heading.setText(heading)
        self._summary.setText(summary)
        self._summary.setVisible(bool(summary))
        weights, units = do.chosen_weights(), do.chosen_units() if focus.nodes else {}
        computing = [node for node in focus.nodes if not isinstance(graph[node].kind, Input)]
        outputs = output_ids(document)
        for box, offered, ticked in (
            (self.frozen, weights, are_frozen(document, weights)),
            (self.off, units, are_off(document, units)),
            (self.output, computing and not block, outputs.issuperset(computing)),
        ):
            box.setVisible(bool(offered))
            box.setChecked(ticked)

    def _work_out_answer(self, document: Document) -> None:
        probe = self.bench.selection.focus.probe
        if self.inputs and probe is not None and not obstacle(document):
            self.evaluate(partial(answers_text, document, probe), self._show_answer)
        else:
            self.cancel()
            self._show_answer("")

    def _show_answer(self, text: str) -> None:
        if self.inputs:
            self.inputs.answer.setText(text)
            self.inputs.answer.setVisible(bool(text))

    def _build(self, document: Document, focus: Focus, block: Block | None) -> None:
        nodes = [document.graph[node] for node in focus.nodes]
        about_inputs = not focus.weights and all(isinstance(node.kind, Input) for node in nodes)
        self.block = BlockFields(self._commands, block) if len(nodes) > 1 else None
        typed = about_inputs and can_be_typed(document.data.schema)
        self.node = NodeFields(self._commands, nodes) if nodes and not block else None
        self.inputs = InputFields(self.bench) if typed else None
        parts: list[QWidget] = [part for part in (self.weights, self.node) if part]
        if self.node and self.weights and not self.weights.fields.keys() & {"Bias"}:
            parts.reverse()  # a layer's settings matter more than setting all its weights alike
        if self.block:
            parts.insert(0, self.block)
        if self.inputs:
            parts.append(fold := Fold("Set the inputs by hand", self.inputs))
            fold.toggle.setChecked(bool(nodes))
        old, self._page = self._page, QWidget()
        self._page.setLayout(column(*parts, spacing=5))
        self._column.replaceWidget(old, self._page)
        self._page.show()
        old.hide()
        old.deleteLater()

    def _mark_output(self) -> None:
        graph, chosen = self.bench.document.graph, _subject(self._commands.focus).nodes
        ids = [node for node in chosen if not isinstance(graph[node].kind, Input)]
        self.bench.apply("Output", partial(with_outputs, ids=ids, output=self.output.isChecked()))


def _subject(focus: Focus) -> Focus:
    """Selected weights come before nodes. A unit picked in another view brings its node."""
    if focus.weights:
        return replace(focus, nodes=())
    return replace(focus, nodes=(focus.unit.node,)) if focus.unit and not focus.nodes else focus


def _company(document: Document, focus: Focus, twins: list[str]) -> str:
    """Further lines of the summary: the block that the nodes are in, and whom they share with."""
    around = [b for b in blocks_around(document, focus.nodes) if len(b.nodes) > len(focus.nodes)]
    boxes = {node: block.name for block in blocks_among(document, twins) for node in block.nodes}
    names = [*dict.fromkeys(boxes.get(twin) or document.graph[twin].name for twin in twins)]
    lines = [f"In {block.name}" for block in around[:1]]
    if names:
        more = "…" * (len(names) > MOST_TWINS)
        lines.append(f"Shares its weights with {', '.join(names[:MOST_TWINS])}{more}")
    return "".join(f"\n{line}" for line in lines)


def _block_titles(document: Document, block: Block) -> tuple[str, str]:
    shape = output_shape(document.graph, block)
    facts = (
        f"Shape {shape_text(shape) if shape else 'unknown'} · {_parameters(document, block.nodes)}"
    )
    return f"{block.name}: {count(len(block.nodes), 'node')}", facts


def _parameters(document: Document, nodes: tuple[str, ...]) -> str:
    """Shared ones count once, also where the original is not among the nodes."""
    originals = {document.graph[node].shares or node for node in nodes}
    return count(sum(document.plan.parameters[node] for node in originals), "parameter")


def _titles(document: Document, focus: Focus) -> tuple[str, str]:
    graph, plan = document.graph, document.plan
    if len(focus.weights) > 1:
        return count(len(focus.weights), "link"), ""
    if focus.weights:
        slot = plan.slots.get(focus.weights[0].key)
        size = count(slot.size, "weight") if slot else "It passes its signal on unchanged."
        return weight_name(graph, focus.weights[0]), "" if focus.weights[0].cell else size
    if not focus.nodes:
        return "Nothing selected", "Click a unit, a layer or a link to change it."
    weights = _parameters(document, focus.nodes)
    if len(focus.nodes) > 1:
        return count(len(focus.nodes), "node"), weights
    node = graph[focus.nodes[0]]
    if isinstance(node.kind, Neurons) and node.kind.units == 1:
        return f"Unit {node.name}", weights
    if isinstance(node.kind, Neurons) and focus.unit and focus.unit.node == node.id:
        name = unit_name(graph, node.id, (focus.unit.number,))
        return f"Unit {name}", "Settings apply to its whole layer."
    shape = shape_text(plan.shapes[node.id]) if node.id in plan.shapes else "unknown"
    return f"{node.kind.label} {node.name}", f"Shape {shape} · {weights}"
