"""pyqtgraph's part of a chart: a view box that pans and zooms, between two axes."""

import html
import math
from typing import Any, NamedTuple

import pyqtgraph as pg
from PySide6.QtCore import QRect, QRectF

from playground.explain.spaces.plane import Bounds, Ruler
from playground.ui.chart.axes import Axes
from playground.ui.theme import font, theme, zoomed

MOST_ZOOM = 1e4
TALLEST = 1.35  # times its width, for a map
BOTTOM_AXIS, TITLE, DIGIT, NAME = 31, 22, 7, 56  # pixels

pg.setConfigOptions(mouseRateLimit=0)  # a drag ends where the mouse does


class Look(NamedTuple):
    """All that decides how a frame is drawn, besides its range."""

    room: QRect
    framed: bool
    logarithmic: tuple[bool, bool]
    equal_scales: bool
    titles: tuple[str, str]
    rulers: tuple[Ruler, Ruler]
    names: tuple[str, ...]
    grid: bool


class RuledAxis(pg.AxisItem):
    """Its ticks are round in the user's units, and short to write."""

    def __init__(self, side: str, box: Any) -> None:
        self.ruler = Ruler()
        super().__init__(side, pen=theme().line, textPen=theme().muted, linkView=box)
        self.setStyle(
            tickFont=font(11), tickLength=3, tickTextOffset=2, maxTickLevel=0,
            hideOverlappingLabels=False, autoExpandTextSpace=False,
        )  # fmt: skip
        self.setTickDensity(1.5)
        self.enableAutoSIPrefix(False)
        self.label.setFont(font(11))

    def dress(self, title: str, ruler: Ruler, logarithmic: bool) -> None:
        self.ruler = ruler
        self.setLogMode(logarithmic)
        if self.labelText != html.escape(title):
            self.setLabel(html.escape(title), color=theme().muted)
            self.resizeEvent()  # centres the new title

    def longest_label(self, low: float, high: float, size: float) -> int:
        labels = (self.tickStrings(v, 1, step) for step, v in self.tickValues(low, high, size))
        return max((len(text) for level in labels for text in level), default=0)

    def boundingRect(self) -> QRectF:
        """With room for the labels at both ends, which an axis with a grid would leave out."""
        rect: QRectF = super().boundingRect()
        return rect.adjusted(0, -8, 0, 8)

    def tickSpacing(self, low: float, high: float, size: float) -> list[tuple[float, float]]:
        levels: list[tuple[float, float]] = super().tickSpacing(low, high, size)
        if self.logMode:
            return [(max(step, 1), 0) for step, _ in levels]
        if self.orientation == "bottom" and levels:
            return [(self._roomy(levels[0][0], low, high, size), 0)]
        return levels

    def _roomy(self, step: float, low: float, high: float, size: float) -> float:
        """The step, or the first round multiple of it at which labels side by side do not touch."""
        for wider in (step, *(f * 10.0 ** math.floor(math.log10(step)) for f in (2, 5, 10, 20))):
            ends = (round(end / wider) * wider for end in (low, low + wider, high - wider, high))
            needed = zoomed(DIGIT) * (max(len(tick_text(end)) for end in ends) + 1)
            if wider >= step and wider * size >= needed * abs(high - low):
                break
        return max(wider, step)

    def tickValues(self, low: float, high: float, size: float) -> list[tuple[float, list[float]]]:
        mean, deviation = self.ruler
        levels = super().tickValues(self.ruler.of(low), self.ruler.of(high), size)
        if self.logMode and len(levels[0][1]) > 1:  # whole decades say enough
            levels = levels[:1]
        return [(step, [(value - mean) / deviation for value in ruled]) for step, ruled in levels]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        if self.logMode:
            return [tick_text(10**value) for value in values]
        return [tick_text(round(self.ruler.of(value) / spacing) * spacing) for value in values]


class Frame:
    """Placed by hand rather than by a layout, so that layers know their pixels at once."""

    def __init__(self, view: Any, movable: bool) -> None:
        self.box = pg.ViewBox(enableMenu=False, enableMouse=movable, defaultPadding=0)
        self.box.disableAutoRange()
        view.addItem(self.box)
        self.across, self.up = RuledAxis("bottom", self.box), RuledAxis("left", self.box)
        for axis in (self.across, self.up):
            view.addItem(axis)
        self._movable = movable
        self._look: Look | None = None

    @property
    def bounds(self) -> Bounds:
        logarithmic = (self.across.logMode, self.up.logMode)
        ranges = zip(self.box.viewRange(), logarithmic, strict=True)
        return Bounds(*(float(10**end if log else end) for ends, log in ranges for end in ends))

    def show(self, look: Look, bounds: Bounds, home: Bounds) -> Axes:
        across, up = _ranges(bounds, look.logarithmic)
        if look != self._look:
            self._look = look
            self._dress(look)
        area = QRectF(look.room)
        if look.framed:
            digits = max(self.up.longest_label(up[0], up[1], max(area.height(), 1)), 3)
            area.adjust(zoomed(TITLE + DIGIT * digits), 6, -8, -zoomed(BOTTOM_AXIS))
        if self._movable and (spare := (area.height() - TALLEST * area.width()) // 2) > 0:
            area.adjust(0, spare, 0, -spare)
        area.setSize(area.size().expandedTo(QRectF(0, 0, 10, 10).size()))
        if area != self.box.geometry():
            self.box.setGeometry(area)
        self._place_axes(area)
        if self._movable:
            self.box.setLimits(
                minXRange=home.width / MOST_ZOOM, maxXRange=home.width * MOST_ZOOM,
                minYRange=home.height / MOST_ZOOM, maxYRange=home.height * MOST_ZOOM,
            )  # fmt: skip
        self.box.setRange(xRange=across, yRange=up, padding=0)
        return Axes(self.bounds, area, look.logarithmic)

    def _dress(self, look: Look) -> None:
        self.box.setAspectLocked(look.equal_scales)
        self.box.setBorder(pg.mkPen(theme().line) if look.framed else None)
        each = zip((self.across, self.up), look.titles, look.rulers, look.logarithmic, strict=True)
        for axis, title, ruler, logarithmic in each:
            axis.dress(title, ruler, logarithmic)
            axis.setVisible(look.framed)
        stride = math.ceil(len(look.names) * zoomed(NAME) / max(look.room.width(), 1))
        self.across.setTicks([list(enumerate(look.names))[::stride]] if look.names else None)
        self.up.setTickDensity(2.2 if look.grid else 1.5)
        self.up.setGrid(110 if look.grid else False)

    def _place_axes(self, area: QRectF) -> None:
        self.across.setHeight(height := zoomed(BOTTOM_AXIS))
        self.across.setGeometry(QRectF(area.left(), area.bottom(), area.width(), height))
        self.up.setWidth(area.left())
        self.up.setGeometry(QRectF(0, area.top(), area.left(), area.height()))


def tick_text(value: float) -> str:
    """`0.5`, `−2`, `20k`, `1.5M` or `1e−6`."""
    size = abs(value)
    unit = 1e3 if 1e4 <= size < 1e6 else 1e6 if 1e6 <= size < 1e10 else 1
    suffix = {1e3: "k", 1e6: "M"}.get(unit, "")
    return f"{value / unit + 0:.10g}{suffix}".replace("e-0", "e-").replace("-", "−")


def _ranges(bounds: Bounds, logarithmic: tuple[bool, bool]) -> list[list[float]]:
    """A view box holds the logarithms of a log axis."""
    pairs = zip((bounds[:2], bounds[2:]), logarithmic, strict=True)
    return [[math.log10(end) if log else end for end in ends] for ends, log in pairs]
