"""How quickly a step and a rewind arrive, and what the timeline costs."""

import statistics
import time
from functools import partial

from PySide6.QtCore import QCoreApplication, QEventLoop

import playground
from playground.formats.opening import open_source
from playground.live.pace import FLAT_OUT
from playground.live.workbench import Workbench
from playground.training.timeline import MOST_BYTES, large_arrays
from tests.benchmarks.bench_waiting import run_until, timed
from tests.benchmarks.measuring import Row, duration, seconds, window_on, within
from tests.ui.driving import settle


def rows():
    for name, limit in (("or-learning", 0.05), ("circle", 0.05), ("lenet5", 0.2)):
        with window_on(name) as window:
            view = window.desk.show_view("steps")
            ways = ("step", window.bench.step, 10), ("step back", window.bench.step_back, 9)
            for word, way, repeats in ways:
                times = [_step_seconds(window, view, way) for _ in range(repeats)]
                shown, drawn = map(statistics.median, zip(*times, strict=True))
                yield within(
                    f"`{name}`: {word} by a batch, until its arithmetic shows", shown, limit
                )
                yield Row(f"`{name}`: the same, until every view has caught up", duration(drawn))
    yield from _rewinding("circle", 20_000, 0.2)
    yield from _rewinding("digits-mlp", 10, 0.2)
    yield from _rewinding("lenet5", 2, 0.5)
    yield from _ten_times_the_weights()


def _ten_times_the_weights():
    with window_on(playground.load("digits-mlp", hidden=[300]).document) as window:
        bench = window.bench

        def move(way):
            way()
            run_until(lambda: not bench.busy)

        window.desk.show_view("steps")
        move(partial(bench.train, 3))
        for words, way in (
            ("step back by a batch", partial(bench.step_back, "batch")),
            ("step back by an epoch", partial(bench.step_back, "epoch")),
            ("rewind to the middle", partial(bench.stepper.rewind, 1.5)),
        ):
            yield timed(f"`digits-mlp` with ten times the weights: {words}", partial(move, way))


def _step_seconds(window, view, way):
    settle(window)
    before, began = view.shown, time.perf_counter()
    way("batch")
    while view.shown is before:
        QCoreApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)
    shown = time.perf_counter() - began
    settle(window)
    return shown, time.perf_counter() - began


def _rewinding(name, epochs, limit):
    bench = Workbench(open_source(name))
    bench.set_speed(FLAT_OUT)
    bench.train(epochs)
    while bench.busy:
        time.sleep(0.016)
        bench.poll()
    bench.close()
    timeline = bench.timeline
    wanted = [epochs * (number + 0.5) / 15 for number in range(15)]
    times = [seconds(lambda epoch=epoch: timeline.replay(epoch=epoch)) for epoch in wanted]
    work = f"`{name}` after {epochs:,} epochs"
    yield within(f"{work}: rewind to any point, median", statistics.median(times), limit)
    yield within(f"{work}: the slowest of 15 rewinds", max(times), 2 * limit)
    held = sum(large_arrays(each.document for each in timeline.checkpoints).values())
    measured = f"{held / 2**20:.2f} MB in {len(timeline.checkpoints)} checkpoints"
    yield Row(
        f"{work}: the timeline", measured, f"{MOST_BYTES >> 20} MB at most", held <= MOST_BYTES
    )
