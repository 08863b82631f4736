"""The step table laid out for working by hand, on the screen or on paper."""

import html
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np

from playground.course.calculations import working_order
from playground.document.document import Document
from playground.document.edits import reset
from playground.document.lesson import Blank
from playground.engine.objective import loss_name
from playground.explain.steps.answer_key import AnswerKey, Entry
from playground.explain.steps.single_unit import is_single_unit
from playground.graph.model import WeightRef
from playground.graph.names import weight_name
from playground.nn.activations import ACTIVATIONS
from playground.nn.losses import LOSSES
from playground.nn.optimisers import OPTIMISERS
from playground.numerals import on_screen
from playground.ui.views.steps.table import OF_PERCEPTRON, column_heading

GIVEN = ("input", "target")
MOST_ACROSS = 12  # a wider table of few rows is turned on its side


class Cell(NamedTuple):
    place: Blank
    value: Entry
    given: bool  # it comes from the data, and is not worked out

    @property
    def text(self) -> str:
        return "" if self.value is None else on_screen(self.value)


class Sheet(NamedTuple):
    across: list[str]
    down: list[str]
    cells: list[list[Cell]]

    def turned(self) -> "Sheet":
        down = [heading.replace("\n", " ") for heading in self.across]
        cells = [list(line) for line in zip(*self.cells, strict=True)]
        return Sheet([f"Row {name}" for name in self.down], down, cells)


def sheet_of(document: Document, key: AnswerKey, blanks: Collection[Blank]) -> Sheet:
    """A single unit gets the perceptron's short table, unless a blank lies outside it."""
    single, asked = is_single_unit(document.plan), {blank.column for blank in blanks}
    kinds = {*OF_PERCEPTRON, *(() if single else ("error", "delta"))}
    shown = [
        (number, column)
        for number in working_order(key)
        if (column := key.columns[number]).kind in kinds or column.name in asked
    ]
    sheet = Sheet(
        [column_heading(column, single, key.columns) for _, column in shown],
        [str(number + 1) for number in range(len(key.rows))],
        [
            [Cell(Blank(row, each.name), entries[n], each.kind in GIVEN) for n, each in shown]
            for row, entries in enumerate(key.rows, 1)
        ],
    )
    return sheet.turned() if len(shown) > max(MOST_ACROSS, len(key.rows)) else sheet


def as_html(document: Document, sheet: Sheet, blanks: Collection[Blank], solved: bool) -> str:
    """A worksheet. With no blanks of its own, all that is not given is left to work out."""

    def cell(each: Cell) -> str:
        asked = each.place in blanks if blanks else not each.given and each.value is not None
        text = f"<b>{each.text}</b>" if asked else each.text
        shade = "" if asked else " bgcolor='#eeeeee'"
        return f"<td align='center'{shade}>{text if solved or not asked else '&nbsp;'}</td>"

    def headings(names: Sequence[str]) -> str:
        return "".join(f"<th>{html.escape(n).replace(chr(10), '<br>')}</th>" for n in names)

    lines = [
        f"<tr>{headings([name])}{''.join(map(cell, line))}</tr>"
        for name, line in zip(sheet.down, sheet.cells, strict=True)
    ]
    return (
        f"<h2>{html.escape(document.title)}{' (solved)' if solved else ''}</h2>"
        + ("" if solved else f"<p>Name: {'_' * 40}</p>")
        + "".join(f"<p>{html.escape(line)}</p>" for line in _givens(document))
        + "<table width='100%' border='1' cellpadding='5' style='border-collapse: collapse; "
        + "border-color: #888888; margin-top: 8px'>"
        + f"<thead><tr>{headings(['', *sheet.across])}</tr></thead>"
        + f"{''.join(lines)}</table>"
    )


def _givens(document: Document) -> list[str]:
    """All that the table cannot be worked out without."""
    start, settings, plan = reset(document), document.settings, document.plan
    weights = [
        f"{weight_name(plan.graph, ref).replace('->', '→')}\N{NBSP}=\N{NBSP}"
        + on_screen(float(start.weights[key][cell]))
        + ("" if plan.trainable[plan.position(ref)] else " (frozen)")
        for key, slot in plan.slots.items()
        for cell in np.ndindex(slot.shape)
        if (ref := WeightRef(key, cell)) and (slot.exists is None or slot.exists[cell])
    ]
    units = [
        f"{node.name}: {ACTIVATIONS[node.activation].label}"
        for node in (*plan.graph.hidden, *plan.outputs)
    ]
    rule = [
        f"Learning rate α = {on_screen(settings.learning_rate)}",
        f"loss: {LOSSES[loss_name(plan, settings.loss)].label}",
        f"optimiser: {OPTIMISERS[settings.optimizer].label}",
        f"batch size: {settings.batch_size or 'the whole set'}",
    ]
    return [
        f"{'; '.join(rule)}.",
        f"Activations. {'; '.join(units)}.",
        f"Starting weights. {'; '.join(weights)}.",
    ]
