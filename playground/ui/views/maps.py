"""What every layer makes of one picture."""

from functools import partial
from typing import NamedTuple

from PySide6.QtWidgets import QWidget

from playground.arrays import Array, Shape
from playground.document.checks import input_problems
from playground.document.document import Document
from playground.engine.plan import Plan
from playground.explain.examples import is_instant
from playground.explain.pictures.receptive import Box, receptive_fields
from playground.explain.spaces.responses import has_weights_at_hand
from playground.graph.names import unit_name
from playground.live.workbench import Workbench
from playground.nn.activations import ACTIVATIONS
from playground.nn.layers import Input, shape_text
from playground.numerals import count, on_screen
from playground.ui.colours import largest_size
from playground.ui.mosaic import Spot
from playground.ui.panel import Numbers, numbered_cells
from playground.ui.views.layer_strip import Heading, StripView
from playground.ui.views.shown_picture import ShownPicture, shift_buttons
from playground.ui.widgets import boxed, row

HINT = "Point at a cell for its number, and for all that it sees of the layers before it."
EXAMPLE_HINT = "Nothing is drawn or picked, so this is an example from the data. Point at a cell."


class Activity(NamedTuple):
    document: Document
    maps: dict[str, Array]  # (C, H, W) for each node
    scales: dict[str, float]


class MapsView(StripView):
    """What each layer makes of the picture. Point at a cell to see its receptive field."""

    name, title = "maps", "Maps"
    training_interval = 200

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench, "Click to select. Shift and the arrow keys point at cells.")
        self.picture = ShownPicture(self)
        self.fields: dict[str, Box] = {}
        self._activity: Activity | None = None
        self.listen(bench.selection.changed, self.hurry)  # the maps keep up with the pen

    @staticmethod
    def suits(document: Document) -> bool:
        return document.data.schema.pictures and bool(document.graph.inputs)

    @staticmethod
    def is_empty(bench: Workbench) -> bool:
        return bench.selection.focus.probe is None and not has_weights_at_hand(bench.document)

    def tools(self) -> QWidget:
        buttons = (*shift_buttons(self.picture.shift), self.picture.next_button())
        return boxed(row(*buttons, spacing=0))

    def draw(self, document: Document) -> None:
        if problem := next(input_problems(document), None):
            self._show_nothing(problem.message)
        elif self.is_empty(self.bench):
            self._show_nothing("Draw or pick a picture to run this large, untrained network on it.")
        elif (picture := self.picture.of(document)) is None:
            self._show_nothing("Loading the examples…")
        elif not is_instant(document.plan):
            if self._activity and self._activity.document.graph is not document.graph:
                self._show_nothing("Computing the maps…")  # a click must not pick a lost layer
            self.cancel("instant")
            compute = partial(_activity, document, picture)
            self.evaluate_if_new((*document.substance, picture), compute, self._show)
        elif self.is_new((*document.substance, picture), "instant"):
            self.cancel()
            self._show(_activity(document, picture))
        self.show_selection()

    def table(self) -> Numbers:
        yield ("layer", "map or unit", "row", "column", "output")
        if activity := self._activity:
            for node_id, maps in activity.maps.items():
                yield from numbered_cells(maps, activity.document.graph[node_id].name)

    @property
    def _shows_example(self) -> bool:
        return self.bench.selection.focus.probe is None

    def _show_nothing(self, reason: str) -> None:
        self.cancel()
        self.explain(reason)
        self.cancel("instant")
        self._activity = None

    def _show(self, activity: Activity) -> None:
        self._activity = activity
        plan, classes = activity.document.plan, activity.document.data.schema.classes
        self.offer({node_id: _heading(plan, node_id) for node_id in activity.maps})
        for node_id, mosaic in self.mosaics.items():
            maps = activity.maps[node_id]
            if _is_picture(plan, node_id):
                mosaic.show_pictures(maps[None])
                name = "example" if self._shows_example else plan.graph[node_id].name
                self.names[node_id].setText(name)
            else:
                named = plan.graph[node_id] in plan.outputs and len(maps) == len(classes) <= 12
                captions = classes if named else ()
                mosaic.show_numbers(maps[:, None], captions, activity.scales[node_id])
        self.show_selection()
        self.point_again()

    def read_out(self, node_id: str, spot: Spot | None) -> None:
        """Outline the receptive field of a cell, and read out its number."""
        self.fields = {}
        if (activity := self._activity) is None or spot is None:
            self.readout.say(EXAMPLE_HINT if self._shows_example else HINT)
            self.readout.show_scale(0)
        else:
            plan, cell = activity.document.plan, (spot.tile, spot.row, spot.column)
            self.fields = receptive_fields(plan, node_id, Box.at(*cell))
            name = unit_name(plan.graph, node_id, cell[: len(plan.shapes[node_id])])
            text = f"{name} = {on_screen(activity.maps[node_id][cell], 4)}"
            for node in plan.graph.inputs:
                seen = self.fields.get(node.id)
                if seen and node.id != node_id and _is_picture(plan, node.id):
                    text += f", from {len(seen.rows)}×{len(seen.columns)} pixels of {node.name}"
            self.readout.say(text)
            self.readout.show_scale(self.mosaics[node_id].scale)
        for each, mosaic in self.mosaics.items():
            mosaic.outline(partial(_part, self.fields.get(each)))


def _activity(document: Document, picture: Array) -> Activity:
    values = document.model().read(picture[None], document.plan.shapes)
    maps = {
        key: each.reshape(*each.shape[1:], 1, 1) if each.ndim == 2 else each[0]
        for key, each in values.items()
    }
    scales = {
        key: 1 if ACTIVATIONS[document.graph[key].activation].bounded else largest_size(each)
        for key, each in maps.items()
    }
    return Activity(document, maps, scales)


def _part(field: Box | None, tile: int) -> Box | None:
    return field if field and tile in field.channels else None


def _is_picture(plan: Plan, node_id: str) -> bool:
    shape = plan.shapes[node_id]
    return isinstance(plan.graph[node_id].kind, Input) and len(shape) == 3 and shape[0] in (1, 3)


def _heading(plan: Plan, node_id: str) -> Heading:
    shape: Shape = plan.shapes[node_id]
    name, detail = plan.graph[node_id].name, shape_text(shape)
    if len(shape) == 1:
        width = 44 if shape[0] <= 128 else 110
        return Heading(name, count(shape[0], "unit"), width, smallest_tile=3, largest_tile=44)
    if shape[0] <= 16:
        return Heading(name, detail, 58 if shape[0] <= 6 else 80)
    return Heading(name, detail, 152, smallest_tile=30 if shape[1] > 16 else 16)
