"""Drawing, training and evaluations all need the interpreter. A frame comes first.

Tiny NumPy calls let go of the interpreter too briefly for the window to catch it, yet so often
that Python never forces a switch. Left to that, a frame could wait for half a second.
"""

import math
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

FRAME_MILLISECONDS = 16
MOST_FRAME_SECONDS = 0.05  # a frame that takes longer is not waited for
BREATH_SECONDS = 0.0001  # long enough for a thread that waits for the interpreter to wake up
BETWEEN_BREATHS = 0.001


class Frames:
    def __init__(self) -> None:
        self._due = math.inf
        self._between = threading.Event()
        self._between.set()

    @contextmanager
    def drawing(self) -> Iterator[None]:
        self._between.clear()
        self._due = time.perf_counter() + FRAME_MILLISECONDS / 1000
        try:
            yield
        finally:
            self._between.set()

    @contextmanager
    def waiting(self) -> Iterator[None]:
        """The frame itself needs what the other threads are working on."""
        drawing = not self._between.is_set()
        self._between.set()
        try:
            yield
        finally:
            if drawing:
                self._between.clear()

    def give_way(self) -> None:
        """A working thread calls this often. It pauses only if a frame is due or being drawn."""
        if (now := time.perf_counter()) > self._due:
            self._due = now + BETWEEN_BREATHS
            time.sleep(BREATH_SECONDS)
        self._between.wait(MOST_FRAME_SECONDS)
