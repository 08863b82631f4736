"""A card with a tab for each view that suits the document."""

from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from playground.document.checks import obstacle
from playground.live.workbench import Workbench
from playground.ui.card import Card
from playground.ui.pages import stacked, tab_bar
from playground.ui.panel import PaneName, View
from playground.ui.saving import SaveButton
from playground.ui.theme import font, icon, theme
from playground.ui.unfinished import enter_typing
from playground.ui.views.catalogue import all_views
from playground.ui.widgets import STRETCH, column, label, plain, row, tool_button

MARGIN = 6


class Pane(Card):
    """Views are made when they are first shown."""

    def __init__(
        self, bench: Workbench, name: PaneName, maximise: Callable[["Pane"], object]
    ) -> None:
        super().__init__()
        self._bench, self._name = bench, name
        self.wanted: set[str] = set()  # the only views to offer, if a lesson names some
        self.offered: list[type[View]] = []
        self.views: dict[str, View] = {}
        self._tabs = tab_bar("Views")
        self._tabs.setElideMode(Qt.TextElideMode.ElideNone)
        if theme().zoom > 1:
            self._tabs.setStyleSheet("::tab { padding-left: 5px; padding-right: 5px; }")
        self._tabs.currentChanged.connect(self._show_current)
        self._tabs.tabBarClicked.connect(lambda _: enter_typing(self.window()))
        self._excuse = label(role="muted", wrap=True, centred=True)
        self._excuse.setMargin(24)
        self._stack = stacked(self._excuse)
        # A hidden view's controls must not keep the pane from shrinking.
        self._stack.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self._stack.setMinimumSize(260, 110)
        self._maximise = tool_button(
            "arrow-expand", "Fill the window with this view, or go back", lambda: maximise(self)
        )
        self.save = SaveButton(lambda: self.current)
        self._tools: dict[View, QWidget] = {}
        self.header = row(self._tabs, STRETCH, self.save, self._maximise, spacing=0)
        layout = column(self.header, self._stack, spacing=2)
        layout.setContentsMargins(MARGIN, 2, MARGIN, MARGIN)
        self.setLayout(layout)

    @property
    def current(self) -> View | None:
        if not self.offered:
            return None
        kind = self.offered[self._tabs.currentIndex()]
        if kind.name not in self.views:
            view = self.views[kind.name] = kind(self._bench)
            self._stack.addWidget(view)
            if tools := view.tools():
                self._tools[view] = tools
                self.header.insertWidget(2, tools)
                tools.hide()  # or the layout would show them later, whichever view is then in front
        return self.views[kind.name]

    def follow(self, afresh: bool = False) -> None:
        """Offer the views that suit the document. `afresh` also goes back to the first."""
        document = self._bench.document
        own = (kind for kind in all_views(document) if kind.pane == self._name)
        suited = [
            k for k in own if (not self.wanted or k.name in self.wanted) and k.suits(document)
        ]
        if suited != self.offered or afresh:
            shown = self.offered[self._tabs.currentIndex()] if self.offered else None
            self.offered = suited
            self._tabs.blockSignals(True)
            while self._tabs.count():
                self._tabs.removeTab(0)
            for kind in suited:
                self._tabs.setTabToolTip(self._tabs.addTab(kind.title), plain(kind.__doc__ or ""))
            if shown in suited and not afresh:
                self._tabs.setCurrentIndex(suited.index(shown))
            elif leading := [kind for kind in suited if kind.leads(document)]:
                self._tabs.setCurrentIndex(suited.index(leading[0]))
            self._tabs.blockSignals(False)
        self._show_current()

    def show_view(self, name: str) -> View | None:
        """Bring a view to the front, if this pane offers it."""
        for index, kind in enumerate(self.offered):
            if kind.name == name:
                self._tabs.setCurrentIndex(index)
                return self.current
        return None

    def show_maximised(self, maximised: bool) -> None:
        picture = "arrow-collapse" if maximised else "arrow-expand"
        self._maximise.setIcon(icon(picture, theme().muted))

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_tabs()

    def _fit_tabs(self) -> None:
        """Enlarged titles shrink again, as far as the usual size, rather than go out of sight."""
        tabs = self._tabs
        for pixels in (13, 12, 11, 10) if theme().zoom > 1 else ():
            tabs.setFont(font(pixels))
            others = self.header.minimumSize().width() - tabs.minimumSizeHint().width()
            if tabs.sizeHint().width() + others <= self.width() - 2 * MARGIN:
                break

    def _show_current(self) -> None:
        if view := self.current:
            reason = obstacle(self._bench.document) if view.needs_working_network else None
            self._excuse.setText(reason or "")
            self._stack.setCurrentWidget(self._excuse if reason else view)
            self.save.setEnabled(not reason)
            for owner, tools in self._tools.items():
                if tools.isHidden() == (wanted := owner is view and not reason):
                    tools.setVisible(wanted)
            self._fit_tabs()
