"""What other parts of the window draw on the curves."""

from playground.ui.views.curves.lines import CurveLayer
from playground.ui.views.curves.pinned import PinnedCurves
from playground.ui.views.steps.on_curves import Scrubber

OVERLAYS: tuple[type[CurveLayer], ...] = (PinnedCurves, Scrubber)
