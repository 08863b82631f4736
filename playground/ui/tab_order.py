"""Tab follows the layout. Qt's own order is that of creation, and views are made late."""

from collections.abc import Iterator

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLayout, QWidget


def tab_stops(parent: QWidget) -> Iterator[QWidget]:
    for child in _children(parent):
        if child.isVisible() and child.isEnabled() and not child.isWindow():
            if child.focusPolicy() & Qt.FocusPolicy.TabFocus and not child.focusProxy():
                yield child
            yield from tab_stops(child)


def tab_on(window: QWidget, forwards: bool) -> bool:
    """Move the focus to the next stop, if it is at one."""
    stops, here = list(tab_stops(window)), window.focusWidget()
    if here not in stops:
        return False
    reason = Qt.FocusReason.TabFocusReason if forwards else Qt.FocusReason.BacktabFocusReason
    stops[(stops.index(here) + (1 if forwards else -1)) % len(stops)].setFocus(reason)
    return True


def _children(parent: QWidget) -> list[QWidget]:
    children = parent.findChildren(QWidget, options=Qt.FindChildOption.FindDirectChildrenOnly)
    layout = QWidget.layout(parent)
    places = {child: place for place, child in enumerate(_laid_out(layout) if layout else ())}
    return sorted(children, key=lambda each: (places.get(each, len(places)), each.y(), each.x()))


def _laid_out(layout: QLayout) -> Iterator[QWidget]:
    for item in filter(None, map(layout.itemAt, range(layout.count()))):
        if widget := item.widget():
            yield widget
        elif inner := item.layout():
            yield from _laid_out(inner)
