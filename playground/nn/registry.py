"""The tables in which activations, losses, optimisers and layers are found by name."""

import re
import sys
from collections.abc import Callable
from typing import Any, ClassVar, NoReturn, TypeVar

from playground.errors import MissingPart
from playground.fields import letters_of
from playground.nn.definitions import Definition

Part = TypeVar("Part")
NAME = re.compile(r"[A-Za-z][\w-]{0,59}")
REGISTRIES: dict[str, "Registry[Any]"] = {}  # by noun
_watchers: list[Callable[[], object]] = []


class Registry(dict[str, Part]):
    revision: ClassVar[int] = 0  # counts changes to users' parts, which outdate earlier plans

    def __init__(self, noun: str, reserved: tuple[str, ...] = ()) -> None:
        super().__init__()
        self.noun, self._reserved = noun, reserved
        self.definitions: dict[str, Definition] = {}
        REGISTRIES[noun] = self

    def define(self, name: str) -> Definition:
        """Called by a decorator. The part is the user's own unless this package used that."""
        caller = sys._getframe(2)
        own = not caller.f_globals.get("__name__", "").startswith("playground.")
        definition = Definition(self.noun, name, own, caller.f_code.co_filename, caller.f_lineno)
        if not isinstance(name, str) or not NAME.fullmatch(name):
            definition.name = getattr(name, "__name__", name)
            usage = f'@playground.{self.noun}("name")'
            raise definition.fault(f"It needs a name of letters, digits and _, as in {usage}.")
        for other in (*self._reserved, *self) if own else ():
            # Typed names are matched loosely, so “ReLU” could never be told from “relu”.
            label = getattr(self.get(other), "label", other)
            alike = letters_of(name) in (letters_of(other), letters_of(label))
            if alike and not (other == name and self.is_own(name)):
                taken = "taken" if self.is_own(other) else "built in"
                raise definition.fault(f"“{other}” is {taken}. Choose another name.")
        return definition

    def add(self, definition: Definition, part: Part) -> None:
        self[definition.name], self.definitions[definition.name] = part, definition
        parts_changed(definition.own)

    def is_own(self, name: str) -> bool:
        return name in self and self.definitions[name].own

    def __missing__(self, name: str) -> NoReturn:
        raise MissingPart(
            f"The {self.noun} “{name}” is not built in. Load the plugin that defines it first."
        )

    def __reduce__(self) -> tuple[Any, ...]:
        """Another process has tables of its own."""
        return _registry, (self.noun,)


def when_parts_change(watcher: Callable[[], object]) -> None:
    """For whatever remembers something about a part under its name."""
    _watchers.append(watcher)


def parts_changed(own: bool = True) -> None:
    Registry.revision += own
    for watcher in _watchers:
        watcher()


def label_of(name: str) -> str:
    return re.sub("[_-]", " ", name[:1].upper() + name[1:])


def _registry(noun: str) -> Registry[Any]:
    return REGISTRIES[noun]
