"""Uses the real window at random, through its widgets, and notes everything that goes wrong.

`python -m tests.ui.monkey SEED ACTIONS` runs it alone and prints each distinct fault.
"""

import os
import random
import sys
import tempfile
import traceback
import warnings
from collections import deque
from contextlib import contextmanager
from pathlib import Path

from PySide6.QtCore import (
    QCoreApplication,
    QEvent,
    QEventLoop,
    QPoint,
    QPointF,
    QSettings,
    Qt,
    QTimer,
    qInstallMessageHandler,
)
from PySide6.QtGui import QDrag, QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QComboBox,
    QDialog,
    QLineEdit,
    QMenu,
    QMessageBox,
    QSlider,
    QTabBar,
)
from shiboken6 import isValid

from playground.course.text import page_of
from playground.document.adding import PARTS
from playground.errors import PlaygroundError
from playground.formats import nnpg
from playground.formats.examples import example_paths
from playground.formats.opening import open_source
from playground.ui.editor.commands import Commands
from playground.ui.panel import View
from playground.ui.theme import LIGHT, theme
from tests.benchmarks.measuring import window_on
from tests.ui.driving import settle, type_into
from tests.ui.editor.hands import Hands

LEFT, PLAIN = Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
TEXTS = ["0", "1", "2", "3", "7", "-1", "0,5", "1/3", "0.01", "40", "1e30", "", "abc", "<b>x", "=1"]
KEY_NAMES = "Delete Left Right Up Down Return Escape Space Plus Minus Home F2 F8 Tab Backtab"
KEYS = [getattr(Qt.Key, f"Key_{name}") for name in KEY_NAMES.split()]
MOST_PARAMETERS = 200_000  # of the examples that it opens
HASTE = 0.2  # the share of actions that the next follows at once, as clicks do after a stall


class Monkey:
    """A patient one waits for each result and keeps to small data, so its seed decides all."""

    def __init__(self, window, seed, folder, patient=False):
        self.patient, self.refusal = patient, None
        self.window, self.random, self.folder = window, random.Random(seed), folder
        self.faults = {}  # by where each happened: the story of its first time
        self.trail = deque(maxlen=6)
        documents = {name: nnpg.load(path) for name, path in example_paths().items()}
        self.examples = [
            name
            for name, each in documents.items()
            if each.plan.size <= MOST_PARAMETERS and not (patient and each.data.schema.pictures)
        ]
        self.habits = {
            self.press_button: 18, self.use_mouse: 26, self.switch_tab: 12, self.type_text: 9,
            self.choose: 7, self.use_menu: 9, self.press_key: 5, self.drop_node: 3,
            self.slide: 2, self.train: 4, self.undo_or_redo: 4, self.open_example: 2,
            self.save_and_load: 1, self.follow_link: 3, self.use_blocks: 5,
        }  # fmt: skip
        window.bench.failed.connect(self.note)
        window.bench.evaluations.failed.connect(self.note)

    def play(self, actions):
        with self._watching():
            for _ in range(actions):
                (habit,) = self.random.choices(list(self.habits), list(self.habits.values()))
                try:
                    habit()
                    if self.patient:
                        self._catch_up()
                    elif self.random.random() > HASTE:
                        self.wait(4)
                except Exception as error:
                    self.note(error)

    def tidy_up(self):
        """Leave the window as it was found, so that whatever is left over is a leak."""
        window, self.refusal = self.window, None  # its traceback holds documents
        with self._watching():
            window.bench.pause()
            self.wait(200)
            for other in window.findChildren(QDialog):
                other.close()
            window.bench.experiments.unpin(*window.bench.experiments.pins)
            window.bench.open(open_source("circle"))
            Commands.clipping = None  # the clipboard holds the document that was copied from
            # At least once, which also rids the panes of the views that other examples needed.
            window.switch_theme()
            if theme().name != LIGHT.name:
                window.switch_theme()
            if theme().zoom != 1:
                window.switch_presenting()
            window.recovery.autosave()
            settle(window)
            self.wait(200)

    def _catch_up(self):
        bench = self.window.bench
        self.window.files.guide.stop()
        if bench.training:
            bench.pause()
            bench.step("batch")
        self._dismiss()
        settle(self.window)
        self.wait(0)

    def note(self, error):
        if isinstance(error, PlaygroundError):
            self.refusal = error
        else:
            frames = traceback.extract_tb(error.__traceback__)
            place = (type(error), *((f.filename, f.lineno) for f in frames[-1:]))
            self._record(place, "".join(traceback.format_exception(error, limit=-7)))

    def wait(self, milliseconds):
        loop = QEventLoop()
        QTimer.singleShot(milliseconds, loop.quit)
        loop.exec()
        QCoreApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def press_button(self):
        if button := self._any(QAbstractButton):
            button.click()

    def switch_tab(self):
        tabs = self._any(QTabBar)
        if tabs and (shown := [*filter(tabs.isTabVisible, range(tabs.count()))]):
            tabs.setCurrentIndex(self.random.choice(shown))

    def type_text(self):
        if field := self._any(QLineEdit):
            self.trail.append(text := self.random.choice(TEXTS))
            type_into(field, text, enter=self.random.random() < 0.7)

    def choose(self):
        if (box := self._any(QComboBox)) and box.count():
            box.setCurrentIndex(index := self.random.randrange(box.count()))
            self.trail.append(box.currentText())
            box.activated.emit(index)

    def slide(self):
        if slider := self._any(QSlider):
            slider.setValue(self.random.randint(slider.minimum(), slider.maximum()))

    def use_mouse(self):
        if not (view := self._any(View)):
            return
        start = self._point_in(view)
        widget = view.childAt(start) or view
        start, end = widget.mapFrom(view, start), self._point_in(widget)
        self.trail.append(gesture := self.random.choice(["click", "drag", "double", "wheel"]))
        QTest.mouseMove(widget, start)
        if not isValid(widget):  # a redraw has replaced it meanwhile
            return
        if gesture == "wheel":
            turn = QPoint(0, self.random.choice([-120, 120]))
            at, phase = QPointF(start), Qt.ScrollPhase.NoScrollPhase
            event = QWheelEvent(
                at, at, QPoint(), turn, Qt.MouseButton.NoButton, PLAIN, phase, False
            )
            QApplication.sendEvent(widget, event)
        elif gesture == "drag":
            QTest.mousePress(widget, LEFT, PLAIN, start)
            QTest.mouseMove(widget, (start + end) / 2)
            QTest.mouseMove(widget, end)
            QTest.mouseRelease(widget, LEFT, PLAIN, end)
        else:
            (QTest.mouseClick if gesture == "click" else QTest.mouseDClick)(
                widget, LEFT, PLAIN, start
            )

    def press_key(self):
        if (widget := QApplication.focusWidget()) and not isinstance(widget, QAbstractButton):
            self.trail.append(key := self.random.choice(KEYS))
            QTest.keyClick(widget, key)

    def drop_node(self):
        if view := self._any(View, lambda view: view.name == "network"):
            self.trail.append(kind := self.random.choice(list(PARTS)))
            Hands(self.window).drop(kind, QPointF(self._point_in(view.canvas)))

    def use_blocks(self):
        """Select a block or a few nodes, and fold, open, repeat or share them."""
        if view := self._any(View, lambda view: view.name == "network"):
            document, keys = self.window.bench.document, view.keys
            nodes = list(document.graph.by_id)
            few = self.random.sample(nodes, min(self.random.randint(1, 3), len(nodes)))
            view.canvas.commands.select(
                self.random.choice([few, *(block.nodes for block in document.blocks)])
            )
            entries = [keys.fold] * 4 + [keys.fold_all, keys.dissolve, keys.repeat, keys.share]
            entry = self.random.choice([*entries, keys.share_beside, keys.unshare])
            self.trail.append(entry.text())
            entry.trigger()
            if isinstance(field := QApplication.focusWidget(), QLineEdit):
                QTest.keyClick(field, Qt.Key.Key_Return)

    def use_menu(self):
        menu = self.random.choice(self.window.menuBar().actions()).menu()
        self._trigger_one_of(menu)

    def train(self):
        self.trail.append("train")
        self.window.desk.transport.train.click()
        if not self.patient:
            self.wait(30)

    def undo_or_redo(self):
        self.trail.append("undo or redo")
        self.random.choice([self.window.bench.undo] * 2 + [self.window.bench.redo])()

    def open_example(self):
        self.trail.append(name := self.random.choice(self.examples))
        self.window.files.open(name)

    def follow_link(self):
        if lesson := self.window.bench.document.lesson:
            links = [link for link in page_of(lesson).links if "open:" not in link]
            if links:
                self.trail.append(link := self.random.choice(links))
                self.window.files.guide.follow(link)

    def save_and_load(self):
        self.trail.append("save and load")
        path = self.folder / "monkey.nnpg"
        self.refusal = None
        if self.window.files.save_to(path):
            self.window.bench.open(open_source(path), path)
        else:  # a slow save shows its progress, and the monkey cancels every dialogue
            assert self.refusal is None, self.refusal

    def _any(self, kind, suits=lambda _: True):
        found = [
            widget
            for widget in self.window.findChildren(kind)
            if widget.isVisible() and widget.isEnabled() and suits(widget)
        ]
        widget = self.random.choice(found) if found else None
        if widget:
            self.trail.append(f"{type(widget).__name__} {widget.accessibleName()}")
        return widget

    def _point_in(self, widget):
        return QPoint(*(self.random.randint(0, max(n - 1, 0)) for n in widget.size().toTuple()))

    def _trigger_one_of(self, menu):
        entries = [
            entry
            for entry in menu.actions()
            if entry.isEnabled() and not entry.menu() and entry.text() not in ("", "&Quit")
        ]
        if entries:
            entry = self.random.choice(entries)
            self.trail.append(entry.text())
            entry.trigger()

    def _dismiss(self):
        """Answer whatever is waiting for the user."""
        if QApplication.platformName() != "offscreen":
            QDrag.cancel()  # dragging selected text waits for a real button to be released
        if popup := QApplication.activePopupWidget():
            popup.close()
            if isinstance(popup, QMenu):
                self._trigger_one_of(popup)
        elif isinstance(dialog := QApplication.activeModalWidget(), QDialog):
            discard = isinstance(dialog, QMessageBox) and dialog.button(
                dialog.StandardButton.Discard
            )
            discard.click() if discard else dialog.reject()

    def _record(self, place, story):
        title = self.window.bench.document.title
        self.faults.setdefault(place, f"In “{title}” after {list(self.trail)}:\n{story}")

    def _warned(self, kind, context, message):
        if "This plugin does not support" not in message:
            self._record(message[:40], f"Qt: {message}\n{''.join(traceback.format_stack(limit=4))}")

    @contextmanager
    def _watching(self):
        # Two timers, because one cannot fire while its own choice has a dialogue open.
        timers = [QTimer(interval=25, timeout=self._dismiss) for _ in range(2)]
        for timer in timers:
            timer.start()
        hook, sys.excepthook = sys.excepthook, lambda _, error, __: self.note(error)
        handler = qInstallMessageHandler(self._warned)
        try:
            yield
        finally:
            qInstallMessageHandler(handler)
            sys.excepthook = hook
            for timer in timers:
                timer.stop()


@contextmanager
def let_loose(seed):
    """A monkey in a window of its own, away from the user's preferences and from the network."""
    os.environ["HF_HUB_OFFLINE"] = "1"
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="error"):
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, folder)
        with window_on("circle") as window:
            yield Monkey(window, seed, Path(folder))


if __name__ == "__main__":
    with let_loose(int(sys.argv[1])) as monkey:
        monkey.play(int(sys.argv[2]))
    print(*monkey.faults.values(), f"{len(monkey.faults)} faults", sep="\n")
