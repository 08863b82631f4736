"""The mouse on the canvas: hovering, gestures, the wheel and drops from the palette."""

from collections.abc import Callable
from typing import Any

from PySide6.QtCore import QEvent, QObject, QPointF, Qt, Signal
from PySide6.QtGui import QDragMoveEvent, QDropEvent, QKeyEvent, QMouseEvent, QWheelEvent

from playground.document.adding import PARTS
from playground.ui.editor import gestures
from playground.ui.editor.gestures import Gesture, Pan
from playground.ui.editor.hits import PART_MIME, Hit, Landing, landing
from playground.ui.editor.viewport import Viewport
from playground.ui.editor.wires import Wires

Cursor, Modifier, Mouse = Qt.CursorShape, Qt.KeyboardModifier, Qt.MouseButton

DRAG_THRESHOLD = 4  # pixels
WEIGHT_PER_NOTCH = 0.1
NOTCH = 120  # Qt's count for one click of a wheel
_BY_HIT: dict[str, tuple[Qt.CursorShape, type[Gesture]]] = {
    "nothing": (Cursor.ArrowCursor, gestures.RubberBand),
    "button": (Cursor.PointingHandCursor, gestures.Press),
    "badge": (Cursor.PointingHandCursor, gestures.MoveNodes),
    "port": (Cursor.CrossCursor, gestures.DrawLink),
    "node": (Cursor.OpenHandCursor, gestures.MoveNodes),
    "weight": (Cursor.SizeVerCursor, gestures.DragWeight),
}


class Pointer(QObject):
    double_clicked = Signal(QPointF)
    menu_wanted = Signal(QPointF)
    badge_clicked = Signal(QPointF)

    def __init__(self, canvas: Viewport) -> None:
        super().__init__(canvas)
        self._canvas, self._bench = canvas, canvas.bench
        self.at: QPointF | None = None  # on screen; None while it is elsewhere
        self.hit, self.landing = Hit(), Landing()
        self.gesture: Gesture | None = None
        self.dragging = False
        self._button = Mouse.NoButton
        self._pressed: Gesture | None = None  # the last click, if it resized a layer
        self._space_held = False
        self._wires: Wires | None = None  # those that the gesture began on
        self._handlers: dict[QEvent.Type, Callable[[Any], bool | None]] = {
            QEvent.Type.MouseButtonPress: self._press,
            QEvent.Type.MouseButtonDblClick: self._double_click,
            QEvent.Type.MouseMove: self._move,
            QEvent.Type.MouseButtonRelease: self._release,
            QEvent.Type.Wheel: self._wheel,
            QEvent.Type.Leave: self._leave,
            QEvent.Type.KeyPress: self._key,
            QEvent.Type.KeyRelease: self._key,
            QEvent.Type.FocusOut: self._lose_focus,
            QEvent.Type.DragEnter: self._drag_over,
            QEvent.Type.DragMove: self._drag_over,
            QEvent.Type.DragLeave: self._leave,
            QEvent.Type.Drop: self._drop,
        }
        canvas.setMouseTracking(True)
        canvas.setAcceptDrops(True)
        canvas.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """A handler gives False to let others have the event."""
        if (handle := self._handlers.get(event.type())) is None or handle(event) is False:
            return False
        self._canvas.update()
        return True

    def _press(self, event: QMouseEvent) -> None:
        if self.gesture:
            return
        self._canvas.setFocus()
        self._hover(event.position())
        self._button = event.button()
        panning = self._button != Mouse.LeftButton or self._space_held
        extending = bool(event.modifiers() & (Modifier.ShiftModifier | Modifier.ControlModifier))
        kind = Pan if panning else _BY_HIT[self.hit.what][1]
        self._wires = self._canvas.scene.wires
        self.gesture = kind(self._canvas, event.position(), self.hit, extending)

    def _double_click(self, event: QMouseEvent) -> None:
        self._hover(event.position())
        if event.button() != Mouse.LeftButton or self.hit.button or self.hit.what == "badge":
            self._press(event)
        else:
            self.double_clicked.emit(event.position())

    def _move(self, event: QMouseEvent) -> None:
        self._drop_stale_gesture()
        if self.gesture is None:
            self._hover(event.position())
            return
        distance = (event.position() - self.gesture.start).manhattanLength()
        self.dragging = self.dragging or distance > DRAG_THRESHOLD
        if self.dragging:
            self._bench.selection.update(hovered=None)
            self.gesture.move(event.position())

    def _release(self, event: QMouseEvent) -> None:
        self._drop_stale_gesture()
        if (gesture := self.gesture) is None or event.button() != self._button:
            return
        dragged, self.gesture, self.dragging = self.dragging, None, False
        self._bench.end_gesture()
        if dragged:
            gesture.drop()
        elif self._button == Mouse.RightButton:
            self.menu_wanted.emit(event.position())
        elif gesture.hit.what == "badge" and not (gesture.extending or isinstance(gesture, Pan)):
            self.badge_clicked.emit(event.position())
        else:
            gesture.click()
            button = gesture.hit.button
            self._pressed = gesture if button and isinstance(button.subject, str) else None
        self._hover(event.position())

    def _drop_stale_gesture(self) -> None:
        """A key pressed during a drag may have deleted what it holds."""
        if self.gesture and self._wires is not self._canvas.scene.wires:
            self.gesture, self.dragging = None, False

    def _hover(self, point: QPointF) -> None:
        """A + or − moves as its layer grows, but answers until the pointer itself moves on."""
        if self._pressed and (point - self._pressed.start).manhattanLength() > DRAG_THRESHOLD:
            self._pressed = None
        self.at = point
        self.hit = self._pressed.hit if self._pressed else self._canvas.hit_at(point)
        self._canvas.setCursor(_BY_HIT[self.hit.what][0])
        self._bench.selection.update(hovered=self.hit.unit_ref if self.hit.what == "node" else None)

    def _leave(self, event: QEvent) -> None:
        if self.gesture is None:
            self.at, self.hit, self.landing = None, Hit(), Landing()
            self._bench.selection.update(hovered=None)

    def _wheel(self, event: QWheelEvent) -> None:
        """Only a weight that was pointed at changes, not one that zooming brought along."""
        notches, scene, weight = event.angleDelta().y() / NOTCH, self._canvas.scene, self.hit.weight
        aimed = scene.curved or weight in self._bench.selection.focus.weights
        if weight and weight.cell and aimed and not event.modifiers() & Modifier.ControlModifier:
            now = float(self._bench.document.weights[weight.key][weight.cell])
            value = round(now + notches * WEIGHT_PER_NOTCH, 6)
            self._canvas.commands.set_weight(weight, value, ("wheel", weight))
        elif self.gesture is None:
            self.hit, self._pressed = Hit(), None
            self._canvas.zoom(notches * 0.6, event.position())

    def _key(self, event: QKeyEvent) -> bool:
        if event.key() != Qt.Key.Key_Space:
            return False
        self._space_held = event.type() == QEvent.Type.KeyPress
        return True

    def _lose_focus(self, event: QEvent) -> bool:
        self._space_held = False
        return False

    def _drag_over(self, event: QDragMoveEvent) -> bool:
        if not (tag := _dragged_part(event)):
            return False  # the window opens files
        place = self._canvas.camera.to_scene(event.position())
        self.landing = landing(self._canvas.frame, tag, place)
        event.acceptProposedAction()
        return True

    def _drop(self, event: QDropEvent) -> bool:
        if not (tag := _dragged_part(event)):
            return False
        self.landing = Landing()
        self._canvas.setFocus()
        self.put(tag, event.position())
        event.acceptProposedAction()
        return True

    def put(self, tag: str, point: QPointF, size: int | None = None) -> None:
        """Add a part as if it had been dropped at a point on screen."""
        place = self._canvas.camera.to_scene(point)
        self._canvas.commands.add(tag, landing(self._canvas.frame, tag, place).site, place, size)


def _dragged_part(event: QDropEvent) -> str | None:
    tag = event.mimeData().data(PART_MIME).toStdString()
    return tag if tag in PARTS else None
