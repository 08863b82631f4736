import numpy as np
from PIL import Image
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from playground.data.photos import PHOTOS
from playground.topics.photos import dreaming
from tests.stand_in import picture_folder, stand_in
from tests.ui.driving import click, settle


def shown(window, name):
    window.desk.show_view(name)
    settle(window)
    return window.desk.panes["main"].current


def answer_with(text):
    """Press a button of the question that is about to open; gives the list of its words."""
    asked = []

    def press():
        if not hasattr(question := QApplication.activeModalWidget(), "buttons"):
            QTimer.singleShot(10, press)
            return
        asked.append(question.text())
        next(each for each in question.buttons() if text in each.text()).click()

    QTimer.singleShot(0, press)
    return asked


def test_a_photo_gets_five_classes_and_a_heat_map(open_window, small_resnet, tmp_path):
    window = open_window(small_resnet)
    view = shown(window, "photo")
    first = view.heat.picture
    window.files.open(PHOTOS["Coffee"])
    settle(window)
    assert len(view.bars.listed) == 5
    assert not np.array_equal(view.heat.picture, first)
    view.learn_from(picture_folder(tmp_path / "mine"))
    settle(window)
    assert {row[0] for row in view.table()} == {"class", "blue", "red"}
    window.bench.undo()
    settle(window)
    assert not window.bench.document.graph.frozen


def test_a_dream_can_be_stopped_finished_and_saved(
    open_window, small_resnet, tmp_path, qtbot, monkeypatch
):
    monkeypatch.setattr(dreaming, "SCALES", (1,))
    window = open_window(small_resnet)
    view = shown(window, "dream")
    click(view.start)
    qtbot.waitUntil(lambda: bool(view.measures))
    click(view.stop)
    steps = len(view.measures)
    settle(window)
    assert (len(view.measures), view.running) == (steps, False)
    click(view.start)
    settle(window)
    assert (len(view.measures), view.running) == (dreaming.STEPS, False)
    path = tmp_path / "dream.png"
    monkeypatch.setattr("playground.topics.photos.views.easel.ask_where_to_save", lambda *_: path)
    click(view.save)
    with Image.open(path) as saved:
        np.testing.assert_allclose(
            np.asarray(saved) / 255, view.canvas.picture.transpose(1, 2, 0), atol=0.003
        )


def test_an_unreadable_style_is_explained(open_window, small_resnet):
    window = open_window(small_resnet)
    view = shown(window, "style")
    view.use_style(small_resnet)
    settle(window)
    assert "not a picture" in window.desk.notice.message.text()
    assert not view.running


def test_the_window_asks_before_it_downloads(open_window, empty_hub, tmp_path, monkeypatch):
    window, (network, weights) = open_window(), stand_in(tmp_path)
    before, asked = window.bench.document, answer_with("Cancel")
    window.files.open(network)
    assert "timm/resnet18.a1_in1k (47 MB)" in asked[0]
    answer_with("Download")
    window.files.open(network)
    assert "Connect to the internet" in window.desk.notice.message.text()
    assert window.bench.document is before
    monkeypatch.setattr(
        "PySide6.QtWidgets.QFileDialog.getOpenFileName", lambda *_, **__: (str(weights), "")
    )
    answer_with("file")
    window.files.open(network)
    settle(window)
    assert window.bench.document.title == "ResNet-18"
