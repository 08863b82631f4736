"""A playground for building, training and looking inside neural networks."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from playground.errors import PlaygroundError

if TYPE_CHECKING:
    from playground.api import Network, load

__all__ = ["Network", "PlaygroundError", "load"]


def __getattr__(name: str) -> Any:
    # The API loads on first use, so that `playground --help` does not wait for NumPy.
    if name in __all__:
        return getattr(import_module("playground.api"), name)
    raise AttributeError(f"module 'playground' has no attribute {name!r}")
