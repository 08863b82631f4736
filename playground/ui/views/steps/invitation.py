"""What the Steps view says before there is any arithmetic to show."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from playground.live.workbench import Workbench
from playground.ui.widgets.controls import STRETCH, button, column, label, row


class Invitation(QWidget):
    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self._bench = bench
        title = label("See how it learns, one small step at a time", "heading", wrap=True)
        words = label(
            "Follow one example through the network, with every sum written out. "
            "Or click any unit or link to see its numbers here.",
            "muted",
            wrap=True,
        )
        for text in (title, words):
            text.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.begin = button("Take one step", "Step by one phase", self._begin, "skip-next")
        layout = column(STRETCH, title, words, row(STRETCH, self.begin, STRETCH), STRETCH)
        layout.setContentsMargins(40, 0, 40, 0)
        self.setLayout(layout)

    def _begin(self) -> None:
        self._bench.unit = "phase"  # so that the Step button carries on from here
        self._bench.step("phase")
