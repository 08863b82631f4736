"""Lets a second core do part of a long NumPy call's work, if it is free.

The parts are fixed beforehand, and each writes cells of its own. So the numbers are the same
whichever core ends up doing what.
"""

import os
import threading
from collections.abc import Callable
from functools import cache
from queue import SimpleQueue

import numpy as np

Call = Callable[[], object]


class _Offer:
    """A call that is made once, by whichever thread comes first. The other waits for its end.

    A `ThreadPoolExecutor` would do, but its hand-over takes a third as long as a typical call.
    """

    def __init__(self, call: Call) -> None:
        self._call: Call | None = call
        self._lock = threading.Lock()
        self.error: Exception | None = None

    def take(self) -> None:
        with self._lock:
            call, self._call = self._call, None
            try:
                if call:
                    call()
            except Exception as error:
                self.error = error


@cache
def _offers(process: int) -> SimpleQueue[_Offer]:
    """One for each process, because a forked one inherits no threads."""
    offers: SimpleQueue[_Offer] = SimpleQueue()

    def serve() -> None:
        with np.errstate(all="ignore"):  # as in the passes that the calls come from
            while True:
                offers.get().take()

    threading.Thread(target=serve, name="second core", daemon=True).start()
    return offers


def together(first: Call, second: Call | None = None) -> None:
    """Make two independent calls: at once or, if the other core is busy, one after the other."""
    if second is None:
        first()
        return
    offer = _Offer(second)
    _offers(os.getpid()).put(offer)
    try:
        first()
    finally:
        offer.take()
    if offer.error:
        raise offer.error
