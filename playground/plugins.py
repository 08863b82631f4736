"""Users' own parts: running the files that define them, and taking them to other processes."""

import io
import pickle
import runpy
import sys
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path
from typing import Any, Generic, TypeVar

import msgspec

from playground.errors import PlaygroundError
from playground.nn.definitions import Definition, FaultyPart, described, line_in
from playground.nn.layers import Layer
from playground.nn.registry import REGISTRIES, parts_changed

Content = TypeVar("Content")
LOADED: list[Path] = []  # only ever chosen by the user, never by a network file


def own_parts() -> dict[Definition, Any]:
    return {
        table.definitions[name]: part
        for table in REGISTRIES.values()
        for name, part in table.items()
        if table.is_own(name)
    }


def load_plugin(file: str | Path) -> list[Definition]:
    """Run a Python file, and give the parts that it defined. If it fails, no part has changed."""
    path, before = Path(file).absolute(), own_parts()
    if not path.is_file():
        raise PlaygroundError(f"There is no plugin file {file}.")
    if path not in LOADED:
        LOADED.append(path)
        sys.path.append(str(path.parent))  # it may import its neighbours, as any script may
    try:
        with redirect_stdout(sys.stderr):  # what it prints must not spoil a command's output
            runpy.run_path(str(path), run_name="<plugin>")
    except (Exception, SystemExit) as error:
        go_back_to(before)
        if isinstance(error, FaultyPart):
            raise
        place = f", line {line}" if (line := line_in(str(path), error)) else ""
        raise PlaygroundError(f"{path.name}{place}: {described(error)}") from error
    return [definition for definition in own_parts() if definition not in before]


def go_back_to(parts: dict[Definition, Any]) -> None:
    """Let these be the user's only parts."""
    names = {(each.noun, each.name) for each in parts}
    for noun, name in {(each.noun, each.name) for each in own_parts()} - names:
        del REGISTRIES[noun][name]
    _install(parts)
    parts_changed()


def _install(parts: dict[Definition, Any]) -> None:
    for definition, part in parts.items():
        REGISTRIES[definition.noun].add(definition, part)


class WithOwnParts(Generic[Content]):
    """Pickled for another process, it brings along the user's parts, even a notebook's."""

    def __init__(self, content: Content) -> None:
        self.content = content

    def __reduce__(self) -> tuple[Any, ...]:
        import cloudpickle  # only sweeps need it

        class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
            def reducer_override(self, value: Any) -> Any:
                return _recipe(value) or super().reducer_override(value)

        try:
            Pickler(file := io.BytesIO()).dump((own_parts(), self.content))
        except (pickle.PicklingError, TypeError) as error:
            raise PlaygroundError(
                f"One of your own parts uses something that another process cannot have: {error}."
            ) from error
        return _unpacked, (file.getvalue(),)


def _unpacked(pickled: bytes) -> WithOwnParts[Any]:
    parts, content = pickle.loads(pickled)
    _install(parts)
    return WithOwnParts(content)


def _recipe(kind: Any) -> tuple[Any, ...] | None:
    """For what cloudpickle cannot make again. A layer's methods come last, as they may name it."""
    if isinstance(kind, msgspec.Meta):
        return partial(msgspec.Meta, **dict(kind.__rich_repr__())), ()
    is_layer = isinstance(kind, type) and issubclass(kind, Layer)
    if not is_layer or kind.__module__.startswith("playground."):
        return None
    fields = [(each.name, each.type, each.default) for each in msgspec.structs.fields(kind)]
    methods = {
        name: value
        for name, value in vars(kind).items()
        if name not in kind.__struct_fields__ and (name == "__doc__" or name[:2] != "__")
    }
    outline = kind.__name__, fields, kind.__bases__, kind.tag()
    return _bare_layer, outline, methods, None, None, _give_methods


def _bare_layer(name: str, fields: list[Any], bases: tuple[type, ...], tag: str) -> type:
    return msgspec.defstruct(name, fields, bases=bases, tag=tag, module="<plugin>")


def _give_methods(kind: type, methods: dict[str, Any]) -> None:
    for name, value in methods.items():
        setattr(kind, name, value)
