"""20,000 random actions in the real window: no exception, Qt warning, leaked thread or growth."""

import gc
import sys
import tempfile
import threading
from pathlib import Path

from PySide6.QtCore import QSettings
from PySide6.QtWidgets import QApplication

from tests.benchmarks.measuring import Row, window_on
from tests.ui.monkey import Monkey

ROUNDS, ACTIONS = 5, 4_000


def megabytes():
    status = Path("/proc/self/status").read_text().splitlines()
    return next(int(line.split()[1]) for line in status if line.startswith("VmRSS")) // 1024


def rows():
    memory, widgets = [], []
    with tempfile.TemporaryDirectory() as folder:
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder)
        with window_on("circle") as window:
            monkey = Monkey(window, seed=1, folder=Path(folder))
            for _ in range(ROUNDS):
                monkey.play(ACTIONS)
                gc.collect()
                memory.append(megabytes() if sys.platform == "linux" else 0)
                widgets.append(len(QApplication.allWidgets()))
                print(*monkey.faults.values(), sep="\n", file=sys.stderr)
    left = [thread.name for thread in threading.enumerate()[1:] if not thread.daemon]
    yield Row(
        f"Faults in {ROUNDS * ACTIONS:,} actions", str(len(monkey.faults)), "0", not monkey.faults
    )
    yield Row("Threads left after closing", ", ".join(left) or "0", "0", not left)
    steady = memory[-1] < 1.25 * max(memory[:2])
    yield Row(f"Memory after each {ACTIONS:,}", f"{', '.join(map(str, memory))} MB", "flat", steady)
    yield Row(f"Widgets after each {ACTIONS:,}", ", ".join(map(str, widgets)))
