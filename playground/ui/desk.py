"""The arrangement inside the window: a bar of controls, lesson, sidebar and four panes."""

from typing import get_args

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QPushButton, QSplitter, QTabBar, QWidget

from playground.document.lesson import Lesson
from playground.errors import PlaygroundError
from playground.live.workbench import Workbench
from playground.ui.card import Card
from playground.ui.course.exercise import ExerciseView
from playground.ui.course.lesson import LessonPanel
from playground.ui.course.navigation import Course
from playground.ui.course.welcome import Welcome
from playground.ui.long_step import LongStep
from playground.ui.pane import Pane
from playground.ui.panel import Panel, PaneName, View
from playground.ui.panels.notice import NoticeBar
from playground.ui.panels.transport import Transport
from playground.ui.sidebar import Sidebar
from playground.ui.tab_order import tab_stops
from playground.ui.theme import theme, zoomed
from playground.ui.widgets import Grow, boxed, column, row

GAP = 8
LESSON_WIDTH, SIDEBAR_WIDTH = 316, 252
LESSON_SHARE = 0.22
PANE_ORDER: tuple[PaneName, ...] = ("network", "below", "main", "curves")  # column by column


class Desk(QWidget):
    def __init__(self, bench: Workbench, course: Course, gallery_button: QPushButton) -> None:
        super().__init__()
        self._bench, self._guide = bench, course.guide
        self.welcome = Welcome(course)
        self.notice = NoticeBar(bench, self)
        self.long_step = LongStep(bench, self)
        self.transport = Transport(bench, self.notice)
        if theme().zoom > 1:  # the bar has no room for enlarged words beside its icons
            for each in (gallery_button, self.transport.reset, self.transport.step):
                each.setText("")
        self.sidebar = Sidebar(bench)
        self.lesson = LessonPanel(bench, course)
        self._lesson_card = Card()
        self._lesson_card.setLayout(column(self.lesson))
        self._left = boxed(column(Grow(self._lesson_card), self.sidebar, spacing=GAP))
        self._left.setMinimumWidth(zoomed(SIDEBAR_WIDTH))  # or the splitter reserves a lesson's
        self._dressed_for: Lesson | None = None
        self.panes: dict[PaneName, Pane] = {
            name: Pane(bench, name, self.toggle_maximised) for name in get_args(PaneName)
        }
        self.panes["network"].follow()  # its menus are needed even while a lesson hides it
        self._maximised: Pane | None = None
        upright, panes = Qt.Orientation.Vertical, self.panes
        middle = _splitter(upright, {panes["network"]: 420, panes["below"]: 220})
        right = _splitter(upright, {panes["main"]: 440, panes["curves"]: 200})
        whole = _splitter(Qt.Orientation.Horizontal, {self._left: 252, middle: 620, right: 470})
        whole.setStretchFactor(0, 0)
        self.splitters = {"whole": whole, "middle": middle, "right": right}
        layout = column(row(gallery_button, self.transport), self.welcome, Grow(whole), spacing=GAP)
        layout.setContentsMargins(GAP, 2, GAP, GAP)
        self.setLayout(layout)
        self.follow(afresh=True)
        for pane in self.panes.values():
            for tabs in pane.findChildren(QTabBar):
                tabs.currentChanged.connect(self.note_views)

    @property
    def permanent_panels(self) -> list[Panel]:
        """Those that exist for every document, and so may add to the menus."""
        editors = self.panes["network"].views.values()
        return [*editors, self.transport, *self.sidebar.panels.values()]

    def follow(self, afresh: bool = False) -> None:
        """Show the panes that have something to offer for the document."""
        lesson = self._bench.document.lesson
        if dressing := afresh or lesson is not self._dressed_for:
            self._dress(lesson)
        for pane in self.panes.values():
            pane.follow(afresh or (dressing and lesson is not None))
            if dressing and lesson and not lesson.calculations:
                next(filter(None, map(pane.show_view, lesson.views)), None)
        if self._maximised and not self._maximised.offered:
            self.toggle_maximised(self._maximised)
        self._arrange()

    def show_view(self, name: str) -> View:
        """Even one that the lesson left out."""
        for pane in self.panes.values():
            pane.wanted = pane.wanted and pane.wanted | {name}
        self.follow()
        for pane in self.panes.values():
            if view := pane.show_view(name):
                if self._maximised not in (None, pane):
                    self.toggle_maximised(pane)
                return view
        offered = ", ".join(kind.name for pane in self.panes.values() for kind in pane.offered)
        raise PlaygroundError(f"This network has no view “{name}”. It has {offered}.")

    def show_same_as(self, old: "Desk") -> None:
        for pane in old.panes.values():
            if view := pane.current:
                self.show_view(view.name)
        for name, pane in old.panes.items():
            if pane is old._maximised:
                self.toggle_maximised(self.panes[name])
        self.sidebar.show_same_as(old.sidebar)

    def focus_next_pane(self) -> None:
        """To the largest thing in it: a canvas, a chart, a table or a text."""
        cards = [self._lesson_card, self.sidebar, *(self.panes[name] for name in PANE_ORDER)]
        stops = {card: found for card in cards if (found := list(tab_stops(card)))}
        holding = [card.isAncestorOf(self.focusWidget() or self) for card in stops]
        following = list(stops)[(holding.index(True) + 1) % len(stops) if any(holding) else 0]
        largest = max(stops[following], key=lambda each: each.width() * each.height())
        largest.setFocus(Qt.FocusReason.ShortcutFocusReason)

    def toggle_maximised(self, pane: Pane) -> None:
        self._maximised = None if self._maximised is pane else pane
        for each in self.panes.values():
            each.show_maximised(each is self._maximised)
        self._arrange()

    def _dress(self, lesson: Lesson | None) -> None:
        """Offer just the views and controls that a lesson asks for, or all without one."""
        self._dressed_for = lesson
        wanted = {*lesson.views, ExerciseView.name} if lesson and lesson.views else set()
        for pane in self.panes.values():
            pane.wanted = wanted
        self._lesson_card.setVisible(lesson is not None)
        self._widen_left()
        self.sidebar.dress(self._bench.document)
        transport, shown = self.transport, not (lesson and "transport" in lesson.hide)
        for control in transport.children():
            if isinstance(control, QWidget) and control is not transport.figures:
                control.setVisible(shown)

    def _widen_left(self) -> None:
        """A lesson needs more room than the controls, and takes its share of a large screen."""
        width = zoomed(SIDEBAR_WIDTH)
        if self._dressed_for:
            width = max(zoomed(LESSON_WIDTH), round(LESSON_SHARE * self.width()))
        if (usual := self._left.minimumWidth()) != width:
            left, middle, right = self.splitters["whole"].sizes()
            self._left.setMinimumWidth(width)
            if left == usual > 0:  # the user did not choose this width
                half = (width - left) // 2
                self.splitters["whole"].setSizes([width, middle - half, right - half])

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._widen_left()

    def note_views(self) -> None:
        """For the goals that ask for views to be looked at."""
        for pane in self.panes.values():
            if view := pane.current:
                self._guide.saw("view", view.name)

    def _arrange(self) -> None:
        shown = {
            pane: bool(pane.offered) and self._maximised in (None, pane)
            for pane in self.panes.values()
        }
        wanted: dict[QWidget, bool] = {self._left: self._maximised is None}
        for splitter in (self.splitters["middle"], self.splitters["right"]):
            inside = {pane: shown[pane] for pane in shown if pane.parent() is splitter}
            wanted.update(inside.items())
            wanted[splitter] = any(inside.values())
        for widget, visible in wanted.items():
            if widget.isHidden() == visible:
                widget.setVisible(visible)


def _splitter(orientation: Qt.Orientation, sizes: dict[QWidget, int]) -> QSplitter:
    splitter = QSplitter(orientation, childrenCollapsible=False, handleWidth=GAP)
    for index, widget in enumerate(sizes):
        splitter.addWidget(widget)
        splitter.setStretchFactor(index, 1)
    splitter.setSizes(list(sizes.values()))
    return splitter
