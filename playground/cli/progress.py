"""What a command shows while it works, and what an interruption does meanwhile."""

import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from playground.data.reading.found import Progress

DELAY_SECONDS, TICK_SECONDS = 0.5, 0.1
WAITING = "{desc} [{elapsed}]"
MEASURED = "{desc} {percentage:3.0f}%|{bar}| [{elapsed}<{remaining}]"
# Ctrl-C, `kill` or a shutdown, a terminal that closes, and Ctrl-Break on Windows.
INTERRUPTS = [
    each for each in signal.Signals if each.name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK")
]


@contextmanager
def showing(doing: str, quiet: bool = False) -> Iterator[Progress]:
    """A clock on the terminal if the work takes long, and a bar once it says how far it is."""
    done, finished = 0.0, threading.Event()

    def note(share: float) -> None:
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
        yield note
    finally:
        finished.set()
        clock.join()


@contextmanager
def on_interrupt(act: Callable[[], object]) -> Iterator[None]:
    """Call something instead of ending at once. What `nohup` has silenced stays silent."""
    heeded = [n for n in INTERRUPTS if n.name != "SIGHUP" or signal.getsignal(n) != signal.SIG_IGN]
    previous = {each: signal.signal(each, lambda *_: act()) for each in heeded}
    try:
        yield
    finally:
        for each, handler in previous.items():
            signal.signal(each, handler)
