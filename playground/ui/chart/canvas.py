"""A chart: axes, a legend and a caption around a stack of layers."""

from functools import partial

import pyqtgraph as pg
from PySide6.QtCore import QEvent, QPointF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QFocusEvent, QKeyEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QGraphicsScene, QGraphicsView

from playground.arrays import Array
from playground.document.document import Document
from playground.explain.spaces.plane import Bounds, Ruler
from playground.live.workbench import Workbench
from playground.ui.chart.axes import Axes
from playground.ui.chart.frame import Frame, Look
from playground.ui.chart.keys import HINT, Keys
from playground.ui.chart.legend import ROW, Legend, draw_keys_across, draw_legend
from playground.ui.chart.strokes import Cached, Draw
from playground.ui.theme import font, theme, zoomed
from playground.ui.widgets.pixels import SMOOTH

LEGEND_SHARE = 0.3  # of the width
NARROW = 300  # pixels; below this a map has no legend, and curves have theirs in a row above
_WRAPPED = Qt.AlignmentFlag.AlignLeft | Qt.TextFlag.TextWordWrap


class Layer:
    """Something drawn on a chart. Places are pixels; `chart.axes` converts them."""

    def __init__(self, chart: "Chart", bench: Workbench) -> None:
        self.chart, self.bench = chart, bench
        self._source: object = None
        self._still = Cached()

    def follow(self, document: Document) -> None:
        """Get ready to paint this document. Called on each draw of the view."""

    def paint(self, painter: QPainter) -> None:
        """Draw inside the axes. The painter is restored afterwards."""

    def paint_still(self, painter: QPainter, draw: Draw, source: object, look: object) -> None:
        """Repeat the last pixels, unless the source is another object or the look has changed."""
        if source is not self._source:
            self._source, self._still = source, Cached()
        axes = self.chart.axes
        self._still.paint(painter, axes.area.toRect(), (axes, look), draw)

    def legend(self) -> Legend:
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
        super().__init__(background=None)
        self.setAccessibleName(name)
        self.setAccessibleDescription(HINT)
        self.setAcceptDrops(False)  # files dropped on it are the window's
        # An axis's bounds change without notice, which would leave an index pointing astray.
        self.scene().setItemIndexMethod(QGraphicsScene.ItemIndexMethod.NoIndex)
        # `paintEvent` moves the frame and then paints it, which must not ask for a second paint.
        self.setViewportUpdateMode(QGraphicsView.ViewportUpdateMode.NoViewportUpdate)
        self.viewport().setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setFont(font(11))
        self.movable, self.frame, self._keys = movable, Frame(self, movable), Keys(self)
        if movable:
            self.frame.box.sigRangeChangedManually.connect(self._moved_by_hand)
        self.layers: list[Layer] = []  # the bottom one first
        self.home = Bounds(0, 1, 0, 1)  # what it shows until the user moves it
        self.equal_scales = False  # so that circles are round
        self.logarithmic = (False, False)
        self.titles = ("", "")
        self.rulers = (Ruler(), Ruler())  # what the ticks count in
        self.names: tuple[str, ...] = ()  # of categories across, in place of numbers
        self.caption = ""
        self.grid = not movable  # one that stands still is there to be read off
        self.framed = True  # without axes, the layers get their room too
        self.mouse: QPointF | None = None  # where it hovers inside the axes
        self.legend_width = zoomed(legend_width)
        self.chosen: Bounds | None = None  # where the user has moved it to
        self._dragged: Layer | None = None
        self._pressed: QPointF | None = None  # where a press began that no layer took
        self._axes: tuple[object, Axes] | None = None
        self._wrapped: tuple[object, int] = (None, 0)
        self._backdrop, self._legend = Cached(), Cached()
        self._hinting = False  # it was reached by the Tab key, and no key has been used on it yet

    @property
    def axes(self) -> Axes:
        """Brings the frame up to date with the attributes, and says where it lies."""
        room = self.rect().adjusted(0, 0, -6, -self._caption_height())
        if self.width() >= NARROW:
            room.adjust(0, 0, -self._legend_room, 0)
        elif self.legend_width and not self.movable:
            room.setTop(ROW)
        look = Look(
            room, self.framed, self.logarithmic, self.equal_scales, self.titles, self.rulers,
            self.names, self.grid,
        )  # fmt: skip
        wanted = (look, self.chosen or self.home, self.home)
        if self._axes is None or self._axes[0] != wanted:
            self._axes = wanted, self.frame.show(*wanted)
        return self._axes[1]

    @property
    def _legend_room(self) -> int:
        """An enlarged legend shrinks, as far as its usual size, rather than crowd the picture."""
        usual = self.legend_width / theme().zoom
        return round(min(max(LEGEND_SHARE * self.width(), usual), self.legend_width))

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

    def shift(self, right: float, down: float) -> None:
        """What the arrow keys do: pan by these shares of the range."""
        bounds = self.axes.bounds
        self.frame.box.translateBy((right * bounds.width, -down * bounds.height))
        self._moved_by_hand()

    def point_to(self, at: QPointF | None) -> None:
        self.mouse = at if at is not None and self.axes.area.contains(at) else None
        if self._dragged and at is not None:
            self._dragged.drag(at)
        self.update()

    def take_hold(self, at: QPointF) -> bool:
        """Whether a layer takes the drag that begins here."""
        self._dragged = next((each for each in reversed(self.layers) if each.press(at)), None)
        return self._dragged is not None

    def let_go(self) -> None:
        dragged, self._dragged = self._dragged, None
        if dragged:
            dragged.release()
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        area = self.axes.area
        with QPainter(self.viewport()) as painter:
            painter.setFont(self.font())
            look = (self._axes, self.caption)
            self._backdrop.paint(painter, self.rect(), look, self._draw_backdrop, theme().card)
            painter.setRenderHints(SMOOTH)
            self._paint_legend(painter)
            for layer in self.layers:
                painter.save()
                painter.setClipRect(area.toRect())
                layer.paint(painter)
                painter.restore()
            self._keys.paint(painter)
            if self._hinting:
                self._draw_tip(painter, HINT, area.topLeft() - QPointF(10, 10))
            elif self.mouse is not None and not self.dragging:
                tips = (layer.tip(self.mouse) for layer in reversed(self.layers))
                if tip := next(filter(None, tips), ""):
                    self._draw_tip(painter, tip, self.mouse)

    def resizeEvent(self, event: QEvent | None) -> None:
        super().resizeEvent(event)
        if event is not None:  # pyqtgraph also calls this while the chart is being made
            self.look_at(self.chosen)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        at = event.position()
        if self._dragged or not self.axes.area.contains(at):
            return
        if not (event.button() == Qt.MouseButton.LeftButton and self.take_hold(at)):
            self._pressed = at
            super().mousePressEvent(event)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._keys.leave()
        self._hinting = False
        if not self._dragged:
            super().mouseMoveEvent(event)
        self.point_to(event.position())

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        pressed, self._pressed = self._pressed, None
        self.let_go()
        if pressed is not None:
            super().mouseReleaseEvent(event)
            if (pressed - event.position()).manhattanLength() < 3:
                self.clicked.emit(pressed)

    def leaveEvent(self, event: QEvent) -> None:
        super().leaveEvent(event)
        self.point_to(None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        self._hinting = False
        event.setAccepted(self._keys.handle(event))
        self.update()

    def focusInEvent(self, event: QFocusEvent) -> None:
        tabbed = (Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason)
        # Focus also arrives "by Tab" when the control that had it is hidden.
        by_keyboard = self.window().testAttribute(Qt.WidgetAttribute.WA_KeyboardFocusChange)
        self._hinting = by_keyboard and event.reason() in tabbed
        self.update()

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._hinting = False
        self._keys.leave()
        self.update()

    def _moved_by_hand(self) -> None:
        self.look_at(self.frame.bounds)

    def _caption_height(self) -> int:
        if self._wrapped[0] != (key := (self.caption, self.width())):
            room = QRect(0, 0, self.width() - 4, self.height())
            height = self.fontMetrics().boundingRect(room, _WRAPPED, self.caption).height()
            self._wrapped = key, height if self.caption else 0
        return self._wrapped[1]

    def _draw_backdrop(self, painter: QPainter) -> None:
        """pyqtgraph's scene and the caption, which change far less often than the layers."""
        self.scene().prepareForPaint()
        self.scene().render(painter, QRectF(self.rect()), QRectF(self.rect()))
        below = self.rect().adjusted(2, self.height() - self._caption_height(), -2, 0)
        painter.setPen(theme().muted)
        painter.drawText(below, _WRAPPED, self.caption)

    def _paint_legend(self, painter: QPainter) -> None:
        entries = [entry for layer in self.layers for entry in layer.legend()]
        if entries and self.legend_width and self.width() >= NARROW:
            left = self.width() - self._legend_room - 2
            beside = self.rect().adjusted(left, 2, -2, -self._caption_height())
            scale = self._legend_room / self.legend_width
            draw = partial(draw_legend, rect=beside, entries=entries, scale=scale)
            self._legend.paint(painter, beside, entries, draw, theme().card)
        elif self.legend_width and not self.movable:
            draw_keys_across(painter, QRectF(0, 0, self.width(), ROW), entries)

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
