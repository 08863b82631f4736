"""Saving and loading documents as .nnpg files."""

import zipfile
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import msgspec
import numpy as np
from msgspec.structs import replace

from playground.data.reading.arrays import array_in
from playground.data.sheet import TEXT
from playground.document.document import Document
from playground.document.edits import refitted
from playground.engine.published import NotDownloaded, Published, published_block
from playground.engine.weights import Weights
from playground.errors import PlaygroundError
from playground.formats.atomic import replacing
from playground.formats.container import TEXT_ENTRY, as_text, opened
from playground.graph.model import WeightRef
from playground.graph.names import weight_name
from playground.nn.arrays import Array

SUFFIX = ".nnpg"
MOST_INLINE = 10_000  # an array with more numbers is stored in binary, which makes the file a ZIP
MOST_PACKED_BYTES = 8 * 2**20  # packing a larger one would hold up saving

Conversion = Callable[[Weights], Weights]


def save(document: Document, path: Path, checkpoint: Callable[[], object] = lambda: None) -> None:
    """`checkpoint` may raise to give up a long save, which leaves the old file as it was."""
    large: dict[str, Array] = {}
    document = _without_published(document)
    text = as_text(msgspec.to_builtins(document, enc_hook=partial(_encode, large)))
    with replacing(path) as file:
        if not large:
            file.write(text)
            return
        # Entries made this way carry a fixed date, so equal documents give equal files.
        with zipfile.ZipFile(file, "w") as archive:
            archive.writestr(zipfile.ZipInfo(TEXT_ENTRY), text, zipfile.ZIP_DEFLATED)
            for name, array in large.items():
                info = zipfile.ZipInfo(name)
                # Tables, words and pictures shrink a lot; learned weights hardly at all.
                if array.dtype != np.float32 and array.nbytes <= MOST_PACKED_BYTES:
                    info.compress_type = zipfile.ZIP_DEFLATED
                with archive.open(info, "w", force_zip64=True) as entry:
                    np.save(entry, array, allow_pickle=False)
                checkpoint()


def load(path: Path) -> Document:
    with opened(path) as (record, archive):
        try:
            document = msgspec.convert(record, Document, dec_hook=partial(_decode, archive))
            document = _with_published(document)
            _check_weights(document)
            return refitted(document)
        except msgspec.ValidationError as error:
            raise PlaygroundError(f"{path} is damaged: {error}.") from error
        except NotDownloaded:
            raise
        except PlaygroundError as error:
            raise PlaygroundError(f"{path} cannot be used. {error}") from error


def _without_published(document: Document) -> Document:
    """Leave out each block that is as it was published, and the optimiser's empty memory of it."""
    if (published := document.published) is None:
        return document

    def own(weights: Weights) -> Weights:
        return Weights.loose(
            {key: weights[key] for key in weights if not _is_published(published, weights, key)}
        )

    def used(memory: Weights) -> Weights:
        return Weights.loose({key: block for key, block in memory.items() if block.any()})

    return _converted(document, own, used)


def _with_published(document: Document) -> Document:
    """Put back what `_without_published` left out."""
    if (published := document.published) is None:
        return document
    slots = document.plan.slots

    def whole(own: Weights) -> Weights:
        blocks = {key: published_block(published, slot) for key, slot in slots.items()}
        return Weights.loose({k: each for k, each in blocks.items() if each is not None} | {**own})

    def padded(used: Weights) -> Weights:
        zeros = {key: np.broadcast_to(0, slot.shape) for key, slot in slots.items()}
        return Weights.loose({**zeros, **used})

    return _converted(document, whole, padded)


def _converted(document: Document, weights: Conversion, memory: Conversion) -> Document:
    return replace(
        document,
        start=None if document.start is None else weights(document.start),
        run=document.run and document.run.converted(weights, memory),
    )


def _is_published(published: Published, weights: Weights, key: str) -> bool:
    slot = weights.plan.slots.get(key)
    block = None if slot is None else published_block(published, slot)
    return block is not None and np.array_equal(block.astype(weights.vector.dtype), weights[key])


def _encode(large: dict[str, Array], value: Weights | Array | np.generic) -> Any:
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, Weights):
        return {key: _values(large, block) for key, block in value.items()}
    if value.dtype == TEXT:
        return {"dtype": "text", "shape": value.shape, "values": _words(large, value)}
    return {"dtype": value.dtype.name, "shape": value.shape, "values": _values(large, value)}


def _values(large: dict[str, Array], array: Array) -> Any:
    """Nested lists, a bare number for the weight between two units, or an entry's name."""
    if array.size > MOST_INLINE:
        large[name := f"{len(large)}.npy"] = array
        return name
    if array.shape == (1, 1):
        return array.item()
    return np.where(np.isnan(array), None, array).tolist()  # type: ignore[call-overload]


def _words(large: dict[str, Array], words: Array) -> Any:
    """A list or, if that would be long, the name of an entry that holds the list's JSON."""
    text = np.frombuffer(msgspec.json.encode(words.tolist()), np.uint8)
    return _values(large, text) if text.size > MOST_INLINE else words.tolist()


def _decode(archive: zipfile.ZipFile | None, wanted: type, value: Any) -> Weights | Array:
    if wanted is Weights:
        blocks = msgspec.convert(value, dict[str, Any])
        return Weights.loose({key: _array(archive, block) for key, block in blocks.items()})
    stored = msgspec.convert(value, _StoredArray)
    if stored.dtype == "text":
        words = stored.values
        if isinstance(words, str):
            words = msgspec.json.decode(_array(archive, words).tobytes())
        return np.array(msgspec.convert(words, list[str]), TEXT)
    array = _array(archive, stored.values).reshape(stored.shape)
    with np.errstate(all="ignore"):
        converted = array.astype(stored.dtype, copy=False)
    if converted.dtype.kind != "f" and not np.array_equal(array, converted):
        raise ValueError(f"an array of {stored.dtype} holds other values")
    return converted


class _StoredArray(msgspec.Struct, forbid_unknown_fields=True):
    dtype: Annotated[str, msgspec.Meta(pattern=r"^(text|bool|u?int(8|16|32|64)|float(32|64))\Z")]
    shape: tuple[int, ...]
    values: Any


def _array(archive: zipfile.ZipFile | None, values: Any) -> Array:
    if not isinstance(values, str):
        try:
            return np.array(values if isinstance(values, list) else [[values]], float)
        except OverflowError as error:
            raise ValueError("a number is too large") from error
    if archive is None or values not in archive.namelist():
        raise ValueError(f"“{values}” is neither a number nor an array in the file")
    with archive.open(values) as entry:
        array = array_in(entry, archive.getinfo(values).file_size, values)
    if array.dtype.kind not in "biuf":
        raise ValueError(f"{values} does not hold numbers")
    return array


def _check_weights(document: Document) -> None:
    """Fitting would quietly redraw a missing or misshapen block, so refuse those first."""
    slots = document.plan.slots
    largest = np.finfo(document.settings.precision).max

    def check(weights: Weights) -> Weights:
        for key, slot in slots.items():
            if key not in weights:
                fault = "are missing"
            elif weights[key].shape != slot.shape:
                fault = f"have the shape {weights[key].shape}, not {slot.shape}"
            elif not np.abs(weights[key]).max() <= largest:
                fault = "hold something that is not a finite number"
            else:
                continue
            name = weight_name(document.graph, WeightRef(key))
            raise PlaygroundError(f"The weights of {name} {fault}.")
        return weights

    _converted(document, check, check)
