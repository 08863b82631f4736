"""The controls around the sliding window. They edit an ordinary node of the open network."""

from functools import partial

import numpy as np
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QHideEvent, QKeyEvent
from PySide6.QtWidgets import QSizePolicy

from playground.document.document import Document
from playground.document.edits import with_weights
from playground.document.options import with_options
from playground.errors import PlaygroundError
from playground.explain.pictures.filters import FILTERS, filter_name, with_filter
from playground.explain.pictures.sliding import Slide, maker_of, slide_of, sliding_nodes
from playground.fields import fields_of
from playground.graph.model import WeightRef
from playground.live.selection import UnitRef
from playground.live.workbench import Workbench
from playground.nn.layers import Convolution, Pooling
from playground.ui.panel import Numbers, View, numbered_cells
from playground.ui.theme import icon, theme, zoomed
from playground.ui.views.shown_picture import shift_buttons
from playground.ui.views.sliding.pictures import PictureChoice
from playground.ui.views.sliding.stage import COLOURS, Stage
from playground.ui.widgets.controls import Choice, Grow, check_box, column, label, row, tool_button
from playground.ui.widgets.forms import NumberField
from playground.ui.widgets.job import attempt

SLOWEST, FASTEST = 900, 50  # milliseconds at each place
WHOLE_MAP = 30_000  # milliseconds, where those limits allow


class SlidingView(View):
    """Convolution, ReLU and pooling one place at a time, with filters to choose or type."""

    name, title = "sliding", "Sliding"
    pane, needs_working_network = "below", False
    training_interval, shows_layers = 200, True

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.stage = self.exhibit = Stage()
        self.stage.steered.connect(partial(self._play, False))
        self.stage.filter.typed.connect(self._set_weight)
        self.stage.input.typed.connect(self._set_pixel)
        self._timer = QTimer(self)
        self._timer.timeout.connect(self.stage.advance)
        self.pictures = PictureChoice(self, self._picture_chosen)
        self.step = Choice("Step", "The layer whose window slides", {}, self._select)
        self.map = Choice("Map", "The map that is being made", {}, self._select)
        tip = "The colour whose numbers are written out"
        self.part = Choice("Colour shown", tip, {}, lambda _: self._restage())
        self.play = tool_button(
            "play", "Slide the window, or stop it", lambda: self._play(not self._timer.isActive())
        )
        forward = tool_button(
            "step-forward", "Move the window to its next place", self.stage.advance
        )
        classics = {"": "Own weights"} | {name: each.label for name, each in FILTERS.items()}
        self.classic = Choice(
            "Filter", "Make this filter a classic one", classics, self._set_filter
        )
        methods, choose = fields_of(Pooling)["method"].choices, partial(self._set, "method")
        self.method = Choice("Method", "What is kept of each window", methods, choose)
        self.absolute = check_box(
            "Absolute",
            "Show the output as a picture of absolute values, from 0 for black to 1 for white",
            self._restage,
        )
        self.fields: dict[str, NumberField] = {}
        settings = row(Grow(self.classic), Grow(self.method), spacing=4)
        for name in ("size", "stride", "padding"):
            field = fields_of(Convolution)[name]
            self.fields[name] = NumberField(
                field.label, field.help, partial(self._set, name), field.read
            )
            self.fields[name].setFixedWidth(zoomed(34))
            settings.addWidget(label(name.title(), "caption"))
            settings.addWidget(self.fields[name])
        for choice in (self.step, self.map, self.part, self.classic):
            choice.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
            choice.setMinimumWidth(60)
        self.back = tool_button(
            "arrow-left", "Back to all the maps (Esc)", lambda: self.referred.emit("maps", None)
        )
        pictures = row(self.pictures.choice, *self.pictures.extras, self.absolute, spacing=4)
        what = row(self.back, Grow(self.step), Grow(self.map), self.play, forward, pictures)
        settings.addWidget(self.part, 1)
        settings.addLayout(row(*shift_buttons(self.pictures.shift), spacing=0))
        self.setLayout(column(what, settings, Grow(self.stage), spacing=3))
        self._followed: UnitRef | None = None
        self.keep(self.step, self.absolute)
        self.listen(bench.selection.changed, self.hurry)  # it keeps up with the pen
        self.listen(bench.opened, self._start_afresh)

    @staticmethod
    def suits(document: Document) -> bool:
        return document.data.schema.pictures and bool(sliding_nodes(document))

    def take_up(self, cell: tuple[int, int] | None) -> None:
        """Slide over the picture that the maps showed, from the cell that was clicked."""
        self.stage.wanted_place, self._followed = cell, None
        self.pictures.choose("example")
        self.cancel()
        self.draw_now()
        self.stage.output.setFocus()
        self._play(True)

    def draw(self, document: Document) -> None:
        self._follow_selection(document)
        node_id, number = self.step.key, self.map.currentIndex()
        kind = document.graph[node_id].kind
        for name, field in self.fields.items():
            field.show_value(getattr(kind, name))
        pooling = isinstance(kind, Pooling)
        self.method.setVisible(pooling)
        self.method.select(getattr(kind, "method", None))
        self.classic.setVisible(not pooling)
        if (picture := self.pictures.of(document)) is not None:
            compute = partial(attempt, slide_of, document, node_id, number, picture)
            self.evaluate_if_new(
                (*document.substance, node_id, number, picture), compute, self._show
            )

    def table(self) -> Numbers:
        yield ("colour", "row", "column", "output")
        if self.stage.slide:
            yield from numbered_cells(self.stage.slide.output)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() == Qt.Key.Key_Escape:
            self.back.click()
        else:
            super().keyPressEvent(event)

    def hideEvent(self, event: QHideEvent) -> None:
        super().hideEvent(event)
        self._play(False)

    def _start_afresh(self) -> None:
        self._play(False)
        self.stage.show_failure("")
        for choice in (self.step, self.map, self.part):
            choice.setCurrentIndex(0)
        self.pictures.choose("example")

    def _follow_selection(self, document: Document) -> None:
        self.step.offer({node.id: node.name for node in sliding_nodes(document)})
        unit = self.bench.selection.focus.unit
        maker = maker_of(document, unit.node) if unit and unit != self._followed else None
        if maker:
            self.step.select(maker)
        node = document.graph[self.step.key]
        maps = document.plan.shapes.get(node.id, (getattr(node.kind, "filters", 1),))[0]
        self.map.offer({str(number): f"Map {number + 1}" for number in range(maps)})
        if unit and maker:
            self.map.select(str(unit.number))
        self._followed = unit

    def _select(self, _: str) -> None:
        """Going on to another step keeps the map, so that one can follow it through."""
        node_id, number = self.step.key, self.map.currentIndex()
        maps = self.bench.document.plan.shapes.get(node_id, (1,))[0]
        self.bench.selection.select_unit(node_id, min(number, maps - 1))
        self.invalidate()

    def _show(self, result: Slide | PlaygroundError) -> None:
        if isinstance(result, PlaygroundError):
            self.classic.setEnabled(False)
            self.stage.show_failure(str(result))
            return
        parts = COLOURS[: len(result.inputs)]
        self.part.offer({part: part.capitalize() for part in parts})
        self.part.setVisible(len(parts) > 1)
        self.classic.setEnabled(result.weights is not None)
        self.classic.select("" if result.weights is None else filter_name(result.weights))
        self._timer.setInterval(int(np.clip(WHOLE_MAP / result.output[0].size, FASTEST, SLOWEST)))
        self._restage(result)

    def _restage(self, slide: Slide | None = None) -> None:
        if slide := slide or self.stage.slide:
            typed = self.pictures.is_typed
            self.stage.input.editable = typed and slide.on_picture
            part, absolute = self.part.currentIndex(), self.absolute.isChecked()
            self.stage.show_slide(slide, part, slide.on_picture and not typed, absolute)

    def _picture_chosen(self) -> None:
        self.absolute.setChecked(self.pictures.is_photo)
        self.invalidate()

    def _play(self, playing: bool) -> None:
        self.play.setIcon(icon("pause" if playing else "play", theme().muted))
        if playing:
            self._timer.start()
        else:
            self._timer.stop()

    def _set(self, name: str, value: object) -> None:
        option = {f"{self.bench.document.graph[self.step.key].name}.{name}": value}
        self.bench.apply(f"Change the {name}", lambda document: with_options(document, option))

    def _set_filter(self, name: str) -> None:
        if name and self._has_filters():
            edit = partial(
                with_filter, node_id=self.step.key, number=self.map.currentIndex(), name=name
            )
            if self.bench.apply("Choose a filter", edit) and name.startswith("sobel"):
                self.absolute.setChecked(not self.pictures.is_typed)

    def _set_weight(self, row: int, column: int, value: float) -> None:
        if self._has_filters() and (slide := self.stage.slide):
            cell = (self.map.currentIndex(), self.stage.channel, row, column)
            typed = {WeightRef(slide.node.key("filters"), cell): value}
            self.bench.apply("Type a weight", lambda document: with_weights(document, typed))

    def _has_filters(self) -> bool:
        """A layer that is too large for the network's own pictures has no weights to set."""
        node = self.bench.document.graph[self.step.key]
        if not (fits := node.id in self.bench.document.plan.shapes):
            reason = f"{node.name} does not fit the network's pictures."
            self.bench.failed.emit(PlaygroundError(reason))
        return fits

    def _set_pixel(self, row: int, column: int, value: float) -> None:
        if slide := self.stage.slide:
            down, across = slide.windows
            self.pictures.set_cell(row - down.padding, column - across.padding, value)
