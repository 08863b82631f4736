"""The strip that greets a newcomer."""

from PySide6.QtWidgets import QFrame

from playground.ui.course.navigation import Course
from playground.ui.preferences import preferences
from playground.ui.widgets.controls import Grow, button, label, row, tool_button


class Welcome(QFrame):
    def __init__(self, course: Course) -> None:
        super().__init__()
        self.setProperty("role", "welcome")
        self._course = course
        self.start = button(
            "Start here", "Open the first lesson", course.carry_on, "school-outline", primary=True
        )
        words = label(
            "New to neural networks? Short lessons take you from a single unit to reading "
            "handwriting. Or press Train, and watch this one learn.",
            wrap=True,
        )
        self.dismiss = tool_button("close", "Dismiss. The course stays in the gallery", self._close)
        self.setLayout(row(self.start, Grow(words), self.dismiss, spacing=12, margin=5))
        self.hide()

    def greet(self) -> None:
        """Until the course is begun, or the strip dismissed."""
        progress = self._course.progress
        if not (progress.begun or preferences().contains("course/declined")) and progress.lessons:
            self.show()

    def _close(self) -> None:
        preferences().setValue("course/declined", True)
        self.hide()
