"""The digit examples' accuracies, and how quickly the maps follow a new picture."""

import time

from playground.analysis.examples import example
from playground.formats.opening import open_source
from playground.training.scores import score_rows
from playground.training.trainer import Trainer
from tests.benchmarks.measuring import Row, median_seconds, window_on, within

TARGETS = {"digits-perceptron": 0.90, "digits-mlp": 0.95, "lenet5": 0.9905}


def accuracies():
    for name, target in TARGETS.items():
        began = time.perf_counter()
        document = Trainer(open_source(name)).finish()
        took = time.perf_counter() - began
        dataset = document.dataset
        accuracy = score_rows(document.model(), dataset, dataset.rows["test"]).accuracy
        yield Row(f"{name}, test digits", f"{accuracy:.2%}", f"{target:.2%}", accuracy >= target)
        yield within(f"{name}, training with its own settings", took, 60)


def redrawing():
    from PySide6.QtCore import QCoreApplication

    with window_on("lenet5") as window:
        maps = window.desk.show_view("maps")
        digits = (example(window.bench.document.dataset.inputs, row) for row in range(100))

        def redraw():
            window.bench.selection.update(probe=next(digits))
            maps.draw(window.bench.document)
            maps.repaint()

        QCoreApplication.processEvents()
        yield within("lenet5, a new picture to all maps redrawn", median_seconds(redraw, 50), 0.03)


def rows():
    yield from redrawing()
    yield from accuracies()
