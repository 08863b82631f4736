"""A layer's units as pictures, above a closer look at one of them."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from PySide6.QtWidgets import QSizePolicy, QTabWidget

from playground.arrays import Array
from playground.document.document import Document
from playground.explain.pictures import detectors
from playground.graph.model import Node
from playground.graph.names import unit_name, weight_name
from playground.live.selection import UnitRef
from playground.live.workbench import Workbench
from playground.nn.layers import Convolution, Neurons
from playground.numerals import count, on_screen
from playground.ui.colours import weight_scale
from playground.ui.panel import Numbers, View, numbered_cells
from playground.ui.views.detectors.learning import Learning
from playground.ui.views.detectors.likes import Likes
from playground.ui.views.detectors.painting import Painting
from playground.ui.widgets.controls import (
    STRETCH,
    Choice,
    Grow,
    boxed,
    check_box,
    column,
    label,
    plain,
    row,
)
from playground.ui.widgets.mosaic import Mosaic
from playground.ui.widgets.readout import Readout

MOST_CAPTIONS = 40


class DetectorsView(View):
    """Each unit's weights as a picture, and the inputs that it responds to."""

    name, title = "detectors", "Detectors"
    training_interval = 100

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        select = bench.selection.select_unit
        tip = "The layer whose units are shown"
        self.layer = Choice("Layer", tip, {}, lambda key: select(key, 0)).fitted()
        self.averaged = check_box(
            "Averaged", "Show the averaged weights that the network answers with, rather than "
            "those that each update changes", self.invalidate,
        )  # fmt: skip
        self.mosaic = Mosaic("Units", "Each unit's incoming weights. Click one to look closer.", 24)
        self.mosaic.chosen.connect(lambda number: select(self.layer.key, number))
        self.mosaic.pointed.connect(lambda _: self._read_out())
        self.readout = Readout()
        self.exhibit = boxed(column(self.mosaic, self.readout, spacing=1))
        self.details = (Painting(bench), Learning(bench), Likes(bench))
        self.tabs = QTabWidget(documentMode=True)
        self.tabs.tabBar().setAccessibleName("Details")
        self.tabs.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        for detail in self.details:
            index = self.tabs.addTab(detail, detail.title)
            self.tabs.setTabToolTip(index, plain(detail.__doc__ or ""))
        self.tabs.currentChanged.connect(lambda _: self.invalidate())
        self._unit_name = label(role="heading")
        bar = row(self.layer, self.averaged, STRETCH, self._unit_name)
        self._layout = column(bar, Grow(self.exhibit, 100), self.tabs, spacing=3)
        self.setLayout(self._layout)
        self._unit = UnitRef("")
        self._offered: list[bool] = []
        self._shown: tuple[Document, Node, Array] | None = None
        self.keep(self.averaged, self.tabs.tabBar())
        self.listen(bench.opened, self._start_afresh)

    @staticmethod
    def suits(document: Document) -> bool:
        weighing = (isinstance(node.kind, Convolution | Neurons) for node in document.graph.nodes)
        return document.data.schema.pictures and any(weighing)

    def draw(self, document: Document) -> None:
        layers = {node.id: node for node in detectors.layers_with_weights(document.plan)}
        self.tabs.setVisible(bool(layers))
        if not layers:
            self.readout.say("Link the picture to a layer to see its weights.")
            return
        sizes = {key: document.plan.shapes[key][0] for key in layers}
        self.layer.offer(
            {key: f"{node.name}: {_units(node, sizes[key])}" for key, node in layers.items()}
        )
        candidates = (self.bench.selection.focus.unit, self._unit, UnitRef(self.layer.key))
        self._unit = unit = next(
            each for each in candidates if each and each.number < sizes.get(each.node, 0)
        )
        node = layers[unit.node]
        self.layer.select(node.id)
        self.mosaic.select(unit.number)
        classes = _class_names(document, node)
        name = unit_name(document.graph, node.id, (unit.number,))
        self._unit_name.setText(f"{name}: “{classes[unit.number][:24]}”" if classes else name)
        self.averaged.setVisible(document.settings.average)
        averaged = self.averaged.isChecked()

        def weights() -> Array:
            shown = document.answering_weights if averaged else document.weights
            return detectors.unit_weights(shown, node)

        inputs = (*document.substance, node.id, averaged)
        self.evaluate_if_new(inputs, weights, partial(self._show, document, node))
        self._offer_details(document, node)

    def table(self) -> Numbers:
        yield ("unit", "channel or source", "row", "column", "weight")
        if self._shown:
            yield from numbered_cells(self._shown[2])

    def _start_afresh(self) -> None:
        self._unit = UnitRef("")
        self.layer.offer({})

    def _offer_details(self, document: Document, node: Node) -> None:
        offered = [detail.suits(document, node) for detail in self.details]
        if offered != self._offered:
            self._offered = offered
            for index, suited in enumerate(offered):
                self.tabs.setTabVisible(index, suited)
            self.tabs.setCurrentIndex(offered.index(True))
        for detail in self.details:
            detail.look_at(self._unit)
        self._layout.setStretch(2, self.details[self.tabs.currentIndex()].share)

    def _show(self, document: Document, node: Node, weights: Array) -> None:
        self._shown = (document, node, weights)
        numbers = [str(n + 1) for n in range(len(weights))] if len(weights) <= MOST_CAPTIONS else []
        on_picture = detectors.picture_link(document.plan, node) is not None
        captions = _class_names(document, node) or numbers
        self.mosaic.make_room_for(captions, 56)
        if node.off:  # what a unit that is switched off detects no longer counts, so it fades
            off = np.isin(np.arange(len(weights)), node.off)
            captions = ["off" if off[n] else text for n, text in enumerate(captions)]
            faded = weights * np.where(off, 0.15, 1).reshape(-1, 1, 1, 1)
            self.mosaic.show_weights(faded, on_picture, captions, weight_scale(weights))
        else:
            self.mosaic.show_weights(weights, on_picture, captions)
        self._read_out()

    def _read_out(self) -> None:
        if self._shown is None:
            return
        document, node, weights = self._shown
        self.readout.show_scale(self.mosaic.scale)
        if spot := self.mosaic.spot:
            weight = detectors.weight_at(document.plan, node, spot.tile, spot[1:])
            name = weight_name(document.graph, weight)
            self.readout.say(f"{name} = {on_screen(weights[spot], 4)}")
        elif self.mosaic.scale is None:
            self.readout.say("Each unit's weights on red, green and blue. Grey is zero.")
        elif detectors.picture_link(document.plan, node):
            self.readout.say("Ink on blue excites a unit, and ink on orange calms it.")
        else:
            self.readout.say("Each unit's weights on what the layer before it sends.")


def _units(node: Node, number: int) -> str:
    return count(number, "filter" if isinstance(node.kind, Convolution) else "unit")


def _class_names(document: Document, node: Node) -> Sequence[str]:
    classes = document.data.schema.classes
    is_answer = document.plan.outputs == [node] and document.plan.output_size == len(classes)
    return classes if is_answer else ()
