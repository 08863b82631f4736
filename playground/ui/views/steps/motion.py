"""The short animation with which each step arrives."""

from PySide6.QtCore import QEasingCurve, QVariantAnimation
from PySide6.QtWidgets import QWidget

from playground.explain.steps.phases import Moment

MILLISECONDS = 600


class Motion(QVariantAnimation):
    """Repaints its widget for as long as it runs."""

    def __init__(self, widget: QWidget) -> None:
        super().__init__(widget)
        self.setStartValue(0.0)
        self.setEndValue(1.0)
        self.setDuration(MILLISECONDS)
        self.setEasingCurve(QEasingCurve.Type.OutCubic)
        self.valueChanged.connect(widget.update)
        self._moment: Moment | None = None

    @property
    def share(self) -> float:
        """From 0 to 1."""
        return float(self.currentValue()) if self.state() == self.State.Running else 1.0

    def follow(self, moment: Moment | None) -> None:
        if moment is not self._moment:
            self._moment = moment
            self.stop()
            if moment:
                self.start()
