"""The card of controls at the left."""

from PySide6.QtCore import QEvent, QSize, Qt
from PySide6.QtWidgets import QFrame, QScrollArea, QSizePolicy, QStackedWidget, QTabBar

from playground.live.workbench import Workbench
from playground.ui.card import Card
from playground.ui.panel import Panel
from playground.ui.panels.data import DataPanel
from playground.ui.panels.inspector.panel import Inspector
from playground.ui.panels.palette import Palette
from playground.ui.panels.training import TrainingPanel
from playground.ui.theme import theme
from playground.ui.widgets import column

PAGE_HEIGHT = 200  # the least that the inspector leaves to the tabs


class Sidebar(Card):
    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self.setMinimumWidth(252)
        self.panels: dict[str, Panel] = {
            "Build": Palette(bench),
            "Data": DataPanel(bench),
            "Training": TrainingPanel(bench),
        }
        self.tabs = QTabBar()
        self.tabs.setAccessibleName("Controls")
        self.pages = pages = QStackedWidget()
        for title, panel in self.panels.items():
            self.tabs.addTab(title)
            pages.addWidget(_Scrolling(panel))
        self.tabs.currentChanged.connect(pages.setCurrentIndex)
        pages.setMinimumHeight(PAGE_HEIGHT)
        pages.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Ignored)
        self.inspector = Inspector(bench)
        self.inspection = _Scrolling(self.inspector)
        self.rule = rule = QFrame()
        rule.setFixedHeight(1)
        rule.setStyleSheet(f"background: {theme().line};")
        layout = column(self.tabs, pages, rule, self.inspection)
        layout.setStretch(1, 1)
        layout.setContentsMargins(4, 2, 4, 6)
        self.setLayout(layout)

    def show_panel(self, title: str) -> Panel:
        self.tabs.setCurrentIndex(list(self.panels).index(title))
        return self.panels[title]


class _Scrolling(QScrollArea):
    """Asks for the height that its panel needs, and scrolls when it gets less."""

    def __init__(self, panel: Panel) -> None:
        super().__init__(widgetResizable=True)
        self._panel = panel
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        panel.setContentsMargins(6, 2, 6, 2)
        self.setWidget(panel)

    def sizeHint(self) -> QSize:
        wrapped = self._panel.heightForWidth(self.width())
        return QSize(0, wrapped if wrapped > 0 else self._panel.sizeHint().height())

    def event(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.LayoutRequest:
            self.updateGeometry()
        return super().event(event)
