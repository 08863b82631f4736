"""What the window remembers between launches."""

from pathlib import Path

from PySide6.QtCore import QByteArray, QSettings


def preferences() -> QSettings:
    return QSettings(
        QSettings.Format.IniFormat, QSettings.Scope.UserScope, "nn-playground", "preferences"
    )


def saved_state(key: str) -> QByteArray:
    """What a widget's `saveState` gave, or nothing."""
    state = preferences().value(key)
    return state if isinstance(state, QByteArray) else QByteArray()


def own_folder(name: str) -> Path:
    """A folder beside the preferences, for files that the playground keeps for itself."""
    return Path(preferences().fileName()).parent / name
