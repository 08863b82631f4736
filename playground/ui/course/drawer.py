"""The sidebar as a lesson wants it: only some controls, and folded away until they are needed."""

from PySide6.QtWidgets import QSizePolicy

from playground.document.document import Document
from playground.document.lesson import Lesson
from playground.document.locks import locks_of
from playground.live.workbench import Workbench
from playground.ui.panel import listen
from playground.ui.panels.training import TrainingPanel
from playground.ui.sidebar import Sidebar
from playground.ui.theme import zoomed
from playground.ui.widgets import restyle

MOST_INSPECTOR_HEIGHT = 190
UNLIMITED = 2**24 - 1  # Qt's largest size


class Drawer(Sidebar):
    """Under a lesson it shows one thing at a time: a tab that was clicked, or the selection."""

    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        self._bench = bench
        self._lesson: Lesson | None = None
        self._opened = False
        self.tabs.tabBarClicked.connect(self._toggle)
        self.tabs.currentChanged.connect(self._open_by_keyboard)
        listen(self, bench.selection.changed, self._arrange)

    def dress(self, document: Document) -> None:
        self._lesson, self._opened = document.lesson, False
        hidden, locks = self._hidden, locks_of(document)
        self.tabs.blockSignals(True)
        for index, title in enumerate(self.panels):
            # Qt forgets to lay the tabs out if the last call changed nothing.
            if self.tabs.isTabVisible(index) == (title.lower() in hidden):
                self.tabs.setTabVisible(index, title.lower() not in hidden)
        self.tabs.blockSignals(False)
        self.pages.setCurrentIndex(max(self.tabs.currentIndex(), 0))
        self.panels["Build"].setEnabled("network" not in locks)
        self.panels["Data"].setEnabled("data" not in locks)
        training = self.panels["Training"]
        assert isinstance(training, TrainingPanel)
        for name, control in training.form.controls.items():
            control.setEnabled(name not in locks)
        training.form.withheld = hidden
        training.draw(document)
        most = zoomed(MOST_INSPECTOR_HEIGHT) if self._lesson else UNLIMITED
        self.inspection.setMaximumHeight(most)
        upright = QSizePolicy.Policy.Maximum if self._lesson else QSizePolicy.Policy.Preferred
        self.setSizePolicy(QSizePolicy.Policy.Preferred, upright)
        self._arrange()

    def pull_out(self, title: str) -> None:
        if title.lower() not in self._hidden:
            self.show_panel(title)
            self._opened = True
            self._arrange()

    def show_same_as(self, old: "Drawer") -> None:
        self.tabs.setCurrentIndex(old.tabs.currentIndex())
        self._opened = old._opened
        self._arrange()

    @property
    def _hidden(self) -> tuple[str, ...]:
        return self._lesson.hide if self._lesson else ()

    def _toggle(self, index: int) -> None:
        self._opened = index >= 0 and not (self._opened and index == self.tabs.currentIndex())
        self._arrange()

    def _open_by_keyboard(self) -> None:
        self._opened = True
        self._arrange()

    def _arrange(self) -> None:
        focus, whole = self._bench.selection.focus, self._lesson is None
        has_tabs = any(title.lower() not in self._hidden for title in self.panels)
        selected = bool(focus.nodes or focus.weights) and "inspector" not in self._hidden
        paged = whole or (self._opened and has_tabs)
        inspecting = whole or (selected and not paged)
        self.tabs.setVisible(has_tabs)
        self.pages.setVisible(paged)
        self.rule.setVisible(inspecting and has_tabs)
        self.inspection.setVisible(inspecting)
        self.setVisible(has_tabs or inspecting)
        restyle(self.tabs, "closed", not paged)
        self.tabs.setToolTip("" if whole else "Click a tab to open it, and again to fold it")
