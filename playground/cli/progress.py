"""What a command shows while it works, and what Ctrl-C does meanwhile."""

import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from playground.data.reading.found import Progress

DELAY_SECONDS, TICK_SECONDS = 0.5, 0.1
WAITING = "{desc} [{elapsed}]"
MEASURED = "{desc} {percentage:3.0f}%|{bar}| [{elapsed}<{remaining}]"


@contextmanager
def showing(doing: str, quiet: bool = False) -> Iterator[Progress]:
    """A clock on the terminal if the work takes long, and a bar once it says how far it is."""
    done, finished = 0.0, threading.Event()

    def hear(share: float) -> None:
        nonlocal done
        done = share

    def show() -> None:
        if finished.wait(DELAY_SECONDS) or quiet or not sys.stderr.isatty():
            return
        from tqdm import tqdm  # only now, so that quick commands and the window start sooner

        with tqdm(desc=doing, total=1, initial=done, leave=False, bar_format=WAITING) as bar:
            while not finished.wait(TICK_SECONDS):
                bar.n, bar.bar_format = done, MEASURED if done else WAITING
                bar.refresh()

    (clock := threading.Thread(target=show, name="progress", daemon=True)).start()
    try:
        yield hear
    finally:
        finished.set()
        clock.join()


@contextmanager
def on_interrupt(act: Callable[[], object]) -> Iterator[None]:
    """Have Ctrl-C call something, where a `KeyboardInterrupt` would do harm."""
    previous = signal.signal(signal.SIGINT, lambda *_: act())
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous)
