"""The window. Only this package imports Qt, and it holds no mathematics."""

import builtins
import os
from importlib import import_module

# PySide hooks into `import` to offer `__feature__`, which is not used here. The hook reads the
# source of every module that follows, and that would take a tenth of the launch.
_import = builtins.__import__
# This also loads PySide6 before pyqtgraph, which uses whichever Qt binding it finds loaded.
from playground.ui.overrides import guard_overrides  # noqa: E402

os.environ["QT_API"] = "pyside6"  # an editor such as Spyder may have named another for QtAwesome
import_module("qtawesome")  # its `from PySide6.QtCore import *` works only with the hook

builtins.__import__ = _import
guard_overrides()
