"""An encoder's table of hidden codes, above the error of each output over time."""

from collections.abc import Iterator, Sequence

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from playground.arrays import Array
from playground.document.document import Document
from playground.explain.spaces import hidden
from playground.explain.spaces.plane import Bounds
from playground.explain.surface.descent import descent_of
from playground.explain.wording import output_names
from playground.live.evaluations import checkpoint
from playground.live.workbench import Workbench
from playground.numerals import fixed, on_screen
from playground.topics.encoders.codes import Codes, as_bits, codes_of, output_errors
from playground.training.timeline import Timeline
from playground.ui.chart.axes import epoch_range, rounded_up
from playground.ui.chart.canvas import Chart, Layer
from playground.ui.chart.decisions import heat_stops
from playground.ui.chart.legend import Key, Legend
from playground.ui.chart.marks import Mark, draw_marks
from playground.ui.chart.strokes import stroke
from playground.ui.colours import class_colour, ramp_colour
from playground.ui.theme import font, theme
from playground.ui.widgets.controls import Grow, column, describe
from playground.ui.widgets.pixels import CENTRED

MOST_UNITS = 8  # the table has no room for more
ERROR_STEPS = 160

Found = tuple[Codes, list[str], Array, Array]  # and the outputs' names, epochs and errors


class CodeSheet(QWidget):
    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self.table = CodeTable()
        self.chart = Chart("The error of each output", movable=False, legend_width=104)
        self.chart.titles = ("Epoch", "Σ (T − O)²")
        self.errors = OutputErrors(self.chart, bench)
        self.chart.layers = [self.errors]
        self.setLayout(column(Grow(self.table), Grow(self.chart)))

    @staticmethod
    def compute(document: Document, layer: hidden.Layer, timeline: Timeline) -> Found:
        descent = descent_of(document, timeline, ERROR_STEPS, checkpoint)
        errors = output_errors(document, descent.vectors)
        return codes_of(document, layer), output_names(document), descent.epochs, errors

    def rows(self) -> Iterator[Sequence[object]]:
        if self.table.codes:
            yield from code_rows(self.table.codes)
            yield from ((), ["epoch", *(f"SSE of {name}" for name in self.errors.names)])
            yield from np.column_stack([self.errors.epochs, self.errors.values]).tolist()

    def show_result(self, result: Found) -> None:
        self.table.codes, names, epochs, errors = result
        self.errors.names, self.errors.epochs, self.errors.values = names, epochs, errors
        highest = errors[np.isfinite(errors)].max(initial=0.01)
        self.chart.home = Bounds(*epoch_range(epochs, False), 0, rounded_up(highest))
        self.table.update()
        self.chart.update()


class CodeTable(QWidget):
    def __init__(self) -> None:
        super().__init__()
        describe(
            self, "Hidden codes", "Each pattern's hidden values, and the code that they round to"
        )
        self.codes: Codes | None = None

    def paintEvent(self, event: QPaintEvent) -> None:
        if self.codes is None:
            return
        rows = list(code_rows(self.codes, MOST_UNITS))
        widths = np.array([2, *[1] * (len(rows[0]) - 3), 1.3, 1.3])
        edges = (np.cumsum([0, *widths]) * self.width() / widths.sum()).tolist()
        height, stops = self.height() / len(rows), heat_stops()
        with QPainter(self) as painter:
            fitting = min(0.65 * height, 2 * edges[1] / (len(rows) * 2 + 1), edges[1] / 7.5)
            painter.setFont(font(round(min(max(fitting, 10), 18) / theme().zoom)))
            for row, place in np.ndindex(len(rows), len(widths)):
                value = rows[row][place]
                left, right = edges[place : place + 2]
                cell = QRectF(left, row * height, right - left - 1, height - 1)
                if not isinstance(value, str):
                    painter.fillRect(cell, ramp_colour(min(max(value, -1), 1) / 2 + 0.5, stops))
                painter.setPen(theme().text if row else theme().muted)
                text = value if isinstance(value, str) else fixed(value, 2)
                painter.drawText(cell, CENTRED, text)


class OutputErrors(Layer):
    names: Sequence[str] = ()
    epochs: Array = np.zeros(1)
    values: Array = np.zeros((1, 0))  # (epochs, outputs)

    def paint(self, painter: QPainter) -> None:
        row = self._row()
        for number, errors in enumerate(self.values.T):
            pixels = self.chart.axes.to_pixels(np.column_stack([self.epochs, errors]))
            stroke(painter, [pixels], class_colour(number), 1.3)
            draw_marks(painter, Mark(class_colour(number).name(), radius=3), pixels[[row]])

    def legend(self) -> Legend:
        row = self._row()
        keys = (
            Key(name, Mark(class_colour(number).name(), "line"), on_screen(error, 2))
            for number, (name, error) in enumerate(zip(self.names, self.values[row], strict=True))
        )
        return [Key("Epoch", value=f"{self.epochs[row]:,.0f}"), *keys]

    def _row(self) -> int:
        if self.chart.mouse is None:
            return -1
        return int(np.abs(self.epochs - self.chart.axes.to_data(self.chart.mouse)[0]).argmin())


def code_rows(codes: Codes, most_units: int | None = None) -> Iterator[list[str | float]]:
    yield ["Input", *codes.names[:most_units], "Code", "Its output"]
    for inputs, values, bits, recalled in zip(
        codes.inputs, codes.hidden, codes.bits, codes.recalled, strict=True
    ):
        # Spaces keep a spreadsheet from reading the bits as one number.
        code = " ".join(bits[:most_units])
        yield [" ".join(as_bits(inputs)), *values[:most_units].tolist(), code, float(recalled)]
