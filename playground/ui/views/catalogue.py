"""Every view, in the order of the tabs."""

from playground.ui.editor.view import NetworkView
from playground.ui.panel import View
from playground.ui.views.boundary.view import Boundary
from playground.ui.views.curves.view import Curves
from playground.ui.views.experiments.view import Compare

VIEWS: tuple[type[View], ...] = (
    NetworkView,
    Boundary,
    Compare,
    Curves,
)
