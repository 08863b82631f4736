"""pyqtgraph, set up to match the theme."""

import html
from typing import Any

import pyqtgraph as pg

from playground.ui.theme import font, theme

pg.setConfigOptions(imageAxisOrder="row-major", antialias=True)


def new_plot(across: str = "", up: str = "", view_box: Any = None) -> Any:
    """A plot widget with labelled axes, and without pyqtgraph's own menu and buttons."""
    plot = pg.PlotWidget(background=theme().card, enableMenu=False, viewBox=view_box)
    plot.hideButtons()
    for side in ("bottom", "left"):
        axis = plot.getAxis(side)
        axis.setPen(theme().line)
        axis.setTextPen(theme().muted)
        axis.setStyle(tickFont=font(11), maxTickLevel=1, tickLength=-4)
        axis.enableAutoSIPrefix(False)
        axis.label.setFont(font(11))
    name_axes(plot, across, up)
    return plot


def name_axes(plot: Any, across: str, up: str) -> None:
    for side, text in (("bottom", across), ("left", up)):
        if plot.getAxis(side).labelText != html.escape(text):
            plot.setLabel(side, html.escape(text), color=theme().muted)
