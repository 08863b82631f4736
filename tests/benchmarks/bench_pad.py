"""The drawing pad: how soon a stroke is answered, and how well `digit-reader` reads."""

import statistics
from functools import partial

from PySide6.QtCore import QPointF, Qt
from PySide6.QtTest import QTest

from playground import load
from playground.training.scores import score_rows
from tests.benchmarks.measuring import Row, seconds, window_on, within
from tests.handwriting import ZERO
from tests.ui.driving import settle


def rows():
    document = load("digit-reader").document
    score = score_rows(document.model(), document.dataset, document.dataset.rows["test"])
    work = "digit-reader on the 10,000 test digits"
    yield Row(work, f"{score.accuracy:.2%}", "99.5%", score.accuracy >= 0.995)
    for name in ("digit-reader", "lenet5"):
        work = f"Stroke to prediction, with the network and all maps redrawn: {name}"
        yield within(work, statistics.median(stroke_times(name)), 0.030)


def stroke_times(name):
    with window_on(name) as window:
        pad = window.desk.show_view("pad")
        window.desk.show_view("maps")
        settle(window)
        area = pad.paper.area.adjusted(30, 30, -30, -30)
        points = [
            area.topLeft() + QPointF(x * area.width(), y * area.height())
            for x, y in ZERO[0][1:] * 2
        ]

        def move_to(point):
            before = pad.bars.reading
            QTest.mouseMove(pad.paper, point.toPoint())
            settle(window)
            assert pad.bars.reading is not before

        QTest.mousePress(pad.paper, Qt.MouseButton.LeftButton, pos=area.center().toPoint())
        times = [seconds(partial(move_to, point)) for point in points]
        QTest.mouseRelease(pad.paper, Qt.MouseButton.LeftButton)
        return times
