"""What other parts of the window draw on the curves."""

from playground.ui.views.curves.lines import CurveLayer
from playground.ui.views.curves.pinned import PinnedCurves

OVERLAYS: tuple[type[CurveLayer], ...] = (PinnedCurves,)
