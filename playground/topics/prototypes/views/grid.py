"""A Kohonen map on its own grid."""

from functools import partial
from typing import NamedTuple

from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout

from playground.arrays import Array
from playground.document.document import Document
from playground.explain.examples import held_out
from playground.explain.pictures.receptive import Box
from playground.explain.wording import input_names
from playground.graph.model import Node
from playground.graph.names import unit_name
from playground.live.workbench import Workbench
from playground.numerals import on_screen
from playground.topics.prototypes.layers import KohonenMap
from playground.topics.prototypes.maps import (
    input_columns,
    nodes_of,
    prototypes_of,
    quality,
    radius_of,
    ranked,
    sheet_of,
)
from playground.ui.panel import Numbers, View
from playground.ui.widgets.controls import STRETCH, Grow, column, describe, label
from playground.ui.widgets.mosaic import Mosaic, Spot
from playground.ui.widgets.readout import Readout

MOST_JUDGED = 1_000


class Sheet(NamedTuple):
    """A plane of the grid for each feature, or one picture that holds every prototype."""

    document: Document
    node: Node
    tiles: Array
    features: list[str]  # the planes' names
    cell: tuple[int, int]  # the height and width that a unit takes
    winner: int | None

    @property
    def columns(self) -> int:
        return int(self.tiles.shape[3]) // self.cell[1]

    def unit_at(self, spot: Spot) -> int:
        return spot.row // self.cell[0] * self.columns + spot.column // self.cell[1]

    def box_of(self, unit: int) -> Box:
        places = zip(divmod(unit, self.columns), self.cell, strict=True)
        return Box(range(1), *(range(place * side, (place + 1) * side) for place, side in places))


class MapView(View):
    """The prototypes of a Kohonen map, each at its unit's place on the grid."""

    name, title = "prototypes", "Prototypes"
    training_interval = 100

    @staticmethod
    def suits(document: Document) -> bool:
        return bool(nodes_of(document, KohonenMap))

    @staticmethod
    def leads(document: Document) -> bool:
        return document.data.schema.pictures

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.mosaic = Mosaic("Prototypes", "Green marks the winner for the input on show", 60, 4000)
        self.mosaic.centred = True
        self.mosaic.pointed.connect(self._point)
        self.mosaic.chosen.connect(self._select)
        self.scores, self.readout = label(role="caption", wrap=True), Readout()
        describe(self.scores, "Quality", "Topographic error is the share of examples whose two "
                 "nearest prototypes are not neighbours on the grid.")  # fmt: skip
        words = column(STRETCH, self.scores, self.readout, spacing=2)
        self._layout = column(Grow(self.mosaic, 2), words, spacing=2)
        self.setLayout(self._layout)
        self._shown: Sheet | None = None

    def draw(self, document: Document) -> None:
        node, probe = self._map()[0], self.bench.selection.focus.probe
        inputs = (*document.substance, node.id)
        self.evaluate_if_new((*inputs, probe), partial(_sheet, document, node, probe), self._show)
        verdict = partial(_verdict, document, node)
        self.evaluate_if_new(inputs, verdict, self.scores.setText, "verdict")

    def resizeEvent(self, event: QResizeEvent) -> None:
        """In a wide pane the words stand beside a map of pictures, which gets the whole height."""
        wide = self.width() > 1.5 * self.height() and self.bench.document.data.schema.pictures
        ways = QBoxLayout.Direction
        self._layout.setDirection(ways.LeftToRight if wide else ways.TopToBottom)
        self._layout.setStretch(1, wide)

    def table(self) -> Numbers:
        document, (node, kind) = self.bench.document, self._map()
        yield "row", "column", *_feature_names(document, node)
        for unit, prototype in enumerate(prototypes_of(document, node).tolist()):
            yield unit // kind.columns + 1, unit % kind.columns + 1, *prototype

    def _map(self) -> tuple[Node, KohonenMap]:
        """The selected one, or else the first."""
        maps, selected = nodes_of(self.bench.document, KohonenMap), self.bench.selection.focus.nodes
        node = next((each for each in maps if each.id in selected), maps[0])
        assert isinstance(node.kind, KohonenMap)
        return node, node.kind

    def _show(self, sheet: Sheet) -> None:
        self._shown = sheet
        # Untrained prototypes are near 0, and would be a black square as pictures.
        if sheet.features or (sheet.document.pristine and sheet.tiles.shape[1] == 1):
            self.mosaic.show_numbers(
                sheet.tiles, [f"{name} of each unit" for name in sheet.features]
            )
        else:
            self.mosaic.show_pictures(sheet.tiles)
        self.mosaic.key_step = sheet.cell
        box = None if sheet.winner is None else sheet.box_of(sheet.winner)
        self.mosaic.outline(lambda _: box)
        self.readout.show_scale(self.mosaic.scale)
        self._point(self.mosaic.spot)

    def _point(self, spot: Spot | None) -> None:
        if (sheet := self._shown) and spot:
            name = unit_name(sheet.document.graph, sheet.node.id, (sheet.unit_at(spot),))
            self.readout.say(f"{name}: {on_screen(sheet.tiles[spot], 3)}")
        elif sheet:
            self.readout.say(f"Neighbourhood radius {radius_of(sheet.document, sheet.node):.2f}")

    def _select(self) -> None:
        sheet, spot = self._shown, self.mosaic.spot
        if sheet and spot and sheet.document.graph is self.bench.document.graph:
            self.bench.selection.select_unit(sheet.node.id, sheet.unit_at(spot))


def _sheet(document: Document, node: Node, probe: Array | None) -> Sheet:
    kind = node.kind
    assert isinstance(kind, KohonenMap)
    winner = None if probe is None else int(ranked(document, node, probe[None])[0][0, 0])
    if (picture := sheet_of(document, node)) is not None:
        _, high, wide = document.data.schema.shape
        return Sheet(document, node, picture[None], [], (high, wide), winner)
    planes = prototypes_of(document, node).T.reshape(-1, 1, kind.rows, kind.columns)
    return Sheet(document, node, planes, _feature_names(document, node), (1, 1), winner)


def _feature_names(document: Document, node: Node) -> list[str]:
    columns, schema = input_columns(document, node), document.data.schema
    if columns is None or schema.pictures:
        return [f"input {n + 1}" for n in range(prototypes_of(document, node).shape[1])]
    names = input_names(schema)
    return [names[column] for column in columns]


def _verdict(document: Document, node: Node) -> str:
    dataset = document.dataset
    if not len(rows := dataset.sample(name := held_out(dataset), MOST_JUDGED)):
        return "There are no examples."
    distance, torn = quality(document, node, dataset.inputs[rows])
    return (
        f"On {len(rows):,} {name} examples: distance to the winner "
        f"{on_screen(distance, 3)}, topographic error {torn:.1%}"
    )
