"""The editor as a view: the canvas, and the network's totals beneath it."""

from collections.abc import Iterator, Sequence
from functools import partial

from PySide6.QtWidgets import QWidget

from playground.analysis.responses import is_quick, responses
from playground.document.document import Document
from playground.graph.kinds import shape_text
from playground.live.workbench import Workbench
from playground.ui.editor.canvas import Canvas
from playground.ui.panel import View
from playground.ui.widgets import column


class NetworkView(View):
    """The network itself. Build it here, and watch its weights and units as it learns."""

    name, title, pane = "network", "Network", "network"
    needs_working_network = False

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.canvas = Canvas(bench)
        self.setLayout(column(self.canvas))

    def draw(self, document: Document) -> None:
        self.canvas.show_document(document)
        compute = partial(responses, document, self.bench.selection.focus.probe)
        if is_quick(document):
            self.canvas.show_responses(compute())
        else:
            self.evaluate(compute, self.canvas.show_responses)

    def figure(self) -> QWidget:
        return self.canvas

    def table(self) -> Iterator[Sequence[object]]:
        plan = self.bench.document.plan
        yield "name", "kind", "shape", "parameters"
        for node in plan.graph.nodes:
            shape = shape_text(plan.shapes.get(node.id, ()))
            yield node.name, node.kind.label, shape, plan.parameters[node.id]
