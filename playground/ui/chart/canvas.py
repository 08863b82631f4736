"""A chart: axes, a legend and a caption around a stack of layers."""

from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtCore import QEvent, QPointF, QRect, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QWidget

from playground.analysis.plane import Bounds, Ruler
from playground.document.document import Document
from playground.live.workbench import Workbench
from playground.nn.arrays import Array
from playground.ui.chart.axes import Axes, draw_axes, tick_text, ticks
from playground.ui.chart.legend import Entry, draw_legend
from playground.ui.chart.strokes import Cached
from playground.ui.theme import font, theme

MOST_ZOOM = 1e4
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


class Chart(QWidget):
    moved = Signal()  # the axes show another range: after a pan, a zoom or a resize
    clicked = Signal(QPointF)  # without a drag, and where no layer took the press

    def __init__(self, name: str, *, movable: bool = True, legend_width: int = 84) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus if movable else Qt.FocusPolicy.NoFocus)
        self.setFont(font(11))
        self.layers: list[Layer] = []  # the bottom one first
        self.home = Bounds(0, 1, 0, 1)  # what it shows until the user moves it
        self.equal_scales = False  # widen the bounds so that circles are round
        self.logarithmic = (False, False)
        self.titles = ("", "")
        self.rulers = (Ruler(), Ruler())  # what the ticks count in
        self.names: tuple[str, ...] = ()  # of categories across, in place of numbers
        self.caption = ""
        self.grid = False
        self.framed = True  # without axes, the layers get their room too
        self.busy = ""  # what is still being computed
        self.mouse: QPointF | None = None  # where it hovers inside the axes
        self._movable, self.legend_width = movable, legend_width
        self.chosen: Bounds | None = None  # where the user has moved it to
        self._dragged: Layer | None = None
        self._grip: tuple[QPointF, Axes] | None = None
        self._axes: tuple[object, Axes] | None = None
        self._wrapped: tuple[object, int] = (None, 0)
        self._frame, self._legend = Cached(), Cached()

    @property
    def axes(self) -> Axes:
        bounds = self.chosen or self.home
        frame = (self.size(), self.legend_width, self.framed, self.rulers, self._caption_height())
        key = (bounds, self.logarithmic, self.equal_scales, frame)
        if self._axes is None or self._axes[0] != key:
            area = self._area(self._as_ruled(bounds))
            if self.equal_scales:
                bounds = bounds.widened(area.width() / area.height())
            self._axes = key, Axes(bounds, area, self.logarithmic)
        return self._axes[1]

    @property
    def dragging(self) -> bool:
        return bool(self._dragged or self._grip)

    def follow(self, document: Document) -> None:
        for layer in self.layers:
            layer.follow(document)
        self.update()

    def look_at(self, bounds: Bounds | None) -> None:
        """Show another range or, given None, go home."""
        if bounds is None or 1 / MOST_ZOOM < bounds.width / self.home.width < MOST_ZOOM:
            self.chosen = bounds
            self.moved.emit()
            self.update()

    def zoom(self, factor: float, around: QPointF) -> None:
        area = self.axes.area
        corners = (
            around + (each - around) / factor for each in (area.topLeft(), area.bottomRight())
        )
        self.look_at(self.axes.bounds_of(QRectF(*corners)))

    def paintEvent(self, event: QPaintEvent) -> None:
        axes = self.axes
        entries = [entry for layer in self.layers for entry in layer.legend()]
        beside = QRect(
            self.width() - self.legend_width - 2, 2, self.legend_width,
            self.height() - self._caption_height() - 2,
        )  # fmt: skip
        with QPainter(self) as painter:
            painter.setRenderHints(
                QPainter.RenderHint.Antialiasing | QPainter.RenderHint.SmoothPixmapTransform
            )
            painter.fillRect(self.rect(), theme().card)
            look = (
                axes,
                self.titles,
                self.rulers,
                self.caption,
                self.grid,
                self.names,
                self.framed,
            )
            self._frame.paint(painter, self.rect(), look, self.draw_frame)
            if entries and self.legend_width:
                self._legend.paint(
                    painter, beside, entries, lambda onto: draw_legend(onto, beside, entries)
                )
            for layer in self.layers:
                painter.save()
                painter.setClipRect(axes.area.toRect())
                layer.paint(painter)
                painter.restore()
            if self.busy:
                self._draw_tip(painter, self.busy, axes.area.topLeft() - QPointF(10, 10))
            if self.mouse is not None and not self.dragging:
                tips = (layer.tip(self.mouse) for layer in reversed(self.layers))
                if tip := next(filter(None, tips), ""):
                    self._draw_tip(painter, tip, self.mouse)

    def draw_frame(self, painter: QPainter) -> None:
        if self.framed:
            ticked = replace(self.axes, bounds=self._as_ruled(self.axes.bounds))
            draw_axes(painter, ticked, self.titles, self.grid, self.names)
        painter.setPen(theme().muted)
        below = self.rect().adjusted(2, self.height() - self._caption_height(), -2, 0)
        painter.drawText(below, _WRAPPED, self.caption)

    def resizeEvent(self, event: QEvent) -> None:
        self.moved.emit()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        at = event.position()
        if self._dragged or not self.axes.area.contains(at):
            return
        if event.button() == Qt.MouseButton.LeftButton:
            self._dragged = next((each for each in reversed(self.layers) if each.press(at)), None)
        self._grip = None if self._dragged else (at, self.axes)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        at = event.position()
        self.mouse = at if self.axes.area.contains(at) else None
        if self._dragged:
            self._dragged.drag(at)
        elif self._grip and self._movable:
            start, axes = self._grip
            self.look_at(axes.bounds_of(axes.area.translated(start - at)))
        self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        dragged, grip, self._dragged, self._grip = self._dragged, self._grip, None, None
        if dragged:
            dragged.release()
        elif grip and (grip[0] - event.position()).manhattanLength() < 3:
            self.clicked.emit(grip[0])
        self.update()

    def leaveEvent(self, event: QEvent) -> None:
        self.mouse = None
        self.update()

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self._movable:
            self.zoom(1.0015 ** event.angleDelta().y(), event.position())

    def keyPressEvent(self, event: QKeyEvent) -> None:
        area, key = self.axes.area, Qt.Key(event.key())
        if key in ARROWS:
            self.look_at(self.axes.bounds_of(area.translated(QPointF(*ARROWS[key]) * 30)))
        elif event.text() in ("+", "=", "-"):
            self.zoom(0.8 if event.text() == "-" else 1.25, area.center())
        elif key in (Qt.Key.Key_Home, Qt.Key.Key_0):
            self.look_at(None)
        else:
            super().keyPressEvent(event)

    def _as_ruled(self, bounds: Bounds) -> Bounds:
        across, up = self.rulers
        return Bounds(*map(across.of, bounds[:2]), *map(up.of, bounds[2:]))

    def _caption_height(self) -> int:
        if self._wrapped[0] != (key := (self.caption, self.width())):
            room = QRect(0, 0, self.width() - 4, self.height())
            height = self.fontMetrics().boundingRect(room, _WRAPPED, self.caption).height()
            self._wrapped = key, height if self.caption else 0
        return self._wrapped[1]

    def _area(self, bounds: Bounds) -> QRectF:
        if not self.framed:
            return QRectF(
                self.rect().adjusted(0, 0, -self.legend_width - 6, -self._caption_height())
            )
        most = max(self.height() / (20 if self.grid else 44), 8)  # finer ticks have longer labels
        labels = map(tick_text, ticks(bounds.bottom, bounds.top, most, self.logarithmic[1]))
        left = 20 + 7 * max(3, *map(len, labels), 0)
        width = self.width() - left - self.legend_width - 14
        return QRectF(left, 6, max(width, 10), max(self.height() - 37 - self._caption_height(), 10))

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
