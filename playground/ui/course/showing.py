"""Dialogues that are used once."""

from PySide6.QtWidgets import QDialog


def run_dialog(dialog: QDialog) -> None:
    """Show it over its window without blocking the caller, and dispose of it afterwards."""
    dialog.finished.connect(dialog.deleteLater)
    dialog.open()
