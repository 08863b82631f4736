"""Keeps a view that is slow to compute from taking the processor away from training."""

import time
from collections.abc import Callable, Sequence
from typing import TypeVar

from PySide6.QtCore import QTimer

from playground.ui.panel import Panel

Result = TypeVar("Result")
REST = 3  # times as long as the computation took


class Pace:
    def __init__(self, panel: Panel) -> None:
        self._panel = panel
        self._rest = QTimer(panel, singleShot=True)
        self._rest.timeout.connect(panel.invalidate)

    def evaluate(
        self,
        inputs: Sequence[object],
        compute: Callable[[], Result],
        deliver: Callable[[Result], object],
    ) -> None:
        """As `Panel.evaluate_if_new`, but during training it rests after each result."""

        def timed() -> tuple[Result, float]:
            began = time.perf_counter()
            return compute(), time.perf_counter() - began

        def delivered(timed_result: tuple[Result, float]) -> None:
            self._rest.start(round(1000 * REST * timed_result[1]))
            deliver(timed_result[0])

        if not (self._panel.bench.training and self._rest.isActive()):
            self._panel.evaluate_if_new(inputs, timed, delivered)
