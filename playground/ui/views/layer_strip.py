"""A mosaic for each layer, side by side from the input to the output."""

from collections.abc import Mapping
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QScrollArea, QWidget

from playground.live.workbench import Workbench
from playground.ui.panel import View
from playground.ui.widgets.controls import boxed, column, hold, label
from playground.ui.widgets.line import Line
from playground.ui.widgets.mosaic import Mosaic, Spot
from playground.ui.widgets.readout import Readout

MOST_LAYERS = 200
GAP, GAP_SHARE = 10, 30  # between two layers


class Heading(NamedTuple):
    name: str
    details: tuple[str, ...]
    width: int  # the least pixels
    share: int  # of the spare room
    smallest_tile: int = 16
    largest_tile: int = 400
    kind: type[Mosaic] = Mosaic


class StripView(View):
    """Choosing a tile selects its unit everywhere. A line below reads out what is pointed at."""

    pane, needs_working_network = "below", False

    def __init__(self, bench: Workbench, tip: str) -> None:
        super().__init__(bench)
        self._strip, self.readout = QScrollArea(widgetResizable=True), Readout()
        self._strip.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._strip.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setLayout(column(self._strip, self.readout, spacing=1))
        self._tip, self._pointed = tip, ""
        self._headings: list[tuple[str, Heading]] = []
        self.mosaics: dict[str, Mosaic] = {}
        self.names: dict[str, Line] = {}

    def read_out(self, node_id: str, spot: Spot | None) -> None:
        raise NotImplementedError

    def offer(self, headings: Mapping[str, Heading]) -> QGridLayout | None:
        """Have a mosaic for each of these nodes. If they are new, this gives their layout."""
        wanted = list(headings.items())[:MOST_LAYERS]
        if wanted == self._headings:
            return None
        self._headings, self.mosaics, self.names = wanted, {}, {}
        grid = QGridLayout()
        grid.setContentsMargins(0, 0, 0, 0)
        grid.setSpacing(0)
        for number, (node_id, heading) in enumerate(wanted):
            mosaic = self.mosaics[node_id] = heading.kind(
                heading.name, self._tip, heading.smallest_tile, heading.largest_tile
            )
            mosaic.chosen.connect(partial(self.bench.selection.select_unit, node_id))
            mosaic.pointed.connect(partial(self._point, node_id))
            mosaic.setMinimumWidth(heading.width)
            lines = [Line("heading", centred=True), *(Line(centred=True) for _ in heading.details)]
            for line, text in zip(lines, (heading.name, *heading.details), strict=True):
                line.setText(text)
            self.names[node_id] = lines[0]
            grid.addLayout(column(*lines, mosaic, spacing=0), 0, 2 * number)
            grid.setColumnStretch(2 * number, heading.share)
            if number:
                grid.setColumnMinimumWidth(2 * number - 1, GAP)
                grid.setColumnStretch(2 * number - 1, GAP_SHARE)
        self._hold(boxed(grid))
        return grid

    def explain(self, reason: str) -> None:
        """Say why there are no layers to show."""
        self._headings, self.mosaics, self.names = [], {}, {}
        self._hold(label(reason, "muted", wrap=True, centred=True))
        self.readout.say("")
        self.readout.show_scale(None)

    def show_selection(self) -> None:
        unit = self.bench.selection.focus.unit
        for node_id, mosaic in self.mosaics.items():
            mosaic.select(unit.number if unit and unit.node == node_id else None)

    def point_again(self) -> None:
        """For when the mosaics have new numbers."""
        mosaic = self.mosaics.get(self._pointed)
        self.read_out(self._pointed, mosaic.spot if mosaic else None)

    def _point(self, node_id: str, spot: Spot | None) -> None:
        self._pointed = node_id
        self.read_out(node_id, spot)

    def _hold(self, content: QWidget) -> None:
        hold(self._strip, content)
        content.setAutoFillBackground(False)
