"""Pages that take turns in one place, and the tabs that turn them."""

from collections.abc import Iterable, Mapping

from PySide6.QtWidgets import QStackedWidget, QTabBar, QWidget


def tabbed(name: str, pages: Mapping[str, QWidget]) -> tuple[QTabBar, QStackedWidget]:
    """Tabs and the pages that they turn, to be placed apart."""
    tabs, stack = tab_bar(name, pages), stacked(*pages.values())
    tabs.currentChanged.connect(stack.setCurrentIndex)
    return tabs, stack


def tab_bar(name: str, titles: Iterable[str] = ()) -> QTabBar:
    tabs = QTabBar(expanding=False)
    tabs.setAccessibleName(name)
    for title in titles:
        tabs.addTab(title)
    return tabs


def stacked(*pages: QWidget) -> QStackedWidget:
    stack = QStackedWidget()
    for page in pages:
        stack.addWidget(page)
    return stack
