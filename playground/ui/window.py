"""The main window. It only arranges: the panels do the work."""

import traceback
from functools import partial
from itertools import groupby
from pathlib import Path

from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent, QKeySequence
from PySide6.QtWidgets import QApplication, QMainWindow, QMenu, QPushButton

from playground.document.document import Document
from playground.errors import PlaygroundError
from playground.formats.examples import examples
from playground.live.workbench import Workbench
from playground.ui.clock import FrameClock
from playground.ui.desk import Desk
from playground.ui.export_menu import ExportMenu
from playground.ui.files import Files
from playground.ui.panel import Menus
from playground.ui.preferences import preferences, saved_state
from playground.ui.recent import RecentFiles
from playground.ui.recovery import Recovery
from playground.ui.theme import DARK, LIGHT, icon, theme, use_theme
from playground.ui.widgets import action, describe

Key = QKeySequence.StandardKey
MENUS = ("File", "Edit", "Network", "Train", "View", "Help")


class MainWindow(QMainWindow):
    def __init__(self, document: Document, path: Path | None = None) -> None:
        super().__init__()
        self.bench = Workbench(document)
        self.bench.path = path
        self.files = Files(self.bench, self)
        self.clock = FrameClock(self.bench, self)
        self.bench.changed.connect(self._follow)
        self.bench.opened.connect(self._opened)
        self.bench.failed.connect(self.report)
        self.bench.evaluations.failed.connect(self.report)
        self.recent = RecentFiles(self.bench, self.files.open, self)
        self.recovery = Recovery(self.bench, self.files.may_discard, self)
        self.setAcceptDrops(True)
        self.resize(1360, 740)
        self._furnish()

    def resume(self) -> None:
        """Take the shape that the last window had, and offer back any work that a crash left."""
        self.restoreGeometry(saved_state("geometry"))
        for name, splitter in self.desk.splitters.items():
            splitter.restoreState(saved_state(f"splitters/{name}"))
        if drafts := self.recovery.orphans():
            self.desk.notice.say(
                f"The playground did not close properly, but kept your work: {drafts[0].label}. "
                "File ▸ Recover lists all that it kept.",
                "Recover",
                partial(self.recovery.restore, drafts[0]),
            )

    def report(self, error: BaseException) -> None:
        if isinstance(error, PlaygroundError):
            self.desk.notice.say(str(error))
        else:
            traceback.print_exception(error)
            self.desk.notice.say(f"Something went wrong: {type(error).__name__}: {error}")

    def closeEvent(self, event: QCloseEvent) -> None:
        if not self.files.may_discard():
            event.ignore()
            return
        self.clock.stop()
        saved = preferences()
        saved.setValue("geometry", self.saveGeometry())
        for name, splitter in self.desk.splitters.items():
            if all(splitter.sizes()):  # a hidden pane has no size worth remembering
                saved.setValue(f"splitters/{name}", splitter.saveState())
        self.hide()
        self.bench.close()
        self.recovery.close()

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(url.isLocalFile() for url in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.files.open(Path(event.mimeData().urls()[0].toLocalFile()))

    def _furnish(self) -> None:
        """Make everything inside the window, in the current theme."""
        self.examples_button = QPushButton(icon("view-grid-outline"), "Examples")
        describe(self.examples_button, "Examples", "Open one of the bundled networks")
        self.desk = Desk(self.bench, self.examples_button)
        self._examples = QMenu("&Examples", self.desk)
        self._examples.aboutToShow.connect(self._list_examples)
        self.examples_button.setMenu(self._examples)
        self.setCentralWidget(self.desk)
        self.menuBar().clear()
        contributions = [self._menus(), *(panel.menus() for panel in self.desk.permanent_panels)]
        contributions.append({"File": [action(self.desk, "&Quit", self.close, Key.Quit)]})
        for title in MENUS:
            menu = QMenu(f"&{title}", self.desk)
            for entry in (e for menus in contributions for e in (*menus.get(title, ()), None)):
                if entry is None:
                    menu.addSeparator()
                else:
                    menu.addAction(entry)
            if not menu.isEmpty():
                self.menuBar().addMenu(menu)
        self._follow()

    def _menus(self) -> Menus:
        desk, files = self.desk, self.files
        self._undo = action(desk, "&Undo", self.bench.undo, Key.Undo)
        self._redo = action(desk, "&Redo", self.bench.redo, Key.Redo)
        other = "&Light" if theme() is DARK else "&Dark"
        return {
            "File": [
                action(desk, "&New", files.new, Key.New),
                action(desk, "&Open…", files.choose_and_open, Key.Open),
                self.recent.menuAction(),
                self._examples.menuAction(),
                self.recovery.menu.menuAction(),
                None,
                action(desk, "&Save", files.save, Key.Save),
                action(desk, "Save &as…", files.save_as, "Ctrl+Shift+S"),
                ExportMenu(self.bench, desk).menuAction(),
            ],
            "Edit": [self._undo, self._redo],
            "View": [action(desk, f"{other} theme", self.switch_theme)],
        }

    def switch_theme(self) -> None:
        application = QApplication.instance()
        assert isinstance(application, QApplication)
        sizes = {name: splitter.sizes() for name, splitter in self.desk.splitters.items()}
        shown = [view.name for pane in self.desk.panes.values() if (view := pane.current)]
        self.desk.hide()
        use_theme(application, LIGHT if theme() is DARK else DARK)
        preferences().setValue("theme", theme().name)
        self._furnish()
        for name, splitter in self.desk.splitters.items():
            splitter.setSizes(sizes[name])
        for name in shown:
            self.desk.show_view(name)

    def _list_examples(self) -> None:
        if self._examples.isEmpty():
            for section, listed in groupby(examples(), lambda example: example.section):
                self._examples.addSeparator()
                self._examples.addAction(section).setEnabled(False)
                for example in listed:
                    opener = partial(self.files.open, example.name)
                    self._examples.addAction(action(self._examples, f"   {example.title}", opener))

    def _opened(self) -> None:
        self.desk.notice.hide()
        self.desk.follow(afresh=True)

    def _follow(self) -> None:
        bench = self.bench
        name = bench.path.name if bench.path else bench.document.title
        self.setWindowTitle(f"{name}[*] – Neural network playground")
        self.setWindowModified(bench.unsaved)
        for entry, verb, stack in (
            (self._undo, "&Undo", bench.history.past),
            (self._redo, "&Redo", bench.history.future),
        ):
            entry.setText(f"{verb} {stack[-1].label.replace('&', '&&')}" if stack else verb)
            entry.setEnabled(bool(stack))
        self.desk.follow()
