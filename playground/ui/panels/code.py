"""The few lines that define a layer, an activation, a loss or an optimiser."""

from collections.abc import Callable, Sequence
from html import escape
from pathlib import Path

from PySide6.QtCore import QSize
from PySide6.QtGui import QFontDatabase, QTextDocument
from PySide6.QtWidgets import QDialog, QPushButton, QTextBrowser, QWidget

from playground.nn.definitions import Definition
from playground.ui.theme import DARK, font, theme
from playground.ui.widgets.controls import button, column, describe
from playground.ui.widgets.dialogs import run_dialog


def code_button(parent: QWidget, of: str, parts: Callable[[], Sequence[Definition]]) -> QPushButton:
    tip = f"The lines of Python that define {of}. Gradients follow from them"
    return button("Show the code", tip, lambda: run_dialog(Code(parts(), parent.window())))


class Code(QDialog):
    def __init__(self, parts: Sequence[Definition], parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("The code")
        self.page = QTextBrowser()
        describe(self.page, "Code")
        text = QTextDocument(self, documentMargin=14, defaultFont=font())
        text.setHtml("".join(map(_section, parts)))
        self.resize((text.size().toSize() + QSize(40, 40)).boundedTo(parent.size()))
        self.page.setDocument(text)
        self.setLayout(column(self.page))


def _section(part: Definition) -> str:
    from pygments import formatters, highlight, lexers  # start-up spares it

    look, face = theme(), QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont).family()
    style = "github-dark" if look.name == DARK.name else "friendly"
    formatter = formatters.HtmlFormatter(noclasses=True, nowrap=True, style=style)
    source = part.source or "# Python has not kept these lines."
    return (
        f"<p><b>The {part.noun} “{part.name}”</b> &nbsp; <span style='color: {look.muted}'>"
        f"{escape(Path(part.file).name)}, line {part.line}</span></p>"
        f"<pre style=\"font-family: '{face}'\">"
        f"{highlight(source, lexers.get_lexer_by_name('python'), formatter)}</pre>"
    )
