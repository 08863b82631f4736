"""Help: the keyboard's shortcuts, and a glossary."""

import html
import tomllib
from collections.abc import Iterator

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QDialog, QLineEdit, QMainWindow, QMenu

from playground.bundled import RESOURCES
from playground.ui.course.reading import Reader
from playground.ui.widgets.controls import column, describe, row
from playground.ui.widgets.pages import tab_bar

Entry = tuple[str, str, str]  # a section, a key or a term, and what it does or means
PAGES = ("Shortcuts", "Glossary")
NATIVE = QKeySequence.SequenceFormat.NativeText


class Help(QDialog):
    def __init__(self, window: QMainWindow, page: str) -> None:
        super().__init__(window)
        self.setWindowTitle("Help")
        self.resize(640, 600)
        self._pages = [[*_menu_keys(window), *_entries("gestures")], _entries("glossary")]
        self.tabs, self.text = tab_bar("Pages", PAGES), Reader("Help")
        self.tabs.setCurrentIndex(PAGES.index(page))
        self.search = QLineEdit(placeholderText="Search", clearButtonEnabled=True)
        describe(self.search, "Search", "Show only the entries that hold these letters")
        self.tabs.currentChanged.connect(self._fill)
        self.search.textChanged.connect(self._fill)
        self.setLayout(column(row(self.tabs, self.search, spacing=24), self.text, margin=12))
        self.search.setFocus()
        self._fill()

    def _fill(self) -> None:
        wanted, lines, last = self.search.text().casefold(), [], ""
        for entry in self._pages[self.tabs.currentIndex()]:
            if wanted in " ".join(entry).casefold():
                section, term, meaning = map(html.escape, entry)
                if section != last:
                    lines.append(f"<tr><td colspan='2'><h3><br>{section}</h3></td></tr>")
                lines.append(f"<tr><td width='170'><b>{term}</b></td><td>{meaning}</td></tr>")
                last = section
        self.text.setHtml(f"<table>{''.join(lines)}</table>" if lines else "Nothing matches.")


def _menu_keys(window: QMainWindow) -> Iterator[Entry]:
    """Read from the menus, so that the list is never out of date."""
    for title in window.menuBar().actions():
        menu = title.menu()
        for entry in menu.actions() if isinstance(menu, QMenu) else ():
            if keys := entry.shortcut().toString(NATIVE):
                yield title.iconText(), keys, entry.iconText()


def _entries(name: str) -> list[Entry]:
    sections = tomllib.loads((RESOURCES / "help" / f"{name}.toml").read_text(encoding="utf-8"))
    control = QKeySequence("Ctrl+C").toString(NATIVE).removesuffix("C")  # ⌘ on a Mac
    return [
        (title, term.replace("Ctrl+", control), text)
        for title, terms in sections.items()
        for term, text in terms.items()
    ]
