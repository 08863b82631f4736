"""The rows of controls above the plane: tools, extra features, and the choice of axes."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QToolButton, QWidget

from playground.arrays import Array
from playground.data.dataset import SETS, Dataset, Schema
from playground.document.document import Document
from playground.document.features import Extra, node_of, usual_extras, with_extra_toggled
from playground.document.locks import locks_of
from playground.document.painting import can_paint, with_new_class, without_points
from playground.explain.spaces.boundary import mean_input, telling_inputs
from playground.explain.spaces.plane import Plane, Ruler
from playground.explain.wording import input_names
from playground.live.workbench import Workbench
from playground.ui.theme import font, theme
from playground.ui.views.boundary.brush import Brush, Tool
from playground.ui.widgets.controls import (
    STRETCH,
    Choice,
    button,
    describe,
    label,
    row,
    tool_button,
)
from playground.ui.widgets.forms import NumberField

TOOLS: dict[Tool, tuple[str, str]] = {
    "look": ("cursor-default-outline", "Look: drag to pan, scroll to zoom, click to try an input"),
    "paint": ("brush", "Paint points"),
    "move": ("cursor-move", "Move points"),
    "erase": ("eraser", "Erase points"),
}
MOST_EXTRAS = 5
NEW_CLASS = "new"


class BrushControls(QWidget):
    """The tools, followed by the options of the one in use."""

    def __init__(self, bench: Workbench, brush: Brush, changed: Callable[[], object]) -> None:
        super().__init__()
        self._bench, self._brush, self._changed = bench, brush, changed
        self.tools = {
            tool: tool_button(picture, tip, partial(self._take, tool), checkable=True)
            for tool, (picture, tip) in TOOLS.items()
        }
        self.answer = Choice("Class", "The class of new points", {}, self._choose_class).fitted()
        self.value = NumberField("Value", "The target value of new points", self._choose_value)
        self.value.setFixedWidth(64)
        sets = {str(code): f"{name} set" for code, name in enumerate(SETS)}
        self.into = Choice("Set", "The set that new points join", sets, self._choose_set)
        self.erase_all = button("Erase all", "Start from an empty plane", self._erase_all)
        options = (self.answer, self.value, self.into, self.erase_all)
        self.answer.setMaximumWidth(120)
        self.setLayout(row(*self.tools.values(), *options, spacing=2))
        self._shown: object = None

    def follow(self, document: Document) -> None:
        brush, schema, possible = self._brush, document.data.schema, can_paint(document)
        possible &= "data" not in locks_of(document)
        if not possible:
            brush.tool = "look"
        if schema.classes and brush.answer not in range(len(schema.classes)):
            brush.answer = 0
        if (shown := (brush.tool, brush.answer, schema, possible)) == self._shown:
            return
        self._shown = shown
        self.setVisible(possible)
        for tool, toggle in self.tools.items():
            toggle.setChecked(tool == brush.tool)
        painting = brush.tool == "paint"
        classes = {str(number): f"class {name}" for number, name in enumerate(schema.classes)}
        room = len(classes) < len(theme().classes)
        self.answer.offer(classes | ({NEW_CLASS: "new class"} if room else {}))
        self.answer.select(f"{brush.answer:.0f}")
        self.answer.setVisible(painting and bool(classes))
        self.value.show_value(Ruler.at(schema.target_scaling, 0).of(brush.answer))
        self.value.setVisible(painting and not classes and schema.size == 2)
        self.into.setVisible(painting)
        self.erase_all.setVisible(brush.tool == "erase")
        looking = brush.tool == "look"
        brush.chart.setCursor(Qt.CursorShape.ArrowCursor if looking else Qt.CursorShape.CrossCursor)

    def _take(self, tool: Tool) -> None:
        self._brush.tool, self._shown = tool, None
        self._changed()

    def _choose_class(self, key: str) -> None:
        if key == NEW_CLASS:
            self._bench.apply("Add a class", with_new_class)
            key = str(len(self._bench.document.data.schema.classes) - 1)
        self._brush.answer = int(key)
        self._changed()

    def _choose_value(self, value: float) -> None:
        mean, deviation = Ruler.at(self._bench.document.data.schema.target_scaling, 0)
        self._brush.answer = (value - mean) / deviation

    def _choose_set(self, key: str) -> None:
        self._brush.into = int(key)
        self._changed()

    def _erase_all(self) -> None:
        rows = np.arange(len(self._bench.document.dataset.answers))
        self._bench.apply("Erase all points", partial(without_points, erased=rows))
        self._take("paint")


class ExtraToggles(QWidget):
    """A button for each usual feature of the inputs on show."""

    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self._bench = bench
        self._extras: list[Extra] = []
        self._shown: object = None
        self.toggles = [QToolButton() for _ in range(MOST_EXTRAS)]
        for number, toggle in enumerate(self.toggles):
            toggle.hide()  # until `follow` gives it a feature
            toggle.setCheckable(True)
            toggle.setFont(font(12))
            toggle.clicked.connect(partial(self._toggle, number))
        look = theme()
        self.setStyleSheet(
            f"QToolButton {{ padding: 1px 0; color: {look.muted}; background: {look.field}; }}"
            f"QToolButton:checked {{ color: {look.on_accent}; background: {look.accent}; }}"
        )
        self.setLayout(row(*self.toggles, spacing=3))

    def follow(self, document: Document, plane: Plane) -> None:
        if self._shown == (document.graph, plane.axes):
            return
        self._shown = (document.graph, plane.axes)
        self._extras = usual_extras(document.graph, tuple(sorted(plane.axes)))
        for number, toggle in enumerate(self.toggles):
            toggle.setVisible(number < len(self._extras))
        for toggle, extra in zip(self.toggles, self._extras, strict=False):
            toggle.setText(text := extra.label(document.graph))
            describe(toggle, text, f"Give the first layer {text} as an extra input")
            toggle.setChecked(node_of(document.graph, extra) is not None)

    def _toggle(self, number: int, _: bool = False) -> None:
        extra, self._shown = self._extras[number], None
        text = self.toggles[number].text()
        self._bench.apply(f"Switch {text}", partial(with_extra_toggled, extra=extra))


class PlaneControls(QWidget):
    """With more than two inputs, which plane is shown; with several targets, which of them.

    Long names need the whole row, so `held` is left for the owner to place.
    """

    def __init__(self, changed: Callable[[], object]) -> None:
        super().__init__()
        self._changed = changed
        self.across = Choice("Across", "The input that runs across", {}, self._chosen)
        self.up = Choice("Up", "The input that runs upward", {}, self._chosen)
        self.held = Choice(
            "Other inputs",
            "What the other inputs are held at. Click an example to pass through it.",
            {"mean": "others at their mean", "probe": "others as clicked"},
            self._chosen,
        )
        self.target = Choice("Target", "Which target is shown", {}, self._chosen)
        self._of_inputs = (self.up, label("against", "muted"), self.across, self.held)
        for choice in (self.across, self.up, self.target):
            choice.fitted().setMinimumWidth(60)
        self.setLayout(row(*self._of_inputs[:-1], self.target, STRETCH, spacing=4))
        self._schema: Schema | None = None
        self._axes = (0, 1)

    def follow(self, document: Document, probe: Array | None) -> Plane:
        schema = document.data.schema
        if schema != self._schema:
            self._offer(schema, document.dataset)
        if self.held.key == "probe" and probe is not None:
            return Plane(self._axes[: schema.size], tuple(probe.tolist()))
        return Plane(self._axes[: schema.size], mean_input(document.dataset))

    def _offer(self, schema: Schema, dataset: Dataset) -> None:
        if self._schema is None or input_names(self._schema) != input_names(schema):
            self._axes = telling_inputs(dataset)
        self._schema = schema
        for choice, axis in zip((self.across, self.up), self._axes, strict=True):
            choice.offer({str(number): name for number, name in enumerate(input_names(schema))})
            choice.select(str(axis))
        targets = () if schema.classes else schema.target_names
        self.target.offer({str(number): name for number, name in enumerate(targets)})
        for control in self._of_inputs:
            control.setVisible(schema.size > 2)
        self.target.setVisible(len(targets) > 1)
        self.setVisible(schema.size > 2 or len(targets) > 1)

    def _chosen(self, _: str) -> None:
        across, up = int(self.across.key), int(self.up.key or 1)
        # Choosing the other axis's input swaps the two.
        self._axes = (self._axes[1], self._axes[0]) if across == up else (across, up)
        for choice, axis in zip((self.across, self.up), self._axes, strict=True):
            choice.select(str(axis))
        self._changed()
