"""The parts that can be dragged onto the canvas."""

from functools import partial

from PySide6.QtCore import QMimeData, QPoint, QSize, Qt
from PySide6.QtGui import QDrag, QMouseEvent
from PySide6.QtWidgets import QApplication, QGridLayout, QPushButton

from playground.document.adding import PARTS
from playground.document.document import Document
from playground.live.workbench import Workbench
from playground.ui.editor.commands import Commands
from playground.ui.editor.dropping import PART_MIME
from playground.ui.editor.symbols import part_icon
from playground.ui.panel import Panel
from playground.ui.widgets import STRETCH, column, describe, label

HINT = (
    "Drag a part onto the canvas, or onto a link. To link two nodes, drag from the dot on the "
    "right of one. Drag or scroll on a link to change its weight."
)


class PartButton(QPushButton):
    def __init__(self, tag: str) -> None:
        part = PARTS[tag]
        super().__init__(part_icon(tag), part.label)
        self._tag, self._pressed_at = tag, QPoint()
        self.setIconSize(QSize(17, 17))
        self.setMinimumWidth(60)  # a long name must not widen the sidebar
        self.setStyleSheet("text-align: left; padding: 5px 0 5px 5px; font-size: 12px;")
        self.setCursor(Qt.CursorShape.OpenHandCursor)
        describe(self, part.label, f"{part.help}\nDrag it onto the canvas, or click to add it.")

    def mime_data(self) -> QMimeData:
        data = QMimeData()
        data.setData(PART_MIME, self._tag.encode())
        return data

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._pressed_at = event.position().toPoint()
        super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        distance = (event.position().toPoint() - self._pressed_at).manhattanLength()
        if (
            event.buttons() & Qt.MouseButton.LeftButton
            and distance >= QApplication.startDragDistance()
        ):
            self.setDown(False)
            drag = QDrag(self)
            drag.setMimeData(self.mime_data())
            drag.setPixmap(self.grab())
            drag.setHotSpot(QPoint(-8, -8))  # beside the pointer, so that the target stays in sight
            drag.exec(Qt.DropAction.CopyAction)


class Palette(Panel):
    def __init__(self, bench: Workbench) -> None:
        super().__init__(bench)
        commands, grid = Commands(bench), QGridLayout()
        grid.setSpacing(4)
        self.buttons = {tag: PartButton(tag) for tag in PARTS}
        for number, (tag, button) in enumerate(self.buttons.items()):
            button.clicked.connect(partial(lambda tag, *_: commands.add(tag), tag))
            grid.addWidget(button, *divmod(number, 2))
            grid.setColumnStretch(number % 2, 1)
        self.setLayout(column(grid, label(HINT, "caption", wrap=True), STRETCH, spacing=8))

    def draw(self, document: Document) -> None:
        """The palette is the same for every document."""
