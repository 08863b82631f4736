"""Shows the HTML of a lesson or a page of Help."""

import re

from PySide6.QtCore import QUrl
from PySide6.QtWidgets import QTextBrowser

from playground.ui.theme import theme

_INSEPARABLE = re.compile(r"\([^()<>]{1,10}\)|(?<=\d) × (?=\d)")


def unbroken(text: str) -> str:
    """So that a line never ends inside (0, 1) or 2 × 2."""
    return _INSEPARABLE.sub(lambda found: found[0].replace(" ", "\N{NBSP}"), text)


class Reader(QTextBrowser):
    """It opens no link by itself, and fetches nothing that a page refers to."""

    def __init__(self, name: str) -> None:
        super().__init__(openLinks=False)
        self.setAccessibleName(name)
        look, page = theme(), self.document()
        page.setDocumentMargin(2)
        page.setIndentWidth(20 * look.zoom)
        page.setDefaultStyleSheet(
            f"a {{ color: {look.accent}; font-weight: 600; text-decoration: none; }}"
            "p, li { line-height: 112%; margin-top: 0; margin-bottom: 7px; }"
            "ol, ul { margin-top: 0; margin-bottom: 2px; }"
            "h1, h2, h3 { font-size: large; font-weight: 600; margin: 8px 0 4px 0; }"
            f"code {{ background: {look.field}; }} pre {{ white-space: pre-wrap; }}"
            f"blockquote {{ color: {look.muted}; margin-left: 12px; }}"
            f"th {{ color: {look.muted}; }} th, td {{ padding: 2px 6px; }}"
            "table { margin-bottom: 8px; }"
        )

    def loadResource(self, kind: int, name: QUrl | str) -> None:
        return None
