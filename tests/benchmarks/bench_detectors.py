"""The digit examples' accuracies, how quickly the maps follow a picture, and very large layers."""

import time

import numpy as np

import playground
from playground.explain.examples import example
from playground.formats.opening import open_source
from playground.training.scores import score_rows
from playground.training.trainer import Trainer
from tests.benchmarks.measuring import Row, duration, median_seconds, window_on, within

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


def oversized():
    """The time until each view is complete."""
    from playground.ui.files.offscreen import offscreen_view

    pictures = np.random.default_rng(0).random((5_000, 1, 28, 28), np.float32)
    networks = {
        "300 hidden units": playground.load("digits-mlp", hidden="300"),
        "1,000 classes": playground.build(pictures, np.arange(5_000) % 1_000, [64]),
        "64 and 256 filters": playground.load(
            "lenet5", **{"conv1.filters": 64, "conv2.filters": 256}
        ),
    }
    for work, network in networks.items():
        for name in ("detectors", "maps", "confusion", "damage"):
            began, busy = time.perf_counter(), time.thread_time()
            with offscreen_view(network.document, name) as view:
                view.grab()
                took, busy = time.perf_counter() - began, time.thread_time() - busy
            measured = f"{duration(took)}, {duration(busy)} of it on the GUI thread"
            yield Row(f"{work}: {name}", measured, "under 200 ms there", busy < 0.2)


def rows():
    yield from redrawing()
    yield from oversized()
    yield from accuracies()
