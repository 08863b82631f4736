"""The window. Only this package imports Qt, and it holds no mathematics."""

import PySide6.QtCore  # noqa: F401  (pyqtgraph uses whichever Qt binding is already loaded)
