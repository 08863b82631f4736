"""Launch, frame rate, response, memory and idling of the real window. Run it with a display."""

import compileall
import os
import statistics
import subprocess
import sys
import time
from functools import partial

import numpy as np
from PySide6.QtCore import QCoreApplication

import playground
from playground.document.edits import with_settings
from playground.live.pace import FLAT_OUT
from tests.benchmarks.measuring import (
    Row,
    duration,
    frame_times,
    interleaved,
    median_seconds,
    seconds,
    window_on,
    within,
)
from tests.ui.driving import settle

OFFSCREEN = {} if os.environ.get("DISPLAY") else {"QT_QPA_PLATFORM": "offscreen"}
BARE = """
import os, PySide6.QtWidgets, pyqtgraph
app = pyqtgraph.mkQApp(); plot = pyqtgraph.plot([1, 3, 2]); plot.resize(1360, 740)
app.processEvents(); plot.repaint(); os._exit(0)
"""
LAUNCH = """
import os
from playground import cli
cli._imported("window")
from playground.ui import application
from tests.ui.driving import settle
application.collect_garbage_on_this_thread = lambda w: (settle(w), w.repaint(), os._exit(0))
cli.main(["circle"])
"""
MEMORY = """
import sys
from tests.benchmarks.bench_window import train_on
from tests.benchmarks.measuring import frame_times, window_on
with window_on(sys.argv[1]) as window:
    train_on(window)
    for _ in range(2):
        frame_times(window, 12)
        print(next(int(l.split()[1]) for l in open("/proc/self/status") if "VmHWM" in l) // 1024)
"""
EXAMPLES = ("circle", "or-learning", "encoder-838", "penguins", "digits-mlp", "lenet5")


def python(*words):
    environment = os.environ | OFFSCREEN
    return subprocess.run(
        [sys.executable, *words], env=environment, capture_output=True, check=True
    )


def train_on(window):
    endless = partial(with_settings, epochs=10**9, patience=0, stop_loss=0, stop_accuracy=0)
    window.bench.apply("Epochs", endless)
    window.bench.set_speed(FLAT_OUT)
    window.bench.train()


def updates_a_second(window, length):
    def updates():
        return window.bench.document.run.updates if window.bench.document.run else 0

    before = updates()
    frames = frame_times(window, length)
    return (updates() - before) / length, frames


def shown(act):
    """Seconds from an action until the window has painted its result."""

    def act_and_paint():
        act()
        for _ in range(3):
            QCoreApplication.sendPostedEvents()

    return seconds(act_and_paint)


def starting():
    # Installing compiles a package, as it did pyqtgraph; a checkout may have no bytecode.
    compileall.compile_dir(playground.__path__[0], quiet=1)
    times = interleaved(
        {"bare": partial(python, "-c", BARE), "ours": partial(python, "-c", LAUNCH)}
    )
    ratio = times["ours"] / times["bare"]
    measured = f"{ratio:.1f}× ({duration(times['ours'])} against {duration(times['bare'])})"
    yield Row("Launch to `circle` drawn, beside a bare plot window", measured, "2×", ratio <= 2)
    for command in ("--help", "examples"):
        took = median_seconds(partial(python, "-m", "playground", command))
        yield within(f"`playground {command}`", took, 0.3)


def on_circle():
    with window_on("circle") as window:
        used = time.process_time()
        frame_times(window, 5)
        idle = (time.process_time() - used) / 5
        yield Row("Idle window", f"{idle:.2%} of a core", "under 1%", idle < 0.01)
        train_on(window)
        frame_times(window, 0.5)
        rate, frames = updates_a_second(window, 4)
        fps, epochs = len(frames) / 4, rate / 25
        measured = f"{fps:.0f} frames/s, {epochs:.0f} epochs/s"
        yield Row("`circle` flat out", measured, "60 and 600", fps >= 59.5 and epochs >= 600)
        window.bench.pause()
        window.bench.mark_saved(window.bench.document, None)
        yield within("Opening `digits-mlp`", shown(partial(window.files.open, "digits-mlp")), 0.5)


def while_training(example):
    with window_on(example) as window:
        transport, rates, shares = window.desk.transport, [], {}
        for name in [kind.name for pane in window.desk.panes.values() for kind in pane.offered]:
            window.desk.follow(afresh=True)
            window.desk.show_view(name)
            train_on(window)
            frame_times(window, 0.4)
            rate, frames = updates_a_second(window, 1.6)
            rates.append(rate)
            shares[name] = np.mean(np.array(frames or [0]) <= 0.033)
        worst, share = min(shares, key=shares.get), statistics.mean(shares.values())
        measured = f"{share:.1%} (worst: {worst}, {shares[worst]:.0%})"
        yield Row(f"`{example}`, each view: frames within 33 ms", measured, "99%", share >= 0.99)
        window.desk.follow(afresh=True)
        faster = partial(with_settings, learning_rate=0.011)
        slowest = 0
        for act in (
            transport.train.click,
            transport.reset.click,
            partial(window.bench.apply, "", faster),
        ):
            train_on(window)
            frame_times(window, 0.3)
            slowest = max(slowest, shown(act))
        yield within(f"`{example}`: slowest of Pause, Reset and an edit", slowest, 0.05)
        window.bench.pause()
        settle(window)
    if window.bench.document.data.schema.pictures:
        alone = playground.load(example)
        kept = statistics.median(rates) * alone.train(1).seconds / alone.document.run.updates
        yield Row(
            f"`{example}`: speed in the window", f"{kept:.0%} of headless", "50%", kept >= 0.5
        )


def rows():
    yield from starting()
    yield from on_circle()
    for example in EXAMPLES:
        yield from while_training(example)
    if sys.platform == "linux":
        for example, limit in (("circle", 250), ("lenet5", 600)):
            early, late = map(int, python("-c", MEMORY, example).stdout.split())
            measured = f"{early} MB after 12 s, {late} MB after 24 s"
            yield Row(f"Peak memory, training `{example}`", measured, f"{limit} MB", late < limit)
