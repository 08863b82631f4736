"""A mosaic for each layer, side by side from the input to the output."""

from collections.abc import Mapping
from functools import partial
from typing import NamedTuple

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QScrollArea, QWidget

from playground.live.selection import Selection
from playground.ui.line import Line
from playground.ui.mosaic import Mosaic
from playground.ui.widgets import column, hold, label, plain, row

MOST_LAYERS = 200


class Heading(NamedTuple):
    name: str
    detail: str
    width: int  # the least pixels; spare room is shared out in proportion
    smallest_tile: int = 16
    largest_tile: int = 400


class LayerStrip(QScrollArea):
    """Choosing a tile selects its unit everywhere."""

    pointed = Signal(str, object)  # a node's id, and a Spot or None

    def __init__(self, selection: Selection, tip: str) -> None:
        super().__init__(widgetResizable=True)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._selection, self._tip = selection, tip
        self._headings: list[tuple[str, Heading]] = []
        self.mosaics: dict[str, Mosaic] = {}
        self.names: dict[str, Line] = {}

    def offer(self, headings: Mapping[str, Heading]) -> None:
        """Have a mosaic for each of these nodes."""
        wanted = list(headings.items())[:MOST_LAYERS]
        if wanted == self._headings:
            return
        self._headings, self.mosaics, self.names = wanted, {}, {}
        layout = row(spacing=10)
        for node_id, heading in wanted:
            mosaic = self.mosaics[node_id] = Mosaic(
                heading.name, self._tip, heading.smallest_tile, heading.largest_tile
            )
            mosaic.setToolTip("")  # it would cover what pointing shows, so the title has it
            mosaic.chosen.connect(partial(self._selection.select_unit, node_id))
            mosaic.pointed.connect(partial(self.pointed.emit, node_id))
            name = self.names[node_id] = Line(centred=True)
            detail = Line(centred=True)
            for line, text in ((name, heading.name), (detail, heading.detail)):
                line.setText(text)
                line.setToolTip(plain(self._tip))
            mosaic.setMinimumWidth(max(heading.width, detail.sizeHint().width() + 2))
            layout.addLayout(column(name, detail, mosaic, spacing=0), heading.width)
        content = QWidget()
        content.setLayout(layout)
        self._hold(content)

    def explain(self, reason: str) -> None:
        """Say why there are no layers to show."""
        self._headings, self.mosaics, self.names = [], {}, {}
        words = label(reason, "muted", wrap=True)
        words.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._hold(words)

    def show_selection(self) -> None:
        unit = self._selection.focus.unit
        for node_id, mosaic in self.mosaics.items():
            mosaic.select(unit.number if unit and unit.node == node_id else None)

    def _hold(self, content: QWidget) -> None:
        hold(self, content)
        content.setAutoFillBackground(False)
