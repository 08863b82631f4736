"""The picture of a sliding window: input, output, and the arithmetic at one place."""

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QGridLayout, QSizePolicy, QWidget

from playground.arrays import Array
from playground.explain.pictures.sliding import FEW_TERMS, Slide, size_formula
from playground.nn.layers import shape_text
from playground.ui.cell_grid import CellGrid
from playground.ui.colours import largest_size
from playground.ui.line import Line
from playground.ui.pixels import fitted_font
from playground.ui.readout import Readout
from playground.ui.theme import zoomed
from playground.ui.widgets import Grow, column, label

COLOURS = ("red", "green", "blue")


class Stage(QWidget):
    """`part` is the channel whose numbers are shown or, of a colour photo, the colour."""

    steered = Signal()  # the user has put the window somewhere

    def __init__(self) -> None:
        super().__init__()
        self.input = CellGrid("Input", "Click or use the arrow keys to move the window.", 1)
        self.output = CellGrid("Output", "Click or use the arrow keys to see how a cell is made.")
        self.patch = CellGrid("Under the window", "The numbers under the window.", 2.2)
        self.filter = CellGrid(
            "Filter", "Click a weight and type a number, such as -1 or 1/9.", 2.2
        )
        self.filter.editable = True
        self.input.moved.connect(self._steer_by_input)
        self.output.moved.connect(self._steer)
        self._titles = [Line(centred=True) for _ in range(4)]
        self.working = label(role="muted", wrap=True, centred=True)
        self.working.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.result, self.formula = Line("heading", centred=True), Readout()
        grid = QGridLayout()
        grid.setVerticalSpacing(0)
        grid.setHorizontalSpacing(16)
        parts = (self.input, self.output, self.patch, self.filter)
        for number, (title, part) in enumerate(zip(self._titles, parts, strict=True)):
            down, across = divmod(number, 2)
            grid.addWidget(title, 2 * down, across)
            grid.addWidget(part, 2 * down + 1, across)
            grid.setColumnStretch(across, 1)
        grid.setRowStretch(1, 8)
        grid.setRowStretch(3, 5)
        self.setLayout(column(Grow(grid), self.working, self.result, self.formula, spacing=2))
        self.slide: Slide | None = None
        self.place = (0, 0)  # of the window: the output's row and column
        self.playing = False
        self._colour = self._channel = 0
        self._input_scale = 1.0

    def show_slide(self, slide: Slide, part: int, on_picture: bool, absolute: bool) -> None:
        """`on_picture` says that the input runs from 0 for black to 1 for white."""
        before, self.slide = self.slide, slide
        (colours, channels), shape = slide.inputs.shape[:2], slide.output.shape
        self._colour, self._channel = (part, 0) if colours > 1 else (0, min(part, channels - 1))
        padded = slide.padded(slide.border)
        self.input.border = slide.windows[0].border, slide.windows[1].border
        self._input_scale = largest_size(slide.inputs[:, self._channel])
        if on_picture:
            self.input.show_picture(padded[:, 0] if colours > 1 else padded[0], part)
        else:
            shades = slide.padded(np.nan)[self._colour, self._channel]
            self.input.show_numbers(padded[self._colour, self._channel], shades=shades)
        if absolute:
            self.output.show_picture(np.abs(slide.output), self._colour)
        else:
            self.output.show_numbers(slide.output[self._colour])
        self.formula.show_scale(None if absolute else largest_size(slide.output[self._colour]))
        self.filter.editable = (weights := slide.weights) is not None
        if weights is not None:
            self.filter.show_numbers(weights[self._channel], 1.3 * largest_size(weights))
        self._name_parts(slide, absolute)
        self._fit_working()
        if not (before and before.node.id == slide.node.id and before.output.shape == shape):
            self.place = _liveliest(slide.output[self._colour])
        self.go_to(*self.place)

    def show_failure(self, reason: str) -> None:
        self.slide = None
        for grid in (self.output, self.patch, self.filter):
            grid.show_numbers(np.full((1, 1), np.nan))
            grid.outline()
        self._write(reason, "")
        self.formula.say("")

    def advance(self) -> None:
        """Move the window to its next place, in reading order."""
        if self.slide:
            _, height, width = self.slide.output.shape
            following = self.place[0] * width + self.place[1] + 1
            self.go_to(*divmod(following % (height * width), width))

    def go_to(self, row: int, column: int) -> None:
        if (slide := self.slide) is None:
            return
        self.place = self.output.cursor_at = (row, column)
        colour, scale = self._colour, 1.6 * self._input_scale
        self.input.outline(*slide.under(row, column))
        self.output.outline(range(row, row + 1), range(column, column + 1), hide_rest=self.playing)
        self.patch.show_numbers(slide.patch(colour, row, column)[self._channel], scale)
        self._write(*slide.working(colour, self._channel, row, column))
        if slide.weights is None:
            self.filter.show_numbers(slide.output[colour, row, column].reshape(1, 1), scale)

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_working()

    def _write(self, working: str, result: str) -> None:
        self.working.setText(working)
        self.result.setText(result)

    def _fit_working(self) -> None:
        """Keep room for the longest sum, so that nothing jumps as the window slides."""
        long = self.slide is not None and self.slide.patch(0, 0, 0)[0].size > FEW_TERMS
        size = min(max(self.width() // 64, 10 if long else 12), zoomed(18))
        self.working.setFont(fitted_font(size))
        self.result.setFont(fitted_font(max(size, 13), bold=True))
        lines = 4 if long else 2
        self.working.setFixedHeight(self.working.fontMetrics().lineSpacing() * lines + 2)

    def _name_parts(self, slide: Slide, absolute: bool) -> None:
        colours, channels, height, width = slide.inputs.shape
        channel = f", channel {self._channel + 1}" * (channels > 1)
        part = f", {COLOURS[self._colour]}" if colours > 1 else channel
        borders = {cells for window in slide.windows for cells in window.border}
        padding = ", padded unevenly" if len(borders) > 1 else f", padded by {max(borders)}"
        titles = (
            f"Input, {height}×{width}{padding * any(borders)}",
            f"Output, {shape_text(slide.output.shape[1:])}{', as absolute values' * absolute}",
            f"Under the window{part}",
            "→ result" if slide.weights is None else "× filter (click a cell and type)",
        )
        for title, text in zip(self._titles, titles, strict=True):
            title.setText(text)
        formulas = dict.fromkeys(map(size_formula, slide.windows, (height, width)))
        sides = f"Side: {'  by  '.join(formulas)}"
        self.formula.say("Each cell by itself, so the size stays." if slide.activation else sides)

    def _steer_by_input(self, row: int, column: int) -> None:
        """Put the window's middle as near to a cell of the padded input as it can go."""
        if self.slide:
            reach, stride = np.transpose([(each.reach, each.stride) for each in self.slide.windows])
            nearest = (np.array([row, column]) - (reach - 1) // 2) // stride
            self._steer(*nearest.clip(0, np.subtract(self.slide.output.shape[1:], 1)).tolist())

    def _steer(self, row: int, column: int) -> None:
        self.steered.emit()
        self.go_to(row, column)


def _liveliest(output: Array) -> tuple[int, int]:
    """A first place for the window: off the edge, where there is more to see than zeros."""
    sizes = np.nan_to_num(np.abs(output))
    sizes[[0, -1]] = sizes[:, [0, -1]] = 0
    row, column = np.unravel_index(sizes.argmax(), sizes.shape)
    return int(row), int(column)
