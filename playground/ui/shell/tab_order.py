"""Tab follows the layout. Qt's own order is that of creation, and views are made late."""

from collections.abc import Iterator

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget


def tab_stops(parent: QWidget) -> Iterator[QWidget]:
    for child in _children(parent):
        if child.isEnabled():
            if child.focusPolicy() & Qt.FocusPolicy.TabFocus and not child.focusProxy():
                yield child
            yield from tab_stops(child)


def tab_on(window: QWidget, forwards: bool) -> bool:
    """Move the focus to the next stop, if it is at one."""
    here = window.focusWidget()
    if not (here and here.isVisible() and here in (stops := list(tab_stops(window)))):
        return False
    reason = Qt.FocusReason.TabFocusReason if forwards else Qt.FocusReason.BacktabFocusReason
    stops[(stops.index(here) + (1 if forwards else -1)) % len(stops)].setFocus(reason)
    return True


def _children(parent: QWidget) -> list[QWidget]:
    """Row by row on the screen. PySide's `QLayout.itemAt` would leave dangling wrappers."""
    children = parent.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly)
    shown = (each for each in children if each.isVisible() and not each.isWindow())
    places, row, bottom = {}, 0, -1
    for child in sorted(shown, key=QWidget.y):
        row += child.y() > bottom
        places[child], bottom = (row, child.x()), max(bottom, child.geometry().bottom())
    return sorted(places, key=places.__getitem__)
