"""The chart of the error surface. Its layers draw alike on the flat map and on the solid."""

import numpy as np
from PySide6.QtCore import QPointF, Qt

from playground.arrays import Array
from playground.explain.surface.relief import Camera, Heights, facets_of, places_of, value_at
from playground.explain.surface.survey import Survey
from playground.ui.chart.canvas import Chart, Layer
from playground.ui.chart.strokes import polygon

LEGEND_WIDTH, RACE_LEGEND_WIDTH = 108, 132
KEY_TURN = 1.2  # radians, for a shift by the whole range


class SurfaceChart(Chart):
    def __init__(self) -> None:
        super().__init__("The error surface", legend_width=LEGEND_WIDTH)
        self.survey: Survey | None = None
        self.heights = Heights(0, 1, False)
        self.camera: Camera | None = None  # None for the flat map

    def pixels(self, points: Array, losses: Array) -> Array:
        """Where (N, 2) points of the slice are drawn, if their losses are these."""
        if self.camera is None or self.survey is None:
            return self.axes.to_pixels(points)
        bounds = self.survey.ground.bounds
        return self.solid_pixels(places_of(points, self.heights.shares(losses), bounds))

    def solid_pixels(self, places: Array) -> Array:
        assert self.camera
        area = self.axes.area
        scale = min((area.width() - 32) / 1.42, area.height() / 1.55)
        middle = (area.center().x() + 15, area.center().y())
        pixels: Array = self.camera.seen(places) * (scale, -scale) + middle
        return pixels

    def loss_at(self, point: Array) -> float:
        """Read off the surface as it is drawn."""
        assert self.survey
        return value_at(self.survey.ground.losses, self.survey.ground.bounds, point)

    def point_at(self, at: QPointF) -> Array | None:
        """The point of the slice under the mouse; on the solid, the nearest that is there."""
        if self.survey is None:
            return None
        if self.camera is None:
            return self.axes.to_data(at)
        bounds, losses = self.survey.ground
        corners = facets_of(self.heights.shares(losses), self.camera).corners
        outlines, mouse = self.solid_pixels(corners), (at.x(), at.y())
        near = ((outlines.min(axis=1) <= mouse) & (outlines.max(axis=1) >= mouse)).all(axis=1)
        for facet in np.flatnonzero(near)[::-1]:
            if polygon(outlines[facet]).containsPoint(at, Qt.FillRule.OddEvenFill):
                floor: Array = corners[facet, :, :2].mean(axis=0) + 0.5
                return floor * (bounds.width, bounds.height) + (bounds.left, bounds.bottom)
        return None

    def show_solid(self, solid: bool) -> None:
        self.camera, self.framed = (self.camera or Camera()) if solid else None, not solid

    def turn(self, across: float, down: float) -> None:
        if self.camera:
            self.camera = self.camera.moved(across, down)
            self.update()

    def shift(self, right: float, down: float) -> None:
        if self.camera:
            self.turn(KEY_TURN * right, KEY_TURN * down)
        else:
            super().shift(right, down)


class SurfaceLayer(Layer):
    """On the chart only while that has a survey."""

    chart: SurfaceChart

    @property
    def survey(self) -> Survey:
        assert self.chart.survey
        return self.chart.survey
