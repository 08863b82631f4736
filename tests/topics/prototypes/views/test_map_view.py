import numpy as np
from PySide6.QtCore import Qt

from playground.topics.prototypes.views.overlay import Prototypes
from tests.ui.driving import settle


def shown(window, name):
    view = window.desk.show_view(name)
    settle(window)
    return view


def test_the_map_is_drawn_among_the_points_and_on_its_grid(open_window, qtbot):
    window = open_window("kohonen")
    prototypes = window.bench.document.weights["map1.prototypes"]
    layers = shown(window, "boundary").chart.layers
    (layer,) = (each for each in layers if isinstance(each, Prototypes))
    assert np.array_equal(layer.placed[0].points, prototypes)
    view = shown(window, "prototypes")
    assert view.mosaic.tiles[1, 0, 2, 3] == prototypes[23, 1]
    assert "topographic error" in view.scores.text()
    qtbot.keyClick(view.mosaic, Qt.Key.Key_Down, Qt.KeyboardModifier.ShiftModifier)
    qtbot.keyClick(view.mosaic, Qt.Key.Key_Return)
    assert window.bench.selection.focus.unit == ("map1", 65)
