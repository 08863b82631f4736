"""20,000 random actions in the real window: no exception, Qt warning, leaked thread or growth.

What the window holds depends on what is open, so it is put back on `circle` before each count,
and the caches that have a limit are emptied.
"""

import ctypes
import functools
import gc
import importlib
import pkgutil
import platform
import sys
import threading
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QApplication

import playground
from playground.document.document import Document
from tests.benchmarks.measuring import Row
from tests.ui.monkey import let_loose

ROUNDS, ACTIONS = 5, 4_000
CACHE = type(functools.cache(print))
HEAP_FIELDS = "arena ordblks smblks hblks hblkhd usmblks fsmblks uordblks fordblks keepcost"
# The last round is compared with the first two, in which the libraries warm up.
MOST_GROWTH, SLACK = 1.15, 5


class Heap(ctypes.Structure):
    """What glibc's `mallinfo2` gives."""

    _fields_ = [(name, ctypes.c_size_t) for name in HEAP_FIELDS.split()]


def bounded_caches():
    """Imports the whole package too, so that no late import looks like growth."""
    names = (each.name for each in pkgutil.walk_packages(playground.__path__, "playground."))
    modules = [importlib.import_module(name) for name in names if not name.endswith("__main__")]
    found = (each for module in modules for each in vars(module).values())
    return {each for each in found if isinstance(each, CACHE) and each.cache_info().maxsize}


def census(window, caches):
    for cache in caches:
        cache.cache_clear()
    gc.collect()
    objects = gc.get_objects()
    modules = (str(type(each).__module__) for each in objects)
    counts = {
        "Widgets": len(QApplication.allWidgets()),
        "Qt objects of the window": len(window.findChildren(QObject)),
        "Objects of the package": sum(module.startswith("playground.") for module in modules),
        "Documents": sum(type(each) is Document for each in objects),
        "Threads": threading.active_count(),
    }
    if platform.libc_ver()[0] == "glibc":
        libc = ctypes.CDLL(None)
        libc.malloc_trim(0)  # or what was freed would count too
        libc.mallinfo2.restype = Heap
        heap = libc.mallinfo2()
        counts["Megabytes allocated"] = (heap.uordblks + heap.hblkhd) // 2**20
        status = dict(
            line.split(":", 1) for line in Path("/proc/self/status").read_text().splitlines()
        )
        counts["Megabytes resident"] = int(status["RssAnon"].split()[0]) // 1024
    return counts


def rows(seed=1, actions=ACTIONS):
    counts, caches = [], bounded_caches()
    with let_loose(seed) as monkey:
        for _ in range(ROUNDS):
            monkey.play(actions)
            monkey.tidy_up()
            counts.append(census(monkey.window, caches))
    faults = monkey.faults
    print(*faults.values(), sep="\n", file=sys.stderr)
    left = [thread.name for thread in threading.enumerate()[1:] if not thread.daemon]
    yield Row(f"Faults in {ROUNDS * actions:,} actions", str(len(faults)), "0", not faults)
    yield Row("Threads left after closing", ", ".join(left) or "0", "0", not left)
    for name in counts[0]:
        series = [each[name] for each in counts]
        flat = series[-1] <= MOST_GROWTH * max(series[:2]) + SLACK
        yield Row(
            f"{name} after each {actions:,}", "; ".join(f"{n:,}" for n in series), "flat", flat
        )
