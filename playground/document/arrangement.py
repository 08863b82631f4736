"""How the window showed a network when it was saved. No result depends on it."""

from msgspec import Struct

from playground.document.lesson import Words

MOST_PINS = 8


class Arrangement(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    fronts: tuple[Words, ...] = ()  # the view in front of each pane, the largest first
    settings: dict[str, dict[str, bool | int | str]] = {}  # by view, and then by control
    test_shown: bool = False
