"""Every view, in the order of the tabs."""

from playground.ui.panel import View

VIEWS: tuple[type[View], ...] = ()
