import numpy as np
from PIL import Image
from PySide6.QtCore import Qt

from playground.ui.views.boundary.prototypes import Prototypes
from playground.ui.views.faces.view import SAMPLE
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


def test_a_photo_is_scanned_and_the_threshold_decides(open_window, qtbot, tmp_path):
    with Image.open(SAMPLE) as photo:
        photo.crop((140, 40, 320, 220)).save(tmp_path / "head.png")
    window = open_window("face-detector")
    view = shown(window, "scan")
    view.open_photo(tmp_path / "head.png")
    settle(window)
    view.replay.setCurrentTime(100)
    assert "so far" in view.readout.text
    view.replay.setCurrentTime(view.replay.duration())
    assert len(view.stage.boxes) == 1 and view.stage.sight.output > 0.5
    left = view.stage.sight.square[0]
    qtbot.keyClick(view.stage, Qt.Key.Key_Right)
    qtbot.keyClick(view.stage, Qt.Key.Key_Return)
    assert view.stage.sight.square[0] > left
    assert np.allclose(window.bench.selection.focus.probe[0] * 255, view.stage.sight.prepared)
    view.threshold.setValue(100)
    settle(window)
    assert window.bench.document.data.threshold == 1 and not view.stage.boxes


def test_boxes_are_listed_in_the_pixels_of_a_photo_that_was_shrunk(open_window, monkeypatch):
    monkeypatch.setattr("playground.data.pictures.LONGEST_SIDE", 256)
    _, (x, y, width, height, *_) = shown(open_window("face-detector"), "scan").table()
    assert x < 225 < x + width and y < 125 < y + height  # the astronaut's nose, of 512 pixels


def test_the_map_is_drawn_among_the_points_and_on_its_grid(open_window, qtbot):
    window = open_window("kohonen")
    prototypes = window.bench.document.weights["map1.prototypes"]
    layers = shown(window, "boundary").chart.layers
    (layer,) = (each for each in layers if isinstance(each, Prototypes))
    assert np.array_equal(layer.placed[0].points, prototypes)
    view = shown(window, "prototypes")
    assert view.mosaic.tiles[1, 0, 2, 3] == prototypes[23, 1]
    assert "topographic error" in view.scores.text()
    qtbot.keyClick(view.mosaic, Qt.Key.Key_Down, Qt.KeyboardModifier.ShiftModifier)
    qtbot.keyClick(view.mosaic, Qt.Key.Key_Return)
    assert window.bench.selection.focus.unit == ("map1", 65)


def test_the_car_drives_on_during_training(open_window, qtbot):
    window = open_window("alvinn")
    view = shown(window, "drive")
    view.driver.select("driver")
    window.bench.train(10**9)
    click(view.go)
    qtbot.waitUntil(lambda: view.car.distance > 1, timeout=30_000)
    assert window.bench.training
    window.bench.pause()
