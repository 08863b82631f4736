"""What a topic may show in place of the hidden space."""

from collections.abc import Iterable, Sequence
from typing import Any

from PySide6.QtWidgets import QWidget

from playground.document.document import Document
from playground.explain.spaces.hidden import Layer
from playground.training.timeline import Timeline


class Sheet(QWidget):
    @staticmethod
    def compute(document: Document, layer: Layer, timeline: Timeline) -> Any:
        """On another thread."""
        raise NotImplementedError

    def show_result(self, result: Any) -> None:
        raise NotImplementedError

    def rows(self) -> Iterable[Sequence[object]]:
        raise NotImplementedError
