"""The four panes in two columns, laid out around the view that is the document's subject."""

from typing import get_args

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtWidgets import QApplication, QSplitter, QWidget

from playground.document.checks import obstacle
from playground.document.lesson import Lesson
from playground.errors import PlaygroundError
from playground.live.workbench import Workbench
from playground.ui.course.exercise import ExerciseView
from playground.ui.panel import PaneName, View, listen
from playground.ui.preferences import preferences
from playground.ui.shell.pane import Pane
from playground.ui.theme import presenting
from playground.ui.views.steps.table import TableView

GAP = 8
WIDE = 63  # the first column's width, where its subject has to share the height
# By the subject's pane, in per cent: the first column's width, and each upper pane's height.
SHARES: dict[PaneName, tuple[int, int, int]] = {
    "network": (53, 63, 68),
    "below": (WIDE, 32, 68),
    "main": (48, 64, 66),
    "curves": (WIDE, 32, 62),
}
# On a projector, the width that gives a subject over twice its usual area: if tall, and if wide.
PRESENTED = (80, 72)


class Stage(QSplitter):
    arranged = Signal()

    def __init__(self, bench: Workbench, parent: QWidget, lesson_card: QWidget | None) -> None:
        """On a projector it also holds the lesson, above the small panes."""
        super().__init__(parent, childrenCollapsible=False, handleWidth=GAP)
        self._bench, self._above = bench, [lesson_card] if lesson_card else []
        self.panes: dict[PaneName, Pane] = {
            name: Pane(bench, name, self.toggle_maximised) for name in get_args(PaneName)
        }
        self.subject = self.panes["main"]
        self.maximised: Pane | None = None
        self.columns = [
            QSplitter(Qt.Orientation.Vertical, self, childrenCollapsible=False, handleWidth=GAP)
            for _ in ("left", "right")
        ]
        for card in self._above:
            self.columns[1].addWidget(card)
        for splitter in (self, *self.columns):
            splitter.splitterMoved.connect(self._remember_shares)
        for pane in self.panes.values():
            pane.setParent(self.columns[0])
            pane.chosen.connect(self._open)
            pane.promoted.connect(self._centre_on)
            pane.referred.connect(self._refer)
        self.panes["network"].follow()
        self.editor = self.panes["network"].current  # its menus are needed even if it is hidden
        self.placed: list[list[Pane]] = []
        self._heights: object = None
        self._curves_left = False
        self._later = QTimer(self, singleShot=True, interval=QApplication.doubleClickInterval())
        self._later.timeout.connect(self._unfold)
        for notifier in (bench.changed, bench.selection.changed):
            listen(self, notifier, self._unfold)
        listen(self, bench.saving, self._note_fronts)

    def lay_out(self, lesson: Lesson | None, afresh: bool) -> None:
        """Offer the views that a lesson asks for, or all, and start from the document's subject."""
        document, wanted = self._bench.document, lesson.views if lesson else ()
        own = self._bench.fronts if afresh else ()
        # A lesson that was written on top of an example may leave that example's subject out.
        subject = document.subject if document.subject in wanted or not wanted else ""
        fronts = [*own, ExerciseView.name, subject, *wanted]
        for pane in self.panes.values():
            pane.wanted = {*fronts} if wanted else set()
            pane.follow(afresh=True)
            any(map(pane.turn_to, fronts))
            pane.folded = pane.is_empty
        offering = [pane for pane in (self.panes["main"], *self.panes.values()) if pane.offered]
        subject = [*own, subject][0] or ("network" if obstacle(document) else "")
        named = [pane for pane in offering if pane.front and pane.front.name == subject]
        self.maximised = None
        self._centre_on([*named, *offering, self.subject][0])

    def follow(self) -> None:
        """An edit may have changed which views suit the document."""
        for pane in self.panes.values():
            pane.follow()
        if self.maximised and not self.maximised.offered:
            self.maximised = None
        self._arrange()

    def show_view(self, name: str, as_subject: bool = False) -> View:
        """Even one that the lesson left out."""
        for pane in self.panes.values():
            pane.wanted = pane.wanted and pane.wanted | {name}
            pane.follow()
            if pane.turn_to(name) and (view := pane.current):
                self.maximised = self.maximised and pane
                (self._centre_on if as_subject else self._open)(pane)
                return view
        offered = ", ".join(kind.name for pane in self.panes.values() for kind in pane.offered)
        raise PlaygroundError(f"This network has no view “{name}”. It has {offered}.")

    def show_same_as(self, old: "Stage") -> None:
        for name, before in old.panes.items():
            pane = self.panes[name]
            pane.wanted, pane.folded = before.wanted, before.folded
            pane.follow()
            pane.turn_to(before.front.name if before.front else "")
        self.maximised = old.maximised and self.panes[old.maximised.name]
        self._centre_on(self.panes[old.subject.name], old._curves_left)

    def toggle_maximised(self, pane: Pane) -> None:
        self.maximised = None if self.maximised is pane else pane
        self._arrange()

    def forget_shares(self) -> None:
        preferences().remove("shares")
        self._centre_on(self.subject, self._curves_left)

    def _refer(self, name: str, cell: tuple[int, int] | None) -> None:
        self.show_view(name, as_subject=True).take_up(cell)

    def _note_fronts(self) -> None:
        panes = dict.fromkeys([self.subject, *self.panes.values()])
        self._bench.fronts = tuple(pane.front.name for pane in panes if pane.front)

    def _open(self, pane: Pane) -> None:
        pane.folded = False
        if presenting():
            self._centre_on(pane)
        else:
            self._arrange()

    def _unfold(self) -> None:
        """A pane that has come back stays, and none comes back under a click or a drag."""
        waking = [pane for pane in self.panes.values() if pane.folded and not pane.is_empty]
        if waking and QApplication.mouseButtons() != Qt.MouseButton.NoButton:
            self._later.start()
        elif (waking and not self._later.isActive()) or (
            presenting() and self._places() != self.placed
        ):
            for pane in waking:
                pane.folded = False
            self._arrange()

    def _centre_on(self, subject: Pane, curves_left: bool = False) -> None:
        self.subject, subject.folded, self._heights = subject, False, None
        # Curves that are the subject need the wide column, and others should not shrink it.
        below = self.panes["below"]
        free = curves_left or below.folded or not below.offered
        self._curves_left = subject.name == "curves" or (subject.name == "main" and free)
        self._arrange()
        _share(self, self._shares()[0])

    def _places(self) -> list[list[Pane]]:
        """On a projector, only the arithmetic of a step may join the subject's column."""
        if not presenting():
            network, main, below, curves = self.panes.values()
            if self._curves_left:
                below, curves = curves, below
            return [[network, below], [main, curves]]
        below = self.panes["below"]
        stepping = self._bench.stepper.moment is not None and below is not self.subject
        large = [self.subject, *[below] * stepping]
        return [large, [pane for pane in self.panes.values() if pane not in large]]

    def _arrange(self) -> None:
        self.placed, shown = self._places(), []
        for splitter, panes in zip(self.columns, self.placed, strict=True):
            visible = [p for p in panes if p.offered and self.maximised in (None, p)]
            aside = presenting() and self.subject not in panes and not self.maximised
            above = self._above if splitter is self.columns[1] else []
            filled = aside and not all(card.isHidden() for card in above)
            folded = [p for p in visible if p.folded or (aside and _too_small(p, filled))]
            layered = aside and self.subject.front and self.subject.front.shows_layers
            if layered and self.panes["main"] in visible:  # its pad needs the room
                folded = [p for p in visible if p in folded or p.name == "network"]
            for index, pane in enumerate(panes, len(above)):
                if splitter.widget(index) is not pane:
                    splitter.insertWidget(index, pane)
                strip = pane in folded and (filled or folded != visible)
                pane.present(pane in visible, strip, aside, pane is self.maximised)
            splitter.setVisible(bool(visible) or filled)
            shown.append((visible, folded))
        if shown != self._heights:
            self._heights = shown
            for splitter, share in zip(self.columns, self._shares()[1:], strict=True):
                _share(splitter, share)
        self.arranged.emit()

    @property
    def _shares_key(self) -> str:
        return f"shares/{'presenting' if presenting() else self.subject.name}"

    def _shares(self) -> list[int]:
        """Those that the user last dragged out for such a subject, or else the usual ones."""
        usual, below = list(SHARES[self.subject.name]), self.panes["below"]
        shared = self.subject.name == "network" and bool(below.offered) and not below.folded
        wide = shared or usual[0] == WIDE
        if presenting():
            lesson = self._bench.document.lesson
            network_first = self.subject.name in ("below", "curves") and not lesson
            # A network has width to spare for the pictures of its lesson.
            wide |= self.subject.name == "network" and bool(lesson and lesson.pictures)
            usual = [PRESENTED[wide], 62, 28 if network_first else 62]
        elif wide:
            usual[0] = WIDE
        own = (str(preferences().value(f"{self._shares_key}/{index}")) for index in range(3))
        return [
            int(mine) if mine.isdecimal() else share for mine, share in zip(own, usual, strict=True)
        ]

    def _remember_shares(self) -> None:
        dragged = self.sender()
        if isinstance(dragged, QSplitter) and not any(
            pane.is_strip for pane in self.panes.values() if pane.parent() is dragged
        ):
            index, sizes = [self, *self.columns].index(dragged), dragged.sizes()
            preferences().setValue(f"{self._shares_key}/{index}", 100 * sizes[0] // sum(sizes))


def _too_small(pane: Pane, beside_lesson: bool) -> bool:
    """A projector's narrow column has no room for a table, nor for a lesson and a busy view."""
    if pane.name == "main" and beside_lesson:
        return not (pane.current and pane.current.trimmings)
    return pane.name == "below" or pane.front is TableView


def _share(splitter: QSplitter, first: int) -> None:
    """Qt scales sizes that add up to more than it has, and keeps their proportions."""
    others = max(splitter.count() - 1, 1)
    splitter.setSizes([100 * first, *[100 * (100 - first)] * others])
