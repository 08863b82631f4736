"""What the window remembers between launches."""

from PySide6.QtCore import QSettings


def preferences() -> QSettings:
    return QSettings(
        QSettings.Format.IniFormat, QSettings.Scope.UserScope, "nn-playground", "preferences"
    )
