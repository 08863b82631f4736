import pytest
from PySide6.QtCore import QCoreApplication, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QComboBox,
    QHeaderView,
    QLineEdit,
    QSlider,
    QTabBar,
    QWidget,
)

MOST_LINKS = 100
CONTROLS = (
    QAbstractButton, QAbstractItemView, QAbstractSpinBox, QComboBox, QLineEdit, QSlider, QTabBar
)  # fmt: skip


def controls_of(window):
    """All that a user can operate, but not the parts that Qt builds its own controls from."""
    for widget in window.desk.findChildren(QWidget):
        is_part = isinstance(widget.parent(), CONTROLS) or isinstance(widget, QHeaderView)
        takes_focus = widget.focusPolicy() != Qt.FocusPolicy.NoFocus and not widget.focusProxy()
        inert = is_part or widget.testAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        if widget.isVisible() and not inert and (isinstance(widget, CONTROLS) or takes_focus):
            yield widget


def tab_stops(window):
    """Press Tab until the focus comes round again."""
    stops = []
    window.gallery_button.setFocus()
    while (widget := window.focusWidget()) not in stops:
        stops.append(widget)
        for _ in range(MOST_LINKS):  # a page of text keeps the focus while Tab visits its links
            if window.focusWidget() is widget:
                QTest.keyClick(widget, Qt.Key.Key_Tab)
    assert widget is window.gallery_button, f"Tab is trapped in {widget.accessibleName()}"
    return stops


def faults_of(widget, stops):
    where = f"{type(widget).__name__} in {type(widget.parent()).__name__}"
    if not (widget.accessibleName() or (isinstance(widget, QAbstractButton) and widget.text())):
        yield f"{where} has no name"
    if widget.isEnabled() and widget not in stops:
        yield f"{where} ({widget.accessibleName()}) is skipped by Tab"


@pytest.mark.parametrize("name", ["or-learning", "penguins", "encoder-838", "lenet5"])
def test_every_control_has_a_name_and_can_be_reached_by_tab(open_window, name):
    window = open_window(name)
    desk, seen, faults = window.desk, set(), set()
    pages = [(desk.show_view, kind.name) for pane in desk.panes.values() for kind in pane.offered]
    pages += [(desk.sidebar.show_panel, title) for title in desk.sidebar.panels]
    window.bench.selection.update(nodes=(window.bench.document.plan.outputs[0].id,))
    for show, page in pages:
        show(page)
        QCoreApplication.processEvents()
        controls, stops = set(controls_of(window)), tab_stops(window)
        faults.update(fault for widget in controls for fault in faults_of(widget, stops))
        seen |= controls
    assert len(seen) > 50
    assert not sorted(faults)
