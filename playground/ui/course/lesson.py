"""The lesson beside the network: its text, its goals, and the way on."""

from functools import partial

from msgspec.structs import replace
from PySide6.QtCore import Qt, QUrl
from PySide6.QtWidgets import QFrame, QLineEdit, QWidget

from playground.course.goals import Verdict, describe
from playground.document.document import Document
from playground.document.lesson import Goal, Lesson
from playground.live.workbench import Workbench
from playground.ui.course.navigation import Course
from playground.ui.course.reading import Reader, unbroken
from playground.ui.panel import Panel
from playground.ui.theme import font, icon, presenting, theme, zoomed
from playground.ui.widgets import controls as widgets
from playground.ui.widgets.controls import (
    STRETCH,
    boxed,
    button,
    column,
    label,
    plain,
    restyle,
    row,
    tool_button,
)

MOST_GOALS_SHOWN = 4  # of more, only the first that is still to do


class GoalRow(QWidget):
    def __init__(self, goal: Goal) -> None:
        super().__init__()
        self.met: bool | None = None
        self._mark, self.aim = label(), label(describe(goal), wrap=True)
        self.reason = label(role="caption", wrap=True)
        layout = row(self._mark, column(self.aim, self.reason, spacing=0))
        layout.setAlignment(self._mark, Qt.AlignmentFlag.AlignTop)
        layout.setStretch(1, 1)
        self.setLayout(layout)

    def show_verdict(self, verdict: Verdict, explained: bool) -> None:
        self.reason.setText(unbroken(verdict.reason))
        self.reason.setVisible(explained)
        self.setToolTip(plain(verdict.reason))
        if verdict.met != self.met:
            self.met, look = verdict.met, theme()
            mark = ("check-circle", look.good) if self.met else ("circle-outline", look.muted)
            self._mark.setPixmap(icon(*mark).pixmap(zoomed(17)))
            self._mark.setAccessibleName("Reached" if self.met else "Not reached yet")


class LessonPanel(Panel):
    training_interval = 250

    def __init__(self, bench: Workbench, course: Course) -> None:
        super().__init__(bench)
        self._course = course
        self._lesson: Lesson | None = None
        self.links: list[str] = []
        self.place, self.title = label(role="caption"), label(wrap=True)
        self.title.setFont(font(16, bold=True))
        self.leave = tool_button(
            "close", "Leave the lesson: keep the network, with every view and control", course.leave
        )
        self.text = Reader("Lesson")
        self.text.anchorClicked.connect(self._follow)
        self.goals: list[GoalRow] = []
        self._goals, self._tally = QFrame(), label(role="caption")
        self._goals.setProperty("role", "goals")
        self._list = column(self._tally, spacing=4, margin=8)
        self._goals.setLayout(self._list)
        self.student = QLineEdit(placeholderText="Your name", maxLength=200)
        widgets.describe(self.student, "Your name", "It is saved in the file that you hand in")
        self.student.textEdited.connect(self._sign)
        self.back = tool_button(
            "chevron-left", "The previous lesson (Alt+Left)", partial(course.move, -1)
        )
        self.restart = button("Restart", "Put the lesson back as it began", course.restart)
        self.next = button("Next", "The next lesson (Alt+Right)", partial(course.move, 1))
        self.hand_in = button(
            "Save to hand in…", "Save your name and your work as one file", self._hand_in, "", True
        )
        heading = column(row(self.place, STRETCH, self.leave), self.title, spacing=0)
        ways = row(self.back, self.restart, STRETCH, self.next, self.hand_in)
        foot = boxed(column(self._goals, self.student, ways, spacing=7))
        layout = column(heading, self.text, foot, spacing=7)
        layout.setContentsMargins(11, 5, 8, 8)
        layout.setStretch(1, 1)
        self.text.setMinimumHeight(70)
        self.setLayout(layout)
        foot.setVisible(not presenting())
        self.listen(course.guide.judged, self.invalidate)

    def draw(self, document: Document) -> None:
        if (lesson := document.lesson) is None:
            return
        if lesson is not self._lesson:
            self._show_lesson(lesson)
        place, total = self._course.place, len(self._course.progress.lessons)
        kind = "Exercise" if lesson.hand_in else "Lesson"
        waiting = " · finishing the last run first" * self._course.guide.hurrying
        self.place.setText((kind if place is None else f"Lesson {place + 1} of {total}") + waiting)
        self.title.setText(document.title)
        self.back.setVisible(bool(place))
        self.next.setVisible(place is not None and place + 1 < total)
        if self.student.text() != document.work.student:
            self.student.setText(document.work.student)
        self._show_verdicts()

    def _show_lesson(self, lesson: Lesson) -> None:
        from playground.course.text import page_of  # it brings Markdown, which start-up spares

        self._lesson, page = lesson, page_of(lesson)
        self.links = page.links
        self.text.show_page(page)
        for old in self.goals:
            old.hide()
            old.deleteLater()
        self.goals = [GoalRow(goal) for goal in lesson.goals]
        for each in self.goals:
            self._list.addWidget(each)
        self._goals.setVisible(bool(self.goals))
        self.student.setVisible(lesson.hand_in)
        self.hand_in.setVisible(lesson.hand_in)
        self.leave.setVisible(not lesson.hand_in)

    def _show_verdicts(self) -> None:
        found = self._course.guide.verdicts
        if len(found) != len(self.goals):
            found = [Verdict(False, "Checking…")] * len(self.goals)
        unmet = [number for number, verdict in enumerate(found) if not verdict.met]
        current = unmet[0] if unmet else len(found) - 1
        for number, (each, verdict) in enumerate(zip(self.goals, found, strict=True)):
            each.show_verdict(verdict, explained=number == current)
            each.setVisible(number == current or len(found) <= MOST_GOALS_SHOWN)
        if len(found) == 1:
            self._tally.setText("Goal" if unmet else "Goal reached")
        else:
            self._tally.setText(f"Goals: {len(found) - len(unmet)} of {len(found)} reached")
        restyle(self.next, "role", "" if unmet else "primary")

    def _follow(self, address: QUrl) -> None:
        self._course.guide.follow(self.links[int(address.toString())])

    def _sign(self, name: str) -> None:
        self.bench.set_work(replace(self.bench.document.work, student=name))

    def _hand_in(self) -> None:
        if self.student.text().strip():
            self.bench.pause()
            self._course.hand_in()
        else:
            self.student.setPlaceholderText("Type your name first")
            self.student.setFocus()
