from msgspec.structs import replace
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from playground.document.lesson import Lesson
from playground.formats.opening import open_source
from tests.ui.driving import wait_for_training

TEXT = (
    "An opening.",
    "",
    "1. [Train **a little**](train:3;pin), or [leave](open:xor).",
    "2. [Look inside](subject:hidden;set:learning_rate=0.5).",
)


def test_page_down_and_page_up_walk_through_a_lesson(open_window, qtbot):
    window = open_window(replace(open_source("circle"), lesson=Lesson(text=TEXT)))
    bench = window.bench

    def press(key):
        QTest.keyClick(window.focusWidget() or window, key)
        wait_for_training(qtbot, window)
        marks = window.desk.lesson.text.extraSelections()
        subject = window.desk.stage.subject.front.name
        state = bench.document.epoch, len(bench.experiments.pins), subject
        return (
            marks[-1].cursor.selectedText().strip(),
            *state,
            bench.document.settings.learning_rate,
        )

    seen = [press(Qt.Key.Key_PageDown) for _ in range(2)]
    window.switch_presenting()
    seen += [press(Qt.Key.Key_PageDown) for _ in range(3)]
    assert seen == [
        ("An opening.", 0, 0, "boundary", 0.03),
        ("Train a little, or leave.", 0, 0, "boundary", 0.03),
        ("Train a little", 3, 1, "boundary", 0.03),
        ("Look inside.", 3, 1, "boundary", 0.03),
        ("Look inside", 3, 1, "hidden", 0.5),
    ]
    assert [press(Qt.Key.Key_PageUp) for _ in range(4)] == seen[-2::-1]


def test_page_down_goes_on_to_the_next_lesson(open_window):
    window = open_window("circle")
    window.files.open_lesson(0)
    for _ in range(60):
        if window.files.place == 0:
            QTest.keyClick(window, Qt.Key.Key_PageDown)
    assert window.files.place == 1
    assert not window.desk.lesson.text.extraSelections()
