"""Keeps matrix products on one thread, because two threads round differently from one."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from threadpoolctl import OpenBLASController, ThreadpoolController


@cache
def _controller() -> Any:
    return ThreadpoolController()


@contextmanager
def _in_control() -> Iterator[None]:
    """Without this, threadpoolctl silently ignores every thread but the first that set a limit."""
    OpenBLASController.clear_controlling_thread(force=True)
    try:
        yield
    finally:
        OpenBLASController.clear_controlling_thread()


class _OneThread:
    """A context that may be nested and entered from several threads.

    The limit is the whole process's, so only the last to leave gives the caller's setting back.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._inside = 0
        self._limit: Any = None

    def __enter__(self) -> None:
        with self._lock:
            if not self._inside:
                with _in_control():
                    self._limit = _controller().limit(limits=1, user_api="blas")
            self._inside += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._inside -= 1
            if not self._inside:
                with _in_control():
                    self._limit.restore_original_limits()


one_blas_thread = _OneThread()
