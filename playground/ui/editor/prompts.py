"""Small boxes that open on the canvas to take a few typed characters."""

import re
from collections.abc import Callable

from PySide6.QtCore import QPointF, QSize, Qt
from PySide6.QtGui import QFocusEvent, QHideEvent, QKeyEvent
from PySide6.QtWidgets import QFrame, QLineEdit, QListWidget, QListWidgetItem, QWidget

from playground.document.adding import PARTS
from playground.ui.theme import icon, theme
from playground.ui.widgets.controls import column, describe, label
from playground.ui.widgets.pixels import ENTER

Key = Qt.Key
_TAG = Qt.ItemDataRole.UserRole


class _Line(QLineEdit):
    """Says once how it ended: by Enter, by Esc, or because it lost the focus or was hidden."""

    def __init__(self, ended: Callable[[Key | None], object], list_: QWidget | None = None) -> None:
        super().__init__()
        self._ended, self._list, self._open = ended, list_, True

    def finish(self, key: Key | None) -> None:
        if self._open:
            self._open = False
            self._ended(key)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ENTER:
            self.finish(Key.Key_Return)
        elif event.key() == Key.Key_Escape:
            self.finish(Key.Key_Escape)
        elif self._list and event.key() in (Key.Key_Up, Key.Key_Down):
            self._list.event(event)
        else:
            super().keyPressEvent(event)

    def focusOutEvent(self, event: QFocusEvent) -> None:
        super().focusOutEvent(event)
        if self.isVisible() and event.reason() != Qt.FocusReason.PopupFocusReason:
            self.finish(None)

    def hideEvent(self, event: QHideEvent) -> None:
        self.finish(None)  # a menu may have the focus, and be about to replace the whole canvas


class _Prompt(QFrame):
    line: _Line

    def __init__(self, canvas: QWidget) -> None:
        super().__init__(canvas)
        self._canvas = canvas
        self.setProperty("role", "card")
        self.setCursor(Qt.CursorShape.ArrowCursor)
        self.setAttribute(Qt.WidgetAttribute.WA_NoMousePropagation)

    def open_at(self, point: QPointF, size: QSize) -> None:
        room = self._canvas.size() - size
        self.resize(size)
        left, top = round(point.x() - size.width() / 2), round(point.y() - 16)
        self.move(max(min(left, room.width()), 0), max(min(top, room.height()), 0))
        self.show()
        self.line.setFocus()

    def dismiss(self, key: Key | None) -> None:
        if key is not None:
            self._canvas.setFocus()
        self.hide()
        self.deleteLater()


class TextPrompt(_Prompt):
    """For a name or a number. What was typed counts unless Esc is pressed.

    One that is `asking` shows its name, and takes only Enter for an answer, also to `text`.
    """

    def __init__(
        self,
        canvas: QWidget,
        point: QPointF,
        name: str,
        text: str,
        entered: Callable[[str], object],
        asking: bool = False,
    ) -> None:
        super().__init__(canvas)
        self._entered, self._asking = entered, asking
        self.line = _Line(self._end)
        describe(self.line, name)
        self.line.setText(text)
        self.line.selectAll()
        self.setLayout(column(*[label(name, "caption")] * asking, self.line, margin=3, spacing=2))
        self.open_at(point, QSize(130, self.sizeHint().height()))

    def _end(self, key: Key | None) -> None:
        self.dismiss(key)
        typed = key != Key.Key_Escape and self.line.isModified()
        if key == Key.Key_Return if self._asking else typed:
            self._entered(self.line.text())


class PartPrompt(_Prompt):
    """Adds a part by its name. A number sets the size, as in `layer 120` or `conv 16`."""

    def __init__(
        self, canvas: QWidget, point: QPointF, chosen: Callable[[str, int | None], object]
    ) -> None:
        super().__init__(canvas)
        self._chosen = chosen
        self.matches = QListWidget()
        self.matches.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.matches.setStyleSheet(
            f"::item:selected {{ background: {theme().line}; color: {theme().text}; }}"
        )
        describe(self.matches, "Parts")
        self.line = _Line(self._end, self.matches)
        describe(self.line, "Add by name", "A number sets the size, as in “layer 120”")
        self.line.setPlaceholderText("unit, layer 8, conv 16…")
        self.setFocusProxy(self.line)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.line.textChanged.connect(self._filter)
        self.matches.itemClicked.connect(lambda _: self.line.finish(Key.Key_Return))
        self.setLayout(column(self.line, self.matches, margin=5, spacing=4))
        self._filter("")
        self.open_at(point, QSize(190, 200))

    def _filter(self, text: str) -> None:
        word = re.sub(r"\d", "", text).strip().lower()
        found = [tag for tag, part in PARTS.items() if word in part.label.lower()]
        self.matches.clear()
        for tag in sorted(found, key=lambda tag: not PARTS[tag].label.lower().startswith(word)):
            picture = icon(PARTS[tag].icon, theme().accent)
            QListWidgetItem(picture, PARTS[tag].label, self.matches).setData(_TAG, tag)
        self.matches.setCurrentRow(0)

    def _end(self, key: Key | None) -> None:
        self.dismiss(key)
        if key == Key.Key_Return and self.matches.count():
            size = re.search(r"\d{1,12}", self.line.text())
            self._chosen(self.matches.currentItem().data(_TAG), int(size[0]) if size else None)
