"""Material Design icons, drawn from the font that comes with QtAwesome.

Importing that package would add a fifth to the launch: it loads a dozen fonts, and all of Qt's
classes through QtPy. So only its files are used.
"""

from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path

import msgspec
from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QFont, QFontDatabase, QIcon, QIconEngine, QPainter, QPixmap


class GlyphIcon(QIconEngine):
    """Sharp at any size, since it is drawn for each."""

    def __init__(self, name: str, colour: str, disabled_colour: str) -> None:
        super().__init__()
        self._name, self._colours = name, (colour, disabled_colour)
        self._glyph = chr(int(_codes()[name], 16))

    def pixmap(self, size: QSize, mode: QIcon.Mode, state: QIcon.State) -> QPixmap:
        colour = self._colours[mode == QIcon.Mode.Disabled]
        return QPixmap(_drawn(self._glyph, colour, min(size.width(), size.height())))

    def paint(self, painter: QPainter, rect: QRect, mode: QIcon.Mode, state: QIcon.State) -> None:
        size = rect.size() * painter.device().devicePixelRatio()
        painter.drawPixmap(rect, self.pixmap(size, mode, state))

    def clone(self) -> QIconEngine:
        return GlyphIcon(self._name, *self._colours)


@lru_cache(maxsize=512)
def _drawn(glyph: str, colour: str, side: int) -> QPixmap:
    face = QFont(_family())
    face.setPixelSize(max(round(0.875 * side), 1))
    face.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    pixmap = QPixmap(max(side, 1), max(side, 1))
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setFont(face)
        painter.setPen(colour)
        painter.drawText(pixmap.rect(), Qt.AlignmentFlag.AlignCenter, glyph)
    return pixmap


@cache
def _family() -> str:
    number = QFontDatabase.addApplicationFont(str(_file("ttf")))
    return QFontDatabase.applicationFontFamilies(number)[0]


@cache
def _codes() -> dict[str, str]:
    return msgspec.json.decode(_file("json").read_bytes(), type=dict[str, str])


def _file(suffix: str) -> Path:
    package = find_spec("qtawesome")
    assert package is not None and package.origin is not None
    return next(Path(package.origin).parent.glob(f"fonts/materialdesignicons6-*.{suffix}"))
