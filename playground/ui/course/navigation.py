"""Moving through the course: opening, restarting and leaving lessons."""

import copy
from pathlib import Path

from msgspec.structs import replace
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from playground.document.edits import reset
from playground.document.lesson import Work
from playground.errors import PlaygroundError
from playground.formats import nnpg
from playground.live.guide import Guide
from playground.live.workbench import Workbench
from playground.ui.course.progress import CourseProgress
from playground.ui.files.documents import Files
from playground.ui.widgets.dialogs import ask, ask_where_to_save, file_name


class Course(Files):
    """Opens and saves like any `Files`, but keeps the course's lessons without asking."""

    handed_in = Signal(Path)

    def __init__(self, bench: Workbench, window: QWidget) -> None:
        super().__init__(bench, window)
        self.guide, self.progress = Guide(bench), CourseProgress()
        bench.opened.connect(self._arrive)
        self.guide.judged.connect(self._tick_off)
        self._arrive()

    @property
    def place(self) -> int | None:
        return None if self._bench.path else self.progress.place_of(self._bench.document)

    def open_example(self, name: str) -> None:
        names = [lesson.name for lesson in self.progress.lessons]
        if name in names:
            self.open_lesson(names.index(name))
        else:
            self.open(name)

    def open_lesson(self, place: int) -> None:
        if self.may_discard():
            self._bench.open(self.progress.resumed(place))

    def carry_on(self) -> None:
        self.open_lesson(self.progress.upcoming())

    def move(self, by: int) -> None:
        if (place := self.place) is not None and 0 <= place + by < len(self.progress.lessons):
            if by > 0 and not self._has_goals:
                self.progress.finish(place)
            self.open_lesson(place + by)

    def restart(self) -> None:
        """Undo brings the network back, but not what was typed, so that needs a yes."""
        bench, work = self._bench, self._bench.document.work
        question = "Start again?", "The numbers that you typed will be cleared."
        if work.answers and not ask(self._window, *question, "&Restart", risky=True):
            return
        start = self._as_opened if (place := self.place) is None else self.progress.fresh(place)
        rewritten = bench.document.lesson != self._as_opened.lesson
        lesson = bench.document.lesson if rewritten else start.lesson
        # Locks hold between documents that share a lesson, and the way back is never locked.
        start = replace(start, title=bench.document.title, lesson=copy.copy(lesson))
        limited = start.lesson is not None and start.lesson.limits_epochs
        self.guide.stop()
        bench.start_again("Restart", lambda _: reset(start) if limited else start)
        bench.set_work(Work(student=work.student))
        bench.experiments.unpin(*bench.experiments.pins)
        bench.selection.clear()

    def leave(self) -> None:
        """Keep the network, with every view and control."""
        if (lesson := self._bench.document.lesson) and lesson.hand_in:
            self._bench.failed.emit(PlaygroundError("An exercise to hand in keeps its lesson."))
        else:
            self._bench.apply("Leave the lesson", lambda document: replace(document, lesson=None))

    def hand_in(self) -> None:
        """Under the student's name, so that it replaces neither the exercise nor a classmate's."""
        name = file_name(self._bench.document.work.student, nnpg.SUFFIX, "hand-in")
        suggestion = Path(self._folder, name)
        path = ask_where_to_save(self._window, "Save to hand in", "Networks", suggestion)
        if path and self.save_to(path):
            self.handed_in.emit(path)

    def may_discard(self) -> bool:
        bench, place = self._bench, self.place
        changed = bench.document is not self._as_opened
        if place is not None and changed and self.progress.keep(place, bench.document):
            return True
        return super().may_discard()

    @property
    def _has_goals(self) -> bool:
        return bool(self._bench.document.lesson and self._bench.document.lesson.goals)

    def _arrive(self) -> None:
        self._as_opened = self._bench.document
        if (place := self.place) is not None:
            self.progress.visit(place)

    def _tick_off(self) -> None:
        if self.guide.finished and (place := self.place) is not None:
            self.progress.finish(place)
