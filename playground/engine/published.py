"""Weights that someone else trained. A document holds their name and hash, never a copy."""

import hashlib
from collections import ChainMap
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path
from typing import Annotated

from msgspec import Meta, Struct

from playground import topic
from playground.arrays import Array
from playground.engine.plan import Slot
from playground.errors import PlaygroundError

FILE_NAME = "model.safetensors"
# PyTorch's names for our blocks. A node's id is its module's name, with _ for each dot.
TENSORS = {
    "filters": "weight", "weights": "weight", "scale": "weight", "bias": "bias", "shift": "bias",
    "mean": "running_mean", "variance": "running_var",
}  # fmt: skip


class Published(Struct, frozen=True, forbid_unknown_fields=True):
    name: Annotated[str, Meta(pattern=r"^[\w.-]+/[\w.-]+\Z")]  # on Hugging Face
    sha256: Annotated[str, Meta(pattern=r"^[0-9a-f]{64}\Z")]


class NotDownloaded(PlaygroundError):
    def __init__(self, published: Published) -> None:
        super().__init__(
            f"The published weights {published.name} are not on this computer yet. "
            "`playground download` fetches them."
        )
        self.published = published


def published_block(published: Published, slot: Slot) -> Array | None:
    """None if the user has added the block, or changed its shape."""
    tensor = _tensors(published).get(f"{slot.node}_{TENSORS.get(slot.parameter.name)}")
    if tensor is not None and slot.parameter.name == "weights":
        tensor = tensor.T  # PyTorch has a row for each unit
    return tensor if tensor is not None and tensor.shape == slot.shape else None


def own_copy(published: Published) -> Path:
    """Where a file that the user supplied is kept."""
    from huggingface_hub import constants

    return Path(constants.HF_ASSETS_CACHE, "nn-playground", f"{published.sha256}.safetensors")


def file_of(published: Published) -> Path | None:
    """The right file, if this computer has it. Never uses the network."""
    from huggingface_hub import try_to_load_from_cache

    places = (own_copy(published), try_to_load_from_cache(published.name, FILE_NAME))
    paths = (Path(place) for place in places if isinstance(place, str | Path))
    return next((path for path in paths if path.is_file() and holds(path, published)), None)


def holds(path: Path, published: Published) -> bool:
    try:
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest() == published.sha256
    except OSError as error:
        raise PlaygroundError(f"Cannot open {path}: {error.strerror or error}.") from error


@lru_cache(maxsize=1)
def _tensors(published: Published) -> Mapping[str, Array]:
    from safetensors import SafetensorError
    from safetensors.numpy import load_file

    if (path := file_of(published)) is None:
        raise NotDownloaded(published)
    try:
        tensors = {name.replace(".", "_"): tensor for name, tensor in load_file(path).items()}
    except (SafetensorError, TypeError) as error:
        raise PlaygroundError(f"Cannot read the weights in {path}: {error}.") from error
    return ChainMap(*topic.parts("tensors"), tensors)
