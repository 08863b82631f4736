"""The name and the settings of the selected nodes."""

from collections.abc import Sequence

from PySide6.QtWidgets import QLineEdit, QWidget

from playground.document.document import Document
from playground.document.nodes import LONGEST_NAME, with_node_settings
from playground.fields import fields_of
from playground.graph.model import Node
from playground.nn.activations import ACTIVATIONS
from playground.nn.definitions import Definition
from playground.nn.layers import LAYERS
from playground.ui.editor.commands import Commands
from playground.ui.panels.code import code_button
from playground.ui.widgets.controls import STRETCH, column, describe, row
from playground.ui.widgets.forms import RecordForm, field_name, form_layout


class NameField(QWidget):
    """Of one node, or of the block that several make up."""

    def __init__(self, commands: Commands, ids: Sequence[str]) -> None:
        super().__init__()
        self._commands, self._ids = commands, ids
        self.line = QLineEdit(maxLength=LONGEST_NAME)
        describe(self.line, "Name", "What it is called on the canvas, in tables and in scripts")
        self.line.editingFinished.connect(self._rename)
        form_layout(self).addRow(field_name("Name"), self.line)

    def follow(self, name: str) -> None:
        if not self.line.isModified() and self.line.text() != name:
            self.line.setText(name)

    def _rename(self) -> None:
        if self.line.isModified():
            self.line.setModified(False)
            self._commands.rename(self._ids, self.line.text())


class NodeFields(QWidget):
    """Nodes of different kinds show the settings that they share."""

    def __init__(self, commands: Commands, nodes: Sequence[Node]) -> None:
        super().__init__()
        self._commands, self._ids = commands, [node.id for node in nodes]
        self.name = NameField(commands, self._ids)
        first, *others = dict.fromkeys(type(node.kind) for node in nodes)
        unshared = [n for n in fields_of(first) if any(n not in fields_of(kind) for kind in others)]
        self.form = RecordForm(first, self._change, unshared)
        self.code = code_button(self, "the layer and its activation", self._definitions)
        self.setLayout(column(self.name, self.form, row(self.code, STRETCH), spacing=5))
        self.code.setHidden(all(node.kind.most_sources == 0 for node in nodes))
        self.name.setHidden(len(nodes) > 1)

    def follow(self, document: Document) -> None:
        nodes = [document.graph[node] for node in self._ids]
        self.form.show_records([node.kind for node in nodes], nodes)
        self.name.follow(nodes[0].name)

    def _definitions(self) -> list[Definition]:
        nodes = [self._commands.bench.document.graph[node] for node in self._ids]
        layers = [LAYERS.definitions[node.kind.tag()] for node in nodes]
        active = [node.activation for node in nodes if node.activation != "identity"]
        return [*dict.fromkeys([*layers, *(ACTIVATIONS.definitions[name] for name in active)])]

    def _change(self, name: str, value: object) -> None:
        self._commands.bench.apply(
            fields_of(self.form.record_type)[name].label,
            lambda document: with_node_settings(document, set(self._ids), **{name: value}),
        )
