"""A Kohonen map on its own grid."""

from collections.abc import Iterator, Sequence
from functools import partial

from playground.analysis.receptive import Box
from playground.analysis.wording import input_names
from playground.data.dataset import SETS
from playground.document.document import Document
from playground.graph.kinds import KohonenMap
from playground.graph.model import Node
from playground.graph.names import unit_name
from playground.landmarks.prototypes import (
    columns_heard,
    nodes_of,
    prototypes_of,
    quality,
    radius_of,
    ranked,
    sheet_of,
)
from playground.live.workbench import Workbench
from playground.nn.arrays import Array
from playground.numerals import format_number
from playground.ui.mosaic import Mosaic, Spot
from playground.ui.panel import View
from playground.ui.readout import Readout
from playground.ui.widgets import column, describe, label

MOST_JUDGED = 1_000


class MapView(View):
    """The prototypes of a Kohonen map, each at its unit's place on the grid."""

    name, title = "prototypes", "Prototypes"
    training_interval = 60

    @staticmethod
    def suits(document: Document) -> bool:
        return bool(nodes_of(document, KohonenMap))

    @staticmethod
    def leads(document: Document) -> bool:
        return document.data.schema.pictures

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.mosaic = Mosaic("Prototypes", "Green marks the winner for the input on show", 60, 4000)
        self.mosaic.pointed.connect(self._point)
        self.mosaic.chosen.connect(self._select)
        self.scores, self.readout = label(role="caption", wrap=True), Readout()
        describe(self.scores, "Quality", "Topographic error is the share of examples whose two "
                 "nearest prototypes are not neighbours on the grid.")  # fmt: skip
        self.setLayout(column(self.scores, self.mosaic, self.readout, spacing=2))

    def draw(self, document: Document) -> None:
        node, kind = self._map()
        if (sheet := sheet_of(document, node)) is not None:
            self.mosaic.show_pictures(sheet[None])
        else:
            planes = prototypes_of(document, node).T.reshape(-1, 1, kind.rows, kind.columns)
            self.mosaic.show_numbers(planes, _feature_names(document, node))
        self.readout.show_scale(self.mosaic.scale)
        self._point(self.mosaic.spot)
        self._outline(document, self.bench.selection.focus.probe)
        self.evaluate_if_new((document,), partial(_verdict, document, node), self.scores.setText)

    def table(self) -> Iterator[Sequence[object]]:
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

    def _cell_size(self) -> tuple[int, int]:
        _, kind = self._map()
        return self.mosaic.tiles.shape[2] // kind.rows, self.mosaic.tiles.shape[3] // kind.columns

    def _unit_at(self, spot: Spot) -> int:
        high, wide = self._cell_size()
        return spot.row // high * self._map()[1].columns + spot.column // wide

    def _outline(self, document: Document, probe: Array | None) -> None:
        (node, kind), (high, wide), box = self._map(), self._cell_size(), None
        if probe is not None:
            top, left = divmod(int(ranked(document, node, probe[None])[0][0, 0]), kind.columns)
            rows, columns = (
                range(top * high, (top + 1) * high),
                range(left * wide, (left + 1) * wide),
            )
            box = Box(range(1), rows, columns)
        self.mosaic.outline(lambda _: box)

    def _point(self, spot: Spot | None) -> None:
        if not self.can_draw(self.bench.document):  # the pointer also leaves when the tab goes
            return
        document, (node, _) = self.bench.document, self._map()
        if spot is None:
            self.readout.say(f"Neighbourhood radius {radius_of(document, node):.2f}")
        else:
            name = unit_name(document.graph, node.id, (self._unit_at(spot),))
            self.readout.say(f"{name}: {format_number(self.mosaic.tiles[spot], 3)}")

    def _select(self) -> None:
        if spot := self.mosaic.spot:
            self.bench.selection.select_unit(self._map()[0].id, self._unit_at(spot))


def _feature_names(document: Document, node: Node) -> list[str]:
    columns, schema = columns_heard(document, node), document.data.schema
    if columns is None or schema.pictures:
        return [f"input {n + 1}" for n in range(prototypes_of(document, node).shape[1])]
    names = input_names(schema)
    return [names[column] for column in columns]


def _verdict(document: Document, node: Node) -> str:
    dataset = document.dataset
    for name in reversed(SETS):
        if len(rows := dataset.sample(name, MOST_JUDGED)):
            distance, torn = quality(document, node, dataset.inputs[rows])
            return (
                f"On {len(rows):,} {name} examples: distance to the winner "
                f"{format_number(distance, 3)}, topographic error {torn:.1%}"
            )
    return "There are no examples."
