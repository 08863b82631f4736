"""The arithmetic of the update under way."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QEvent, Qt, QUrl
from PySide6.QtWidgets import QLabel, QSizePolicy, QTextBrowser, QWidget

from playground.analysis.answer_key import CLEAN_DIGITS, recent_key, upcoming_key
from playground.analysis.convergence import Verdict, verdict_on
from playground.analysis.phases import Moment
from playground.analysis.update import next_update
from playground.analysis.worked.story import Story, Subject, has_happened, story_of
from playground.analysis.worked.terms import Unit, as_plain_text
from playground.document.document import Document
from playground.errors import PlaygroundError
from playground.live.evaluations import checkpoint
from playground.live.selection import UnitRef
from playground.live.workbench import Workbench
from playground.training.stopping import is_perceptron
from playground.ui.panel import View
from playground.ui.theme import font, theme
from playground.ui.views.steps.table import TableView
from playground.ui.views.steps.typesetting import footnote_html, lines_html, phases_html
from playground.ui.widgets import Choice, column, describe, label, row, tool_button

DIGITS = (3, 4, 6, 9, 12)
MOST_PREVIEWED = 2_000_000  # weights; a larger network works nothing out until it is stepped
ROOMY = 420  # pixels of height, from which the type is larger, as for a projector
_HINT = "Press Step to work through it, or select a unit or a link to see its numbers."


class Shown(NamedTuple):
    moment: Moment | None  # None for a look ahead at an update that has not begun
    story: Story
    selected: bool


class Steps(View):
    """Every formula of an update, first in symbols and then in numbers."""

    name, title, pane = "steps", "Steps", "below"
    training_interval = 120

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self.heading, self.verdict = label(role="muted"), label(wrap=True)
        self.heading.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.page = QTextBrowser(openLinks=False)
        describe(self.page, "Arithmetic", "Click a name to select that unit or weight")
        self.page.anchorClicked.connect(self._select)
        self.page.document().setDocumentMargin(2)
        self.phases = QLabel(textFormat=Qt.TextFormat.RichText, font=font(11))
        self.digits = Choice("Digits", "Significant digits", {}, lambda _: self.invalidate())
        self.digits.setMinimumWidth(88)
        self.check = tool_button(
            "approximately-equal",
            "Check each gradient numerically, by nudging its weight up and down",
            self.invalidate,
            checkable=True,
        )
        self._tools = QWidget(self)
        self._tools.setLayout(row(self.phases, self.digits, self.check, spacing=4))
        self._tools.hide()
        self.verdict.hide()
        self.setLayout(column(self.heading, self.verdict, self.page, spacing=1))
        self.shown: Shown | None = None
        self._precision = self._html = ""

    def tools(self) -> QWidget:
        return self._tools

    def table(self) -> Iterable[Sequence[object]]:
        """The answer key or, of a network too large for one, the lines on show."""
        document = self.bench.document
        if TableView.suits(document):
            key = recent_key(document, self.bench.timeline, checkpoint)
            return (key if key.rows else upcoming_key(document, 1)).as_table()
        rows = [
            [*map(as_plain_text, (name, term.symbols, term.numbers(int(self.digits.key)))), value]
            for name, term, value, *_ in (self.shown.story.lines if self.shown else ())
        ]
        return [["quantity", "formula", "numbers", "value"], *rows]

    def draw(self, document: Document) -> None:
        if document.settings.precision != self._precision:
            self._precision = document.settings.precision
            stored = CLEAN_DIGITS[np.dtype(self._precision)]
            self.digits.offer({str(each): f"{each} digits" for each in DIGITS if each <= stored})
            self.digits.select("9" if self._precision == "float64" else "4")
        focus, moment = self.bench.selection.focus, self.bench.stepper.moment
        subject = Subject(focus.nodes, focus.unit, focus.weights)
        options = (subject, int(self.digits.key), self.check.isChecked())
        # With nothing selected, a running network has only its symbols to show.
        running = self.bench.runner.order is not None and subject == Subject()
        state = (document.plan, document.settings) if running else (moment or document,)
        work = partial(_work_out, document, moment, *options)
        self.evaluate_if_new((*state, *options), work, self._show)
        if is_perceptron(document) and document.run and not document.data.schema.pictures:
            judge = partial(verdict_on, document, self.bench.timeline, checkpoint)
            inputs = (document.epoch, self.bench.timeline.last_edit(document).document)
            self.evaluate_if_new(inputs, judge, self._show_verdict, "verdict")
        else:
            self.cancel("verdict")
            self._show_verdict(None)

    def resizeEvent(self, event: QEvent) -> None:
        self.page.setFont(font(20 if self.height() >= ROOMY else 14))

    def _show(self, shown: Shown | str) -> None:
        if isinstance(shown, str):
            self.shown = None
            self._write("", "", footnote_html(shown))
            return
        self.shown = moment, story, selected = shown
        lines = story.lines
        worked = [has_happened(line, moment) if moment else selected for line in lines]
        fresh = [
            done and moment is not None and line.phase == moment.phase.kind
            for line, done in zip(lines, worked, strict=True)
        ]
        body = lines_html(lines, worked, fresh, int(self.digits.key))
        if moment:
            heading = f"{story.place}:  {story.given}"
        elif selected or self.bench.runner.order is None:
            heading = f"Next comes {story.place[0].lower()}{story.place[1:]}:  {story.given}"
        else:
            heading = "Training. Each update follows these rules."
        footnote = story.omitted if any(worked) else "" if moment else _HINT
        phases = phases_html(moment, moment.update.plan.graph) if moment else ""
        self._write(heading, phases, body + footnote_html(footnote))

    def _write(self, heading: str, phases: str, body: str) -> None:
        self.heading.setText(heading)
        self.phases.setText(phases)
        if body != self._html:
            self._html, place = body, self.page.verticalScrollBar().value()
            self.page.setHtml(body)
            self.page.verticalScrollBar().setValue(place)

    def _show_verdict(self, verdict: Verdict | None) -> None:
        self.verdict.setVisible(verdict is not None)
        if verdict and verdict.text != self.verdict.text():
            self.verdict.setText(verdict.text)
            colour = theme().good if verdict.converged else theme().warning
            self.verdict.setStyleSheet(f"color: {colour}")

    def _select(self, link: QUrl) -> None:
        subject = self.shown.story.lines[int(link.toString())].subject if self.shown else None
        if isinstance(subject, Unit):
            unit = UnitRef(subject.node, subject.cell[0])
            self.bench.selection.update(nodes=(subject.node,), unit=unit, weights=())
        elif subject:
            self.bench.selection.update(nodes=(), unit=None, weights=(subject,))
        self.bench.selection.prune(self.bench.document)


def _work_out(
    document: Document, moment: Moment | None, subject: Subject, digits: int, check: bool
) -> Shown | str:
    """Or else the reason why there is nothing to show."""
    if moment is None and document.plan.size > MOST_PREVIEWED:
        return "Step by phase, example or batch to see the arithmetic of an update."
    try:
        told = moment or Moment(next_update(document), 0, 0)
    except PlaygroundError as error:
        return str(error)
    if told.update.stopped == "diverged" and not told.update.finite:
        return "The next update overflows, so it has no numbers to show. Step to hear why."
    return Shown(moment, story_of(told, subject, digits, check), subject != Subject())
