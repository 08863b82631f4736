"""What widgets that paint themselves share: their lettering and their arrow keys."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QFont, QFontMetrics, QInputEvent, QPainter
from PySide6.QtWidgets import QWidget

from playground.ui.theme import font

ENTER = (Qt.Key.Key_Return, Qt.Key.Key_Enter)
ARROWS: dict[int, tuple[int, int]] = {  # down, right
    Qt.Key.Key_Left: (0, -1),
    Qt.Key.Key_Up: (-1, 0),
    Qt.Key.Key_Down: (1, 0),
    Qt.Key.Key_Right: (0, 1),
}
CENTRED = Qt.AlignmentFlag.AlignCenter
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
SMOOTH = QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform


def fitted_font(pixels: float, bold: bool = False) -> QFont:
    """For text that has to fit a picture, and so cannot grow in presentation mode."""
    face = font(bold=bold)
    face.setPixelSize(max(int(pixels), 10))  # any smaller cannot be read
    return face


def text_width(text: str, pixels: int) -> int:
    return QFontMetrics(fitted_font(pixels)).horizontalAdvance(text)


def elided(writer: QPainter | QWidget, text: str, width: float) -> str:
    return writer.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, int(width))


def has_shift(event: QInputEvent) -> bool:
    return bool(event.modifiers() & Qt.KeyboardModifier.ShiftModifier)
