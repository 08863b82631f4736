"""A chart: axes, a legend and a caption around a stack of layers."""

from collections.abc import Sequence
from functools import partial

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QGraphicsScene, QGraphicsView

from playground.analysis.plane import Bounds, Ruler
from playground.document.document import Document
from playground.live.workbench import Workbench
from playground.nn.arrays import Array
from playground.ui.chart.axes import Axes
from playground.ui.chart.frame import Frame, Look
from playground.ui.chart.legend import Entry, draw_legend
from playground.ui.chart.strokes import Cached
from playground.ui.theme import font, theme, zoomed

KEY_PAN, KEY_ZOOM = 0.1, 1.25  # of the range
ARROWS = {
    Qt.Key.Key_Left: (-1, 0), Qt.Key.Key_Right: (1, 0),
    Qt.Key.Key_Up: (0, -1), Qt.Key.Key_Down: (0, 1),
}  # fmt: skip
_WRAPPED = Qt.AlignmentFlag.AlignLeft | Qt.TextFlag.TextWordWrap


class Layer:
    """Something drawn on a chart. Places are pixels; `chart.axes` converts them."""

    def __init__(self, chart: "Chart", bench: Workbench) -> None:
        self.chart, self.bench = chart, bench

    def follow(self, document: Document) -> None:
        """Get ready to paint this document. Called on each draw of the view."""

    def paint(self, painter: QPainter) -> None:
        """Draw inside the axes. The painter is restored afterwards."""

    def legend(self) -> Sequence[Entry]:
        return ()

    def reach(self) -> Array | None:
        """(N, 2) points that the axes should include, where the view fits them to its layers."""
        return None

    def tip(self, at: QPointF) -> str:
        """What to say beside the mouse. The topmost layer with something to say is heard."""
        return ""

    def press(self, at: QPointF) -> bool:
        """Return True to take the drag that begins here."""
        return False

    def drag(self, at: QPointF) -> None:
        pass

    def release(self) -> None:
        pass


class Chart(pg.GraphicsView):
    """Views set its attributes and call `update`. The layers are painted in front of the frame."""

    moved = Signal()  # the axes show another range: after a pan, a zoom or a resize
    clicked = Signal(QPointF)  # without a drag, and where no layer took the press

    def __init__(self, name: str, *, movable: bool = True, legend_width: int = 84) -> None:
        super().__init__(background=theme().card)
        self.setAccessibleName(name)
        self.setAcceptDrops(False)  # files dropped on it are the window's
        # An axis's bounds change without notice, which would leave an index pointing astray.
        self.scene().setItemIndexMethod(QGraphicsScene.ItemIndexMethod.NoIndex)
        self.setCacheMode(QGraphicsView.CacheModeFlag.CacheNone)
        # Legends and tips lie outside the items that the scene knows of.
        self.setViewportUpdateMode(QGraphicsView.ViewportUpdateMode.FullViewportUpdate)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus if movable else Qt.FocusPolicy.NoFocus)
        self.setFont(font(11))
        self.frame = Frame(self, movable)
        self.frame.box.sigRangeChangedManually.connect(self._moved_by_hand)
        self.layers: list[Layer] = []  # the bottom one first
        self.home = Bounds(0, 1, 0, 1)  # what it shows until the user moves it
        self.equal_scales = False  # so that circles are round
        self.logarithmic = (False, False)
        self.titles = ("", "")
        self.rulers = (Ruler(), Ruler())  # what the ticks count in
        self.names: tuple[str, ...] = ()  # of categories across, in place of numbers
        self.caption = ""
        self.grid = False
        self.framed = True  # without axes, the layers get their room too
        self.busy = ""  # what is still being computed
        self.mouse: QPointF | None = None  # where it hovers inside the axes
        self.legend_width = zoomed(legend_width)
        self.chosen: Bounds | None = None  # where the user has moved it to
        self._dragged: Layer | None = None
        self._pressed: QPointF | None = None  # where a press began that no layer took
        self._axes: tuple[object, Axes] | None = None
        self._wrapped: tuple[object, int] = (None, 0)
        self._caption, self._legend = Cached(), Cached()

    @property
    def axes(self) -> Axes:
        """Brings the frame up to date with the attributes, and says where it lies."""
        room = self.rect().adjusted(0, 0, -self.legend_width - 6, -self._caption_height())
        look = Look(
            room, self.framed, self.logarithmic, self.equal_scales, self.titles, self.rulers,
            self.names, self.grid,
        )  # fmt: skip
        wanted = (look, self.chosen or self.home, self.home)
        if self._axes is None or self._axes[0] != wanted:
            self._axes = wanted, self.frame.show(*wanted)
        return self._axes[1]

    @property
    def dragging(self) -> bool:
        return bool(self._dragged) or self._pressed is not None

    def follow(self, document: Document) -> None:
        for layer in self.layers:
            layer.follow(document)
        self.update()

    def update(self) -> None:
        self.viewport().update()

    def look_at(self, bounds: Bounds | None) -> None:
        """Show another range or, given None, go home."""
        self.chosen = bounds
        self.moved.emit()
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        self.axes  # noqa: B018  (the frame must move before it is painted)
        super().paintEvent(event)

    def drawForeground(self, painter: QPainter, exposed: QRectF) -> None:
        area, caption = self.axes.area, self._caption_height()
        painter.setRenderHints(
            QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform
        )
        painter.setFont(self.font())
        if caption:
            below = self.rect().adjusted(2, self.height() - caption, -2, 0)
            self._caption.paint(painter, below, self.caption, partial(self._draw_caption, below))
        entries = [entry for layer in self.layers for entry in layer.legend()]
        if entries and self.legend_width:
            beside = self.rect().adjusted(self.width() - self.legend_width - 2, 2, -2, -caption)
            draw = partial(draw_legend, rect=beside, entries=entries)
            self._legend.paint(painter, beside, entries, draw)
        for layer in self.layers:
            painter.save()
            painter.setClipRect(area.toRect())
            layer.paint(painter)
            painter.restore()
        if self.busy:
            self._draw_tip(painter, self.busy, area.topLeft() - QPointF(10, 10))
        if self.mouse is not None and not self.dragging:
            tips = (layer.tip(self.mouse) for layer in reversed(self.layers))
            if tip := next(filter(None, tips), ""):
                self._draw_tip(painter, tip, self.mouse)

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if event is not None:  # pyqtgraph also calls this while the chart is being made
            self.look_at(self.chosen)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        at = event.position()
        if self._dragged or not self.axes.area.contains(at):
            return
        if event.button() == Qt.MouseButton.LeftButton:
            self._dragged = next((each for each in reversed(self.layers) if each.press(at)), None)
        if not self._dragged:
            self._pressed = at
            super().mousePressEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        at = event.position()
        self.mouse = at if self.axes.area.contains(at) else None
        if self._dragged:
            self._dragged.drag(at)
        else:
            super().mouseMoveEvent(event)
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        dragged, pressed, self._dragged, self._pressed = self._dragged, self._pressed, None, None
        if dragged:
            dragged.release()
        elif pressed is not None:
            super().mouseReleaseEvent(event)
            if (pressed - event.position()).manhattanLength() < 3:
                self.clicked.emit(pressed)
        self.update()

    def leaveEvent(self, event: QEvent) -> None:
        super().leaveEvent(event)
        self.mouse = None
        self.update()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        box, bounds, key = self.frame.box, self.axes.bounds, Qt.Key(event.key())
        if key in ARROWS:
            right, down = ARROWS[key]
            box.translateBy((KEY_PAN * right * bounds.width, -KEY_PAN * down * bounds.height))
            self._moved_by_hand()
        elif event.text() in ("+", "=", "-"):
            box.scaleBy([KEY_ZOOM if event.text() == "-" else 1 / KEY_ZOOM] * 2)
            self._moved_by_hand()
        elif key in (Qt.Key.Key_Home, Qt.Key.Key_0):
            self.look_at(None)
        else:
            event.ignore()

    def _moved_by_hand(self) -> None:
        if any(self.frame.box.mouseEnabled()):
            self.look_at(self.frame.bounds)

    def _caption_height(self) -> int:
        if self._wrapped[0] != (key := (self.caption, self.width())):
            room = QRect(0, 0, self.width() - 4, self.height())
            height = self.fontMetrics().boundingRect(room, _WRAPPED, self.caption).height()
            self._wrapped = key, height if self.caption else 0
        return self._wrapped[1]

    def _draw_caption(self, rect: QRect, painter: QPainter) -> None:
        painter.setPen(theme().muted)
        painter.drawText(rect, _WRAPPED, self.caption)

    def _draw_tip(self, painter: QPainter, text: str, at: QPointF) -> None:
        box = QRectF(painter.fontMetrics().boundingRect(self.rect(), _WRAPPED, text))
        box.adjust(0, 0, 12, 8)
        right, below = at.x() + 14, at.y() + 14
        box.moveTo(
            right if right + box.width() < self.width() else max(at.x() - 10 - box.width(), 0),
            below if below + box.height() < self.height() else max(at.y() - 10 - box.height(), 0),
        )
        painter.setPen(theme().line)
        painter.setBrush(QColor(theme().card))
        painter.drawRoundedRect(box, 4, 4)
        painter.setPen(theme().text)
        painter.drawText(box.adjusted(6, 4, 0, 0), _WRAPPED, text)
