"""Page Down and Page Up walk through a lesson: to each paragraph, and then along its links."""

from collections.abc import Callable, Iterator
from itertools import groupby
from typing import NamedTuple

from PySide6.QtCore import QUrl
from PySide6.QtGui import QColor, QTextCursor
from PySide6.QtWidgets import QTextBrowser, QTextEdit

from playground.live.experiments import Pin
from playground.live.history import State
from playground.live.workbench import Workbench
from playground.ui.colours import tinted
from playground.ui.course.navigation import Course
from playground.ui.shell.desk import Desk
from playground.ui.theme import theme


class Stop(NamedTuple):
    words: QTextCursor  # which selects them
    link: str = ""


class Before(NamedTuple):
    """What Page Up goes back to."""

    last_undo: State | None
    pins: tuple[Pin, ...]
    subject: str


class Clicker:
    def __init__(self, bench: Workbench, course: Course, desk: Callable[[], Desk]) -> None:
        self._bench, self._course, self._desk = bench, course, desk
        self._passed: list[Before] = []  # one for each stop so far

    def start_afresh(self) -> None:
        self._passed.clear()
        self._mark()

    def forward(self) -> None:
        bench, desk = self._bench, self._desk()
        if not (ahead := self._stops()[len(self._passed) :]):
            self._course.move(1)
            return
        subject = desk.stage.subject.front
        self._passed.append(
            Before(self._last_undo, bench.experiments.pins, subject.name if subject else "")
        )
        self._mark()
        if ahead[0].link:
            desk.lesson.text.anchorClicked.emit(QUrl(ahead[0].link))

    def back(self) -> None:
        """By way of Undo, so that Redo still has whatever was done since."""
        if not self._passed:
            return
        bench, before = self._bench, self._passed.pop()
        if any(stop.link for stop in self._stops()[len(self._passed) :][:1]):
            self._course.guide.stop()
            bench.pause()
            if before.last_undo is None or any(
                e.state is before.last_undo for e in bench.history.past
            ):
                while self._last_undo is not before.last_undo:
                    bench.undo()
            bench.experiments.unpin(*(p for p in bench.experiments.pins if p not in before.pins))
            self._desk().show_view(before.subject, as_subject=True)
        self._mark()

    @property
    def _last_undo(self) -> State | None:
        return past[-1].state if (past := self._bench.history.past) else None

    def _stops(self) -> list[Stop]:
        """A link that opens another example would end the lesson, so it is left to the mouse."""
        lesson = self._desk().lesson
        return [
            stop
            for stop in _stops_in(lesson.text)
            if not (stop.link and "open:" in lesson.links[int(stop.link)])
        ]

    def _mark(self) -> None:
        """Tint the paragraph, and more strongly the link that was followed last."""
        text, marks = self._desk().lesson.text, []
        passed = self._stops()[: len(self._passed)]
        paragraphs = [stop for stop in passed if not stop.link][-1:]
        for stop in paragraphs + [stop for stop in passed[-1:] if stop.link]:
            marks.append(mark := QTextEdit.ExtraSelection())
            mark.cursor = stop.words
            mark.format.setBackground(QColor(tinted(theme().accent, 0.3 if stop.link else 0.1)))
        text.setExtraSelections(marks)
        for stop in paragraphs:
            box = text.document().documentLayout().blockBoundingRect(stop.words.block())
            text.verticalScrollBar().setValue(round(box.top()))


def _stops_in(text: QTextBrowser) -> Iterator[Stop]:
    def selecting(start: int, length: int) -> QTextCursor:
        cursor = QTextCursor(text.document())
        cursor.setPosition(start)
        cursor.setPosition(start + length, QTextCursor.MoveMode.KeepAnchor)
        return cursor

    block = text.document().begin()
    while block.isValid():
        if block.text().strip() and not QTextCursor(block).currentTable():
            yield Stop(selecting(block.position(), block.length() - 1))
        for link, spans in groupby(block.textFormats(), lambda span: span.format.anchorHref()):
            if link and (words := list(spans)):
                length = sum(span.length for span in words)
                yield Stop(selecting(block.position() + words[0].start, length), link)
        block = block.next()
