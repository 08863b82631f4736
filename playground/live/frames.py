"""Lets a frame begin on time while other threads are busy with small arrays.

Tiny NumPy calls let go of the interpreter too briefly for the window to catch it, yet so often
that Python never forces a switch. Left to that, a frame could wait for half a second.
"""

import math
import time

FRAME_SECONDS = 0.016
BREATH_SECONDS = 0.0001  # long enough for a thread that waits for the interpreter to wake up
BETWEEN_BREATHS = 0.001


class Frames:
    def __init__(self) -> None:
        self._due = math.inf

    def begin(self) -> None:
        self._due = time.perf_counter() + FRAME_SECONDS

    def make_room(self) -> None:
        """A working thread calls this often. It pauses only if the next frame is due."""
        if (now := time.perf_counter()) > self._due:
            self._due = now + BETWEEN_BREATHS
            time.sleep(BREATH_SECONDS)
