"""Text that has been typed into a field, but not yet entered."""

from collections.abc import Callable

from PySide6.QtWidgets import QApplication, QLineEdit, QWidget


def enter_typing(window: QWidget | None) -> None:
    """Every field takes its text when the focus leaves, which a shortcut does not make it do."""
    if field := _being_typed_in(window):
        field.clearFocus()
        if field.isVisible():
            field.setFocus()


def drop_typing(window: QWidget) -> None:
    """What it was meant for has gone, so it must not count when the focus leaves."""
    if field := _being_typed_in(window):
        field.setModified(False)


def command(act: Callable[[], object]) -> Callable[[], None]:
    """For a button, menu or key: it acts on the numbers that the user sees."""

    def obey() -> None:
        enter_typing(QApplication.activeWindow())
        act()

    return obey


def _being_typed_in(window: QWidget | None) -> QLineEdit | None:
    field = window.focusWidget() if window else None
    return field if isinstance(field, QLineEdit) and field.isModified() else None
