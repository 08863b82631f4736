"""Starting Qt and opening the window."""

import gc
import os
import signal
import sys
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QApplication

from playground.document.document import Document
from playground.errors import PlaygroundError
from playground.ui.clock import collect_garbage_on_this_thread
from playground.ui.preferences import preferences
from playground.ui.theme import DARK, LIGHT, THEMES, icon, use_theme
from playground.ui.window import MainWindow


def application(offscreen: bool = False) -> QApplication:
    """The one Qt application, made and themed on first use."""
    if isinstance(running := QApplication.instance(), QApplication):
        return running
    displays = ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    if not offscreen and sys.platform == "linux" and not any(map(os.environ.get, displays)):
        raise PlaygroundError("There is no display to open the window on.")
    # Qt would share every large fill among threads, and wait for them while training has the cores.
    os.environ.setdefault("QT_NO_GUI_THREADPOOL", "1")
    made = QApplication(["playground", *(["-platform", "offscreen"] if offscreen else [])])
    made.setApplicationName("Neural network playground")
    system = DARK if made.styleHints().colorScheme() == Qt.ColorScheme.Dark else LIGHT
    use_theme(made, LIGHT if offscreen else THEMES.get(str(preferences().value("theme")), system))
    made.setWindowIcon(icon("graph-outline", LIGHT.accent))
    return made


def show(document: Document, path: Path | None = None) -> Document:
    """Open a document in a window and, once that is closed, give the document as it was left."""
    app = application()
    window = MainWindow(document, path)
    window.resume()
    window.show()
    collect_garbage_on_this_thread(window)
    hook, sys.excepthook = sys.excepthook, lambda _, error, __: window.report(error)
    handler = signal.signal(signal.SIGINT, lambda *_: window.close())
    try:
        app.exec()
        return window.bench.document
    finally:
        sys.excepthook = hook
        signal.signal(signal.SIGINT, handler)
        gc.enable()
