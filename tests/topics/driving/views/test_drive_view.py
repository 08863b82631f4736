from PySide6.QtCore import Qt

from tests.ui.driving import click, settle


def shown(window, name):
    view = window.desk.show_view(name)
    settle(window)
    return view


def test_driving_with_the_arrow_keys_becomes_training_data(open_window, qtbot):
    window = open_window("alvinn")
    view = shown(window, "drive")
    view.driver.select("you")
    click(view.go)
    qtbot.keyPress(view, Qt.Key.Key_Right)
    for _ in range(12):
        view.advance(0.05)
    click(view.go)
    data = window.bench.document.data
    assert data.teacher == "you" and view.car.offset > 0
    assert (data.shown[:, -1] > 0).all()
    assert len(window.bench.document.dataset.rows["train"]) == 15 * len(data.shown) > 0
    window.bench.undo()
    assert window.bench.document.data.teacher == "driver"


def test_a_car_that_leaves_the_road_stops_and_is_put_back(open_window):
    view = shown(open_window("alvinn"), "drive")
    click(view.go)
    view.push(4)
    view.advance(0.01)
    assert not view.timer.isActive() and "Off the road" in view.windscreen.notice
    click(view.go)
    assert view.car.offset == 0


def test_the_car_drives_on_during_training(open_window, qtbot):
    window = open_window("alvinn")
    view = shown(window, "drive")
    view.driver.select("driver")
    window.bench.train(10**9)
    click(view.go)
    qtbot.waitUntil(lambda: view.car.distance > 1, timeout=30_000)
    assert window.bench.training
    window.bench.pause()
