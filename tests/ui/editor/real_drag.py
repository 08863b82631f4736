"""Run on an X display of its own: xdotool drags a unit onto a link, then draws another link."""

import subprocess

from PySide6.QtCore import QPointF
from PySide6.QtTest import QTest

from tests.benchmarks.measuring import window_on
from tests.ui.editor.hands import Hands


def drag(start, end, done):
    """The mouse is moved by another process, because a drag runs an event loop of its own."""
    stops = [start + (end - start) * share for share in (0, 0.1, 0.5, 0.95, 1)]
    moves = [f"mousemove {stop.x():.0f} {stop.y():.0f} sleep 0.15" for stop in stops]
    script = " ".join([moves[0], "mousedown 1", *moves[1:], "mouseup 1"])
    with subprocess.Popen(["xdotool", *script.split()]) as mouse:
        for _ in range(1500):
            if mouse.poll() is not None and done():
                return
            QTest.qWait(20)


with window_on("and") as window:
    QTest.qWaitForWindowExposed(window)
    hands = Hands(window)
    part, on_screen = window.desk.sidebar.panels["Build"].buttons["unit"], hands.canvas.mapToGlobal
    start = part.mapToGlobal(QPointF(20, 10))
    drag(start, on_screen(hands.wire("x1->y")), lambda: "h1->y" in hands.links)
    drag(on_screen(hands.port("x2")), on_screen(hands.node("h1")), lambda: "x2->h1" in hands.links)
    print(*sorted(hands.links))
