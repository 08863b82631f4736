"""What the user has set in a view, for its file, and for its successor when the theme changes."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from PySide6.QtWidgets import QAbstractButton, QLineEdit, QSlider, QTabBar

from playground.ui.widgets.controls import Choice

Control = Choice | QAbstractButton | QLineEdit | QSlider | QTabBar


class Kept(NamedTuple):
    read: Callable[[], Any]
    write: Callable[[Any], object]


def attribute(owner: object, name: str) -> Kept:
    return Kept(partial(getattr, owner, name), partial(setattr, owner, name))


def kept(control: Control | Kept) -> Kept:
    """A control is set as the user would set it, so its view follows by the usual way."""
    match control:
        case Choice():
            return Kept(partial(getattr, control, "key"), partial(_choose, control))
        case QAbstractButton():
            return Kept(control.isChecked, partial(_tick, control))
        case QLineEdit():
            return Kept(control.text, control.setText)
        case QSlider():
            return Kept(control.value, partial(_slide, control))
        case QTabBar():
            return Kept(control.currentIndex, partial(_turn_to, control))
    return control


def _choose(choice: Choice, key: str) -> None:
    if key != choice.key and (index := choice.findData(key)) >= 0:
        choice.setCurrentIndex(index)
        choice.activated.emit(index)


def _tick(button: QAbstractButton, checked: bool) -> None:
    if checked != button.isChecked():
        button.click()


def _slide(slider: QSlider, value: int) -> None:
    if slider.minimum() <= value <= slider.maximum():
        slider.setValue(value)


def _turn_to(tabs: QTabBar, index: int) -> None:
    if 0 <= index < tabs.count() and tabs.isTabVisible(index):
        tabs.setCurrentIndex(index)
