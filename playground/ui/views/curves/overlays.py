"""What other parts of the window draw on the curves."""

from playground.ui.views.curves.lines import CurveLayer

OVERLAYS: tuple[type[CurveLayer], ...] = ()
