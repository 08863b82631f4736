"""The window is laid out around its subject, on a laptop and on a projector."""

import pytest
from msgspec.structs import replace
from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QFontInfo, QPainter
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QTabBar, QWidget

from playground.document.document import Document
from playground.engine.published import NotDownloaded
from playground.formats.examples import example_paths
from playground.formats.opening import open_source
from tests.ui.driving import click, settle, wait_for_training

LAPTOP = (1366, 768)


@pytest.fixture
def on_laptop(open_window):
    def opener(source):
        window = open_window(source)
        window.resize(*LAPTOP)
        settle(window)
        return window

    return opener


@pytest.fixture
def painted_sizes(monkeypatch):
    """By text, the height in pixels of the letters that charts and canvases paint."""
    sizes, draw = {}, QPainter.drawText

    def noting(painter, *arguments):
        if text := next(each for each in arguments if isinstance(each, str)):
            sizes[text] = QFontInfo(painter.font()).pixelSize() * painter.worldTransform().m11()
        return draw(painter, *arguments)

    monkeypatch.setattr(QPainter, "drawText", noting)
    return sizes


def area(widget):
    return widget.width() * widget.height()


def open_views(window):
    panes = window.desk.panes.values()
    return {pane.front.name for pane in panes if pane.isVisible() and not pane.is_strip}


def click_tab(pane, title, press=QTest.mouseClick):
    tabs = pane.findChild(QTabBar)
    index = [tabs.tabText(each) for each in range(tabs.count())].index(title)
    press(tabs, Qt.MouseButton.LeftButton, pos=tabs.tabRect(index).center())


@pytest.mark.parametrize("name", example_paths())
def test_the_subject_is_largest_and_legible_and_doubles_on_a_projector(
    on_laptop, painted_sizes, name
):
    try:
        document = open_source(name)
    except NotDownloaded:
        pytest.skip("its weights have not been downloaded")
    window, areas = on_laptop(document), []
    for _ in ("on the laptop", "on the projector"):
        desk, subject = window.desk, window.desk.stage.subject
        window.grab()
        assert window.size().toTuple() == LAPTOP
        assert subject.front.name == (document.subject or subject.front.name)
        assert max((p for p in desk.panes.values() if p.isVisible()), key=area) is subject
        assert {text: size for text, size in painted_sizes.items() if size < 9.99} == {}
        for widget in filter(QWidget.isVisible, window.findChildren(QWidget)):
            assert widget.fontInfo().pixelSize() >= 10
        areas.append(area(subject.current.figure()))
        window.switch_presenting()
        window.resize(*LAPTOP)
        settle(window)
    assert areas[1] >= 2 * areas[0]


def test_presenting_keeps_train_step_and_the_shortcuts_but_not_the_sidebar(on_laptop, qtbot):
    window = on_laptop("circle")
    usual = window.desk.whole.sizes()
    QTest.keyClick(window, Qt.Key.Key_F11)
    desk = window.desk
    click(desk.transport.figures.reveal)
    settle(window)
    assert desk.transport.train.isVisible() and desk.transport.step.isVisible()
    assert not desk.sidebar.isVisible() and not window.menuBar().height()
    assert window.width() == LAPTOP[0]
    QTest.keyClick(window, Qt.Key.Key_1, Qt.KeyboardModifier.ControlModifier)
    qtbot.waitUntil(lambda: "steps" in open_views(window))
    settle(window)
    assert desk.panes["below"].width() == desk.panes["main"].width()
    click_tab(desk.panes["network"], "Network")
    assert desk.stage.subject is desk.panes["network"]
    QTest.keyClick(window, Qt.Key.Key_F11)
    settle(window)
    assert window.desk.sidebar.isVisible() and window.desk.whole.sizes() == usual


def test_an_empty_pane_is_folded_until_it_has_something_to_say_or_is_clicked(on_laptop, qtbot):
    window = on_laptop("circle")
    assert open_views(window) == {"network", "boundary"}
    window.bench.train(1)
    wait_for_training(qtbot, window)
    assert open_views(window) == {"network", "boundary", "curves"}
    click(window.desk.transport.reset)
    click_tab(window.desk.panes["below"], "Steps")
    assert open_views(window) == {"network", "boundary", "curves", "steps"}
    window.bench.open(open_source("xor"))
    assert open_views(window) == {"network", "boundary"}


def test_no_pane_unfolds_under_a_drag(on_laptop, qtbot):
    window = on_laptop("circle")
    canvas = window.desk.show_view("network").canvas
    QTest.mousePress(canvas, Qt.MouseButton.LeftButton, pos=QPoint(5, 5))
    window.bench.selection.select_unit("h1", 0)
    window.desk.notice.say("Something is wrong.")
    assert "steps" not in open_views(window) and not window.desk.notice.isVisible()
    QTest.mouseRelease(canvas, Qt.MouseButton.LeftButton, pos=QPoint(5, 5))
    window.bench.selection.select_unit("h1", 1)
    qtbot.waitUntil(lambda: "steps" in open_views(window) and window.desk.notice.isVisible())


@pytest.mark.parametrize("subject", ["", "no such view", "maps"])
def test_without_a_subject_that_suits_it_the_upper_right_view_is_large(on_laptop, subject):
    window = on_laptop(replace(open_source("circle"), subject=subject))
    assert window.desk.stage.subject.front.name == "boundary"
    window.bench.open(Document())
    assert window.desk.stage.subject.front.name == "network"


def test_sizes_that_the_user_drags_out_come_back_in_the_next_window(on_laptop):
    stage = on_laptop("circle").desk.stage
    usual, handle = stage.sizes(), stage.handle(1)
    QTest.mousePress(handle, Qt.MouseButton.LeftButton, pos=QPoint(4, 50))
    QTest.mouseMove(handle, QPoint(124, 50))
    QTest.mouseRelease(handle, Qt.MouseButton.LeftButton)
    other = on_laptop("spiral").desk.stage
    assert other.sizes()[0] == pytest.approx(usual[0] + 120, abs=12)
    other.forget_shares()
    assert other.sizes() == pytest.approx(usual, abs=1)


def test_activation_rate_and_regularisation_are_in_view_on_first_launch(on_laptop):
    window = on_laptop("circle")
    window.resume()
    settle(window)
    essentials = window.desk.sidebar.essentials
    for control in (essentials.activation, *essentials.numbers.values()):
        assert control.visibleRegion().boundingRect() == control.rect()
    QTest.keyClicks(essentials.activation, "ReLU")
    essentials.numbers["l2"].selectAll()
    QTest.keyClicks(essentials.numbers["l2"], "0,01\r")
    assert {node.activation for node in window.bench.document.graph.hidden} == {"relu"}
    assert window.bench.document.settings.l2 == 0.01
