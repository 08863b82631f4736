"""The window. Only this package imports Qt, and it holds no mathematics."""

# This also loads PySide6 before pyqtgraph, which uses whichever Qt binding it finds loaded.
from playground.ui.overrides import guard_overrides

guard_overrides()
