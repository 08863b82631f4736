"""Tells listeners that something happened, without Qt."""

from collections.abc import Callable
from typing import Generic, ParamSpec
from weakref import WeakMethod

Arguments = ParamSpec("Arguments")


class Notifier(Generic[Arguments]):
    """Listeners are bound methods, held weakly so that listening keeps no widget alive."""

    def __init__(self) -> None:
        self._listeners: list[WeakMethod[Callable[Arguments, object]]] = []

    def connect(self, method: Callable[Arguments, object]) -> Callable[[], None]:
        """Start listening; gives the function that stops it."""
        listener = WeakMethod(method)
        self._listeners.append(listener)

        def disconnect() -> None:
            self._listeners = [other for other in self._listeners if other is not listener]

        return disconnect

    def emit(self, *arguments: Arguments.args, **named: Arguments.kwargs) -> None:
        for listener in list(self._listeners):
            if method := listener():
                method(*arguments, **named)
