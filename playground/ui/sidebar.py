"""The card of controls at the left."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QScrollArea, QStackedWidget, QTabBar

from playground.live.workbench import Workbench
from playground.ui.panel import Panel
from playground.ui.panels.data import DataPanel
from playground.ui.panels.palette import Palette
from playground.ui.panels.training import TrainingPanel
from playground.ui.widgets import column


class Sidebar(QFrame):
    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self.setProperty("role", "card")
        self.setMinimumWidth(252)
        self.panels: dict[str, Panel] = {
            "Build": Palette(bench),
            "Data": DataPanel(bench),
            "Training": TrainingPanel(bench),
        }
        self.tabs = QTabBar()
        self.tabs.setAccessibleName("Controls")
        pages = QStackedWidget()
        for title, panel in self.panels.items():
            self.tabs.addTab(title)
            pages.addWidget(scrolling(panel))
        self.tabs.currentChanged.connect(pages.setCurrentIndex)
        layout = column(self.tabs, pages)
        layout.setContentsMargins(4, 2, 4, 6)
        self.setLayout(layout)

    def show_panel(self, title: str) -> Panel:
        self.tabs.setCurrentIndex(list(self.panels).index(title))
        return self.panels[title]


def scrolling(panel: Panel) -> QScrollArea:
    area = QScrollArea(widgetResizable=True)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    panel.setContentsMargins(6, 2, 6, 2)
    area.setWidget(panel)
    return area
