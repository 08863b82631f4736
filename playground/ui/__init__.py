"""The window. Only this package imports Qt, and it holds no mathematics."""

import builtins

# PySide hooks into `import` to offer `__feature__`, which is not used here. The hook reads the
# source of every module that follows, and that would take a tenth of the launch.
_import = builtins.__import__
# This also loads PySide6 before pyqtgraph, which uses whichever Qt binding it finds loaded.
from playground.ui.overrides import guard_overrides  # noqa: E402

builtins.__import__ = _import
guard_overrides()
