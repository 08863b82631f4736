import pytest
from PySide6.QtCore import QSize
from PySide6.QtGui import QColor, QIcon

from playground.ui.theme import icon, theme


@pytest.mark.parametrize("ratio", [1.0, 2.0])
def test_an_icon_is_drawn_for_the_screen_in_the_colour_of_its_mode(ratio):
    square = icon("square", "#102030")
    for mode, colour in ((QIcon.Mode.Normal, "#102030"), (QIcon.Mode.Disabled, theme().line)):
        image = square.pixmap(QSize(18, 18), ratio, mode).toImage()
        assert image.width() == 18 * ratio
        assert image.pixelColor(image.rect().center()) == QColor(colour)
        assert image.pixelColor(0, 0).alpha() == 0
