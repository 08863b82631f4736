"""What other parts of the window draw on the boundary, above its points."""

from playground.ui.views.boundary.plane import PlaneLayer
from playground.ui.views.boundary.prototypes import Prototypes
from playground.ui.views.steps.on_boundary import ExampleRing, UnitGeometry

OVERLAYS: tuple[type[PlaneLayer], ...] = (Prototypes, UnitGeometry, ExampleRing)
