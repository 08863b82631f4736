"""A change of theme, or of presentation mode, rebuilds the window and loses nothing."""

import pytest

from playground.ui.keeping import kept
from playground.ui.widgets.controls import Choice
from tests.ui.driving import click, settle, type_into


def settings_of(view):
    return [value for each in view._kept.values() if isinstance(value := each.read(), str | int)]


def change_every_setting(view):
    for each in view._kept.values():
        value, owner = each.read(), getattr(each.read, "args", [None])[0]
        if isinstance(owner, Choice) and owner.count():
            kept(owner).write(owner.itemData(owner.count() - 1))
        elif isinstance(value, bool):
            each.write(not value)


@pytest.mark.topic("digits")
@pytest.mark.parametrize("example", ["iris", "paint-a-detector", "filter-workbench"])
def test_every_view_keeps_its_settings_and_edits_nothing(open_window, example):
    window, before = open_window(example), {}
    document = window.bench.document
    for kind in (kind for pane in window.desk.panes.values() for kind in pane.offered):
        view = window.desk.show_view(kind.name)
        change_every_setting(view)
        view.draw_now()
        before[kind.name] = settings_of(view)
    window.switch_theme()
    assert {name: settings_of(window.desk.show_view(name)) for name in before} == before
    assert any(before.values())
    assert window.bench.document.substance == document.substance


def test_a_maximised_surface_stays_as_it_was(open_window):
    window = open_window("circle")
    window.desk.sidebar.show_panel("Training")
    click(window.desk.show_view("surface").controls.solid)
    window.desk.stage.toggle_maximised(window.desk.panes["main"])
    window.switch_presenting()
    desk = window.desk
    assert desk.panes["main"].current.controls.solid.isChecked()
    assert [name for name, pane in desk.panes.items() if pane.isVisible()] == ["main"]
    assert desk.sidebar.tabs.tabText(desk.sidebar.tabs.currentIndex()) == "Training"


def test_a_typed_grid_and_a_planned_sweep_stay(open_window):
    window = open_window("lenet5")
    pictures = window.desk.show_view("sliding").pictures
    pictures.choose("typed")
    pictures.set_cell(1, 2, 7)
    compare = window.desk.show_view("compare")
    compare.tabs.setCurrentIndex(1)
    type_into(compare.sweep.values, "4, 5", enter=False)
    window.switch_theme()
    sweep = window.desk.show_view("compare").sweep
    assert sweep.isVisible() and sweep.values.text() == "4, 5"
    assert window.desk.show_view("sliding").pictures.of(window.bench.document)[0, 1, 2] == 7


def test_a_dream_stays_even_behind_another_tab(open_window, small_resnet, qtbot, monkeypatch):
    monkeypatch.setattr("playground.topics.photos.dreaming.SCALES", (1,))
    window = open_window(small_resnet)
    view = window.desk.show_view("dream")
    type_into(view.map, "3")
    qtbot.waitUntil(lambda: bool(view.measures))
    window.desk.show_view("photo")
    dreamt = view.canvas.picture
    window.switch_theme()
    view = window.desk.show_view("dream")
    settle(window)
    assert view.canvas.picture is dreamt and view.save.isEnabled() and view.map.count == 3


def test_another_document_starts_afresh(open_window):
    window = open_window("circle")
    click(window.desk.show_view("surface").controls.solid)
    window.desk.show_view("boundary")
    window.switch_theme()
    window.files.open("moons")
    assert not window.desk.show_view("surface").controls.solid.isChecked()


@pytest.mark.topic("digits")
def test_a_page_that_no_longer_suits_is_not_brought_back(open_window):
    window = open_window("paint-a-detector")
    tabs = window.desk.show_view("detectors").tabs
    tabs.setTabVisible(0, False)
    kept(tabs.tabBar()).write(0)
    assert tabs.currentIndex() != 0
