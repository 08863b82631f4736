import numpy as np
from PIL import Image
from PySide6.QtCore import Qt

from playground.topics.faces.views.view import SAMPLE
from tests.ui.driving import settle


def shown(window, name):
    view = window.desk.show_view(name)
    settle(window)
    return view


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
