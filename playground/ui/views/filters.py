"""The filters of every convolution."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from playground.arrays import Array
from playground.document.document import Document
from playground.explain.pictures.detectors import layers_with_weights, picture_link
from playground.graph.model import Graph, WeightRef
from playground.graph.names import weight_name
from playground.graph.shapes import flow_of
from playground.live.workbench import Workbench
from playground.nn.layers import Convolution, shape_text
from playground.numerals import count, on_screen
from playground.ui.mosaic import Spot
from playground.ui.panel import View
from playground.ui.pixels import weight_scale
from playground.ui.readout import Readout
from playground.ui.tiling import MOST_CHANNELS
from playground.ui.views.layer_strip import Heading, LayerStrip
from playground.ui.widgets import column

HINT = "A filter has a square of weights for each channel that it reads."


class Bank(NamedTuple):
    """The filters of one layer."""

    filters: Array  # (filters, C, k, k)
    scale: float
    on_picture: bool


class FiltersView(View):
    """The weights of every convolution's filters, as they learn."""

    name, title, pane = "filters", "Filters", "below"
    needs_working_network = False
    training_interval = 150

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.strip = LayerStrip(
            bench.selection, "Click a filter to work on it in the Sliding view."
        )
        self.strip.pointed.connect(self._point)
        self.readout = Readout()
        self.setLayout(column(self.strip, self.readout, spacing=1))
        self._graph = Graph()
        self._banks: dict[str, Bank] = {}
        self._pointed = ""

    @staticmethod
    def suits(document: Document) -> bool:
        graph = document.graph
        return any(isinstance(graph[each].kind, Convolution) for each in flow_of(graph).shapes)

    def draw(self, document: Document) -> None:
        self.evaluate_if_new(
            document.substance,
            lambda: _banks(document),
            lambda banks: self._show(document.graph, banks),
        )
        self.strip.show_selection()

    def table(self) -> Iterator[Sequence[object]]:
        yield ("layer", "filter", "channel", "row", "column", "weight")
        for node_id, bank in self._banks.items():
            for cell, value in np.ndenumerate(bank.filters):
                yield (self._graph[node_id].name, *(index + 1 for index in cell), value)

    def _show(self, graph: Graph, banks: dict[str, Bank]) -> None:
        self._graph, self._banks = graph, banks
        self.strip.offer({key: _heading(graph[key].name, bank) for key, bank in banks.items()})
        for node_id, mosaic in self.strip.mosaics.items():
            bank = banks[node_id]
            mosaic.show_weights(bank.filters, bank.on_picture, scale=bank.scale)
        self.strip.show_selection()
        pointed = self.strip.mosaics.get(self._pointed)
        self._point(self._pointed, pointed.spot if pointed else None)

    def _point(self, node_id: str, spot: Spot | None) -> None:
        self._pointed = node_id
        if spot is None:
            self.readout.say(HINT)
            self.readout.show_scale(0)
            return
        name = weight_name(self._graph, WeightRef(self._graph[node_id].key("filters"), spot))
        self.readout.say(f"{name} = {on_screen(self._banks[node_id].filters[spot], 4)}")
        self.readout.show_scale(self.strip.mosaics[node_id].scale)


def _banks(document: Document) -> dict[str, Bank]:
    banks = {}
    for node in layers_with_weights(document.plan):
        if isinstance(node.kind, Convolution):
            filters = document.answering_weights[node.key("filters")]
            on_picture = picture_link(document.plan, node) is not None
            banks[node.id] = Bank(filters, weight_scale(filters), on_picture)
    return banks


def _heading(name: str, bank: Bank) -> Heading:
    filters, channels, *_ = bank.filters.shape
    detail = f"{count(filters, 'filter')} of {shape_text(bank.filters.shape[1:])}"
    if channels > MOST_CHANNELS:
        detail += f"; first {MOST_CHANNELS} channels"
    several = channels > 1 and not bank.on_picture
    return Heading(name, detail, 280 if several else 150, 40 if several else 20)
