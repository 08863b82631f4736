"""Slow computations for the views, off the thread that draws."""

import threading
from collections.abc import Callable, Hashable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from typing import Any, TypeVar

from playground.engine.threads import one_blas_thread
from playground.live.notifier import Notifier

Result = TypeVar("Result")
_worker = threading.local()


class Abandoned(Exception):
    """Ends a computation whose result nobody wants any more."""


def checkpoint() -> None:
    """Long computations call this now and then, so that they can be cancelled."""
    request = getattr(_worker, "request", None)
    if request is not None and request.cancelled:
        raise Abandoned


@dataclass
class _Request:
    compute: Callable[[], Any]
    deliver: Callable[[Any], object]
    cancelled: bool = False


class Evaluations:
    """Runs one request for each key at a time; of those that wait, only the newest survives.

    All methods belong to the drawing thread, and results are delivered there, inside `poll`.
    """

    def __init__(self) -> None:
        self.failed: Notifier[[Exception]] = Notifier()
        self.requested: Notifier[[]] = Notifier()
        self._pool = ThreadPoolExecutor(3, thread_name_prefix="evaluation")
        self._running: dict[Hashable, tuple[_Request, Future[Any]]] = {}
        self._waiting: dict[Hashable, _Request] = {}

    @property
    def busy(self) -> bool:
        return bool(self._running)

    def request(
        self, key: Hashable, compute: Callable[[], Result], deliver: Callable[[Result], object]
    ) -> None:
        request = _Request(compute, deliver)
        if key in self._running:
            self._waiting[key] = request
        else:
            self._start(key, request)
        self.requested.emit()

    def cancel(self, key: Hashable) -> None:
        self._waiting.pop(key, None)
        if key in self._running:
            self._running[key][0].cancelled = True

    def cancel_all(self) -> None:
        for key in self._running:
            self.cancel(key)

    def poll(self) -> None:
        for key, (request, future) in list(self._running.items()):
            if not future.done() or self._running.get(key, (None,))[0] is not request:
                continue
            del self._running[key]
            if key in self._waiting:
                self._start(key, self._waiting.pop(key))
            if request.cancelled:
                continue
            if isinstance(error := future.exception(), Exception):
                self.failed.emit(error)
            else:
                request.deliver(future.result())

    def wait(self, seconds: float | None = None) -> None:
        """Give what is running some time to end, and deliver what has."""
        wait([future for _, future in self._running.values()], seconds)
        self.poll()

    def finish(self) -> None:
        """Wait until every request is answered, as an export must."""
        while self._running:
            self.wait()

    def close(self) -> None:
        self.cancel_all()
        self._pool.shutdown(cancel_futures=True)
        self._running.clear()

    def _start(self, key: Hashable, request: _Request) -> None:
        self._running[key] = (request, self._pool.submit(_compute, request))


def _compute(request: _Request) -> Any:
    _worker.request = request
    checkpoint()
    with one_blas_thread:
        return request.compute()
