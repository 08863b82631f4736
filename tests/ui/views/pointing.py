"""Using a chart with the mouse, in the data's own units."""

from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from playground import load
from tests.ui.driving import settle


def trained(name, epochs, **options):
    network = load(name, **options)
    network.train(epochs)
    return network.document


def shown(window, name):
    view = window.desk.show_view(name)
    settle(window)
    return view


def pixel(chart, point):
    return QPoint(*(round(each) for each in chart.axes.to_pixels(point)))


def drag(window, chart, *points):
    """Press at the first point and let go at the last. A single point is a click."""
    pixels = [each if isinstance(each, QPoint) else pixel(chart, each) for each in points]
    QTest.mousePress(chart.viewport(), Qt.MouseButton.LeftButton, pos=pixels[0])
    for each in pixels[1:]:
        QTest.mouseMove(chart.viewport(), each)
        settle(window)
    QTest.mouseRelease(chart.viewport(), Qt.MouseButton.LeftButton, pos=pixels[-1])
    settle(window)


def choose(window, choice, key):
    choice.select(key)
    choice.activated.emit(choice.currentIndex())
    settle(window)
