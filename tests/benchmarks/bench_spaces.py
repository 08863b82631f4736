"""The boundary, the curves, the hidden space and the error surface."""

import statistics
import time

import numpy as np
from msgspec.structs import replace
from PySide6.QtCore import QCoreApplication, QPoint, Qt
from PySide6.QtTest import QTest

from playground import load
from playground.engine.threads import one_blas_thread
from playground.explain.spaces.plane import Bounds
from playground.explain.surface.landscape import Landscape
from playground.explain.surface.slices import random_slice
from playground.live.pace import FLAT_OUT
from playground.training.curves import MOST_ROWS
from tests.benchmarks.measuring import (
    Row,
    duration,
    frame_times,
    median_seconds,
    seconds,
    window_on,
    within,
)
from tests.ui.driving import settle


def rows():
    circle = trained("circle", 100)
    projection = random_slice(circle).projection
    with one_blas_thread:
        taken = median_seconds(
            lambda: Landscape(circle).ground(projection, Bounds(-1, 1, -1, 1), 64)
        )
    yield within("64×64 surface of `circle`", taken, 0.1)
    yield from surface_on_screen("digits-mlp", 0.5)
    yield from surface_on_screen("lenet5", 2)
    yield from drawing(circle)
    yield from training_behind_each_view()
    yield from ten_times_the_size()
    accuracy = load("spiral")
    accuracy.train()
    accuracy = accuracy.evaluate()["test"].accuracy
    yield Row("`spiral`, test accuracy", f"{accuracy:.1%}", "at least 97%", accuracy >= 0.97)


def trained(name, epochs, **options):
    network = load(name, **options)
    network.train(epochs)
    return network.document


def surface_on_screen(name, limit):
    with window_on(name) as window:
        began = time.perf_counter()
        chart = window.desk.show_view("surface").chart
        while chart.survey is None:
            QCoreApplication.processEvents()
            time.sleep(0.001)
        chart.viewport().repaint()
        yield within(f"First surface of `{name}` on screen", time.perf_counter() - began, limit)
        settle(window)
        side, examples = chart.survey.ground.side, chart.survey.examples
        work = f"Its finest, {side}×{side} on {examples:,} examples"
        yield Row(work, duration(time.perf_counter() - began))


def drawing(circle):
    """What a new snapshot costs the thread that draws, at the size of the first launch."""
    network = load("circle")
    snapshots = [network.train(1) and network.document for _ in range(100)]
    with window_on(circle) as window:
        views = [window.desk.show_view(name) for name in ("boundary", "curves")]

        def frame(document, view):
            window.bench.document = document
            began = time.thread_time()
            view.draw(document)
            chart = view.loss if view.name == "curves" else view.chart
            chart.viewport().repaint()
            return time.thread_time() - began

        for view in views:
            taken = statistics.median(frame(each, view) for each in snapshots)
            yield within(f"Drawing `{view.name}` for a new snapshot of `circle`", taken, 0.003)
        # The record of a run of any length is thinned to this many rows at most.
        curves = np.random.default_rng(0).random((MOST_ROWS, circle.run.curves.shape[1]))
        curves[:, 0] = np.linspace(0, 1_000_000, MOST_ROWS)
        long_run = replace(circle, run=replace(circle.run, curves=curves))
        taken = statistics.median(frame(long_run, views[1]) for _ in range(20))
        yield within("Drawing a million epochs of pure noise as curves", taken, 0.016)
        window.bench.document = circle
        surface = window.desk.show_view("surface")
        surface.controls.solid.click()
        settle(window)
        QTest.mousePress(surface.chart.viewport(), Qt.MouseButton.LeftButton, pos=QPoint(5, 5))
        turns = [
            seconds(lambda: (surface.chart.turn(0.1, 0), surface.chart.viewport().repaint()))
            for _ in range(20)
        ]
        yield within("Turning the 3-D surface, each frame", statistics.median(turns), 0.033)


def ten_times_the_size():
    """How long each view holds the GUI thread, from being asked for until it is complete."""
    cases = {
        "50,000 points": trained("circle", 1, size=50_000, batch_size=100),
        "three layers of 512 units": trained("circle", 1, hidden="512x512x512"),
    }
    for work, document in cases.items():
        with window_on(document) as window:
            held = {}
            for name in ("hidden", "surface", "boundary", "compare", "matrix", "data"):
                began = time.thread_time()
                window.desk.show_view(name)
                settle(window)
                held[name] = time.thread_time() - began
            worst = max(held, key=held.get)
            yield within(f"With {work}, GUI time of the slowest view ({worst})", held[worst], 0.2)


def training_behind_each_view():
    for name in ("boundary", "hidden", "surface"):
        with window_on(load("circle", epochs=1_000_000).document) as window:
            window.desk.show_view(name)
            window.bench.set_speed(FLAT_OUT)
            window.bench.train()
            times = frame_times(window)
            frames, epochs = len(times) / sum(times), window.bench.document.epoch / sum(times)
            measured = f"{frames:.0f} frames/s, {epochs:.0f} epochs/s"
            yield Row(
                f"Training `circle` flat out behind `{name}`", measured, "55 frames/s", frames >= 55
            )
