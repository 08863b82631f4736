"""A playground for building, training and looking inside neural networks."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from playground.errors import PlaygroundError

if TYPE_CHECKING:
    from pathlib import Path

    from playground.api import Network, build, load
    from playground.nn.layers import (
        BatchNorm,
        Convolution,
        Dropout,
        GlobalPooling,
        Neurons,
        Pooling,
    )

__version__ = "0.1.0"

_LAYERS = ("BatchNorm", "Convolution", "Dropout", "GlobalPooling", "Neurons", "Pooling")

__all__ = [
    "BatchNorm", "Convolution", "Dropout", "GlobalPooling", "Network", "Neurons",
    "PlaygroundError", "Pooling", "build", "load", "show",
]  # fmt: skip


def show(network: "Network | str | Path" = "circle") -> "Network":
    """Open a network, an example or a file in the window, and wait until that is closed.

    Gives the network as the window left it. The one that was passed in does not change.
    """
    from playground.api import Network, load
    from playground.ui import application

    opened = network if isinstance(network, Network) else load(network)
    return Network(application.show(opened.document))


def __getattr__(name: str) -> Any:
    # The API loads on first use, so that `playground --help` does not wait for NumPy.
    if name in __all__:
        module = "nn.layers" if name in _LAYERS else "api"
        return getattr(import_module(f"playground.{module}"), name)
    raise AttributeError(f"module 'playground' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
