"""Sweeps: the gain from all cores, how soon they end when cancelled, and the window beside them."""

import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import loky

from playground import load
from playground.live.evaluations import Abandoned
from playground.training.sweeps import sweep
from tests.benchmarks.measuring import Row, duration, frame_times, seconds, window_on, within

RATES = {"learning_rate": [0.3, 1, 3, 10]}


def rows():
    digits = load("digits-mlp").document
    with ThreadPoolExecutor(1) as one_thread:
        alone = seconds(lambda: sweep(digits, RATES, epochs=8, executor=one_thread))
    together = seconds(lambda: sweep(digits, RATES, epochs=8))
    yield Row(
        f"Four rates of 784-30-10, 8 epochs each, on {loky.cpu_count()} cores",
        f"{duration(together)} ({duration(alone)} on one)",
    )
    yield within("Cancelling a sweep of LeNet-5", _cancelling(load("lenet5").document), 0.5)
    with window_on("circle") as window:
        bench = window.bench
        for hidden in (3, 6, 20):
            network = load("circle", hidden=hidden)
            network.train(500)
            bench.experiments.pin(network.document)
        window.desk.show_view("compare")
        bench.train()
        rate = 1 / statistics.mean(frame_times(window))
        yield Row(
            "Training beside three pinned runs", f"{rate:.0f} frames/s", "55 or more", rate >= 55
        )
        bench.pause()
        bench.experiments.start_sweep(digits, RATES, folds=5, repeats=5)
        frame_times(window, 2)
        yield within("Ending the window's work during a sweep", seconds(bench.close), 0.5)


def _cancelling(document):
    asked = []

    def cancel_once_begun(share):
        if share > 0:
            asked.append(time.perf_counter())
            raise Abandoned

    with suppress(Abandoned):
        sweep(document, {"seed": [1, 2]}, watch=cancel_once_begun)
    return time.perf_counter() - asked[0]
