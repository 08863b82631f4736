"""The tables in which activations, losses, optimisers and layers are found by name."""

import re
from typing import ClassVar, NoReturn, TypeVar

from playground.errors import PlaygroundError

Part = TypeVar("Part")


class MissingPart(PlaygroundError):
    """A network names a part that is neither built in nor added by a plugin."""


class Registry(dict[str, Part]):
    revision: ClassVar[int] = 0  # counts changes to all tables, which outdate earlier recordings

    def __init__(self, noun: str) -> None:
        super().__init__()
        self.noun = noun

    def add(self, name: str, part: Part) -> None:
        if not isinstance(name, str) or not re.fullmatch(r"[A-Za-z][\w-]*", name):
            raise PlaygroundError(
                f'The {self.noun} needs a name of letters and digits: @{self.noun}("name").'
            )
        self[name] = part
        Registry.revision += 1

    def __missing__(self, name: str) -> NoReturn:
        raise MissingPart(
            f"The {self.noun} “{name}” is not built in. Load the plugin that defines it first."
        )


def label_of(name: str) -> str:
    return re.sub("[_-]", " ", name[:1].upper() + name[1:])
