"""What other parts of the window draw on the boundary, above its points."""

from playground.ui.views.boundary.plane import PlaneLayer

OVERLAYS: tuple[type[PlaneLayer], ...] = ()
