"""The one exception that is meant for users' eyes."""


class PlaygroundError(Exception):
    """A job that cannot be done. The message names the cause in a student's words."""


class SettingError(PlaygroundError):
    """A setting that does not exist, or a value that it cannot take."""
