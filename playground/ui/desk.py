"""The arrangement inside the window: a bar of controls, the sidebar and four panes."""

from typing import get_args

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QSplitter, QWidget

from playground.errors import PlaygroundError
from playground.live.workbench import Workbench
from playground.ui.pane import Pane
from playground.ui.panel import Panel, PaneName, View
from playground.ui.panels.notice import NoticeBar
from playground.ui.panels.transport import Transport
from playground.ui.sidebar import Sidebar
from playground.ui.views.catalogue import VIEWS
from playground.ui.widgets import column, row

GAP = 8


class Desk(QWidget):
    def __init__(self, bench: Workbench, examples_button: QWidget) -> None:
        super().__init__()
        self.notice = NoticeBar()
        self.transport = Transport(bench, self.notice)
        self.sidebar = Sidebar(bench)
        self.panes: dict[PaneName, Pane] = {
            name: Pane(bench, [kind for kind in VIEWS if kind.pane == name], self.toggle_maximised)
            for name in get_args(PaneName)
        }
        self._maximised: Pane | None = None
        upright, panes = Qt.Orientation.Vertical, self.panes
        middle = _splitter(upright, {panes["network"]: 420, panes["below"]: 220})
        right = _splitter(upright, {panes["main"]: 440, panes["curves"]: 200})
        whole = _splitter(Qt.Orientation.Horizontal, {self.sidebar: 252, middle: 620, right: 470})
        whole.setStretchFactor(0, 0)
        self.splitters = {"whole": whole, "middle": middle, "right": right}
        layout = column(row(examples_button, self.transport), self.notice, whole, spacing=GAP)
        layout.setContentsMargins(GAP, 2, GAP, GAP)
        layout.setStretch(2, 1)
        self.setLayout(layout)
        self.follow(afresh=True)

    @property
    def permanent_panels(self) -> list[Panel]:
        """Those that exist for every document, and so may add to the menus."""
        return [
            *self.panes["network"].views.values(),
            self.transport,
            *self.sidebar.panels.values(),
        ]

    def follow(self, afresh: bool = False) -> None:
        """Show the panes that have something to offer for the document."""
        for pane in self.panes.values():
            pane.follow(afresh)
        if self._maximised and not self._maximised.offered:
            self.toggle_maximised(self._maximised)
        self._arrange()

    def show_view(self, name: str) -> View:
        for pane in self.panes.values():
            if view := pane.show_view(name):
                if self._maximised not in (None, pane):
                    self.toggle_maximised(pane)
                return view
        offered = ", ".join(kind.name for pane in self.panes.values() for kind in pane.offered)
        raise PlaygroundError(f"This network has no view “{name}”. It has {offered}.")

    def toggle_maximised(self, pane: Pane) -> None:
        self._maximised = None if self._maximised is pane else pane
        for each in self.panes.values():
            each.show_maximised(each is self._maximised)
        self._arrange()

    def _arrange(self) -> None:
        shown = {
            pane: bool(pane.offered) and self._maximised in (None, pane)
            for pane in self.panes.values()
        }
        wanted: dict[QWidget, bool] = {self.sidebar: self._maximised is None}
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
