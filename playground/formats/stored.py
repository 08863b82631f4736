"""Arrays as a .nnpg file holds them: small ones in its JSON, large ones as entries of its ZIP."""

import zipfile
import zlib
from collections.abc import Callable, Mapping
from typing import Annotated, Any, BinaryIO

import msgspec
import numpy as np

from playground.arrays import Array
from playground.data.reading.arrays import array_in
from playground.data.reading.found import MOST_CELLS
from playground.data.sheet import TEXT
from playground.engine.weights import Weights
from playground.errors import PlaygroundError
from playground.formats.container import MOST_BYTES, MOST_GROWTH, TEXT_ENTRY

MOST_INLINE = 10_000  # an array with more numbers is stored in binary, which makes the file a ZIP
MOST_DECIMALS = 9
SAMPLE = 4_000  # values that show how an array is best stored
NPY_HEADER = 128  # bytes


class _Column(msgspec.Struct, array_like=True):
    """With `decimals`, the entry holds value × 10^decimals, and its type's lowest for a blank."""

    entry: str
    decimals: Annotated[int, msgspec.Meta(ge=0, le=MOST_DECIMALS)] | None


class _Stored(msgspec.Struct, forbid_unknown_fields=True):
    dtype: Annotated[str, msgspec.Meta(pattern=r"^(text|bool|u?int(8|16|32|64)|float(32|64))\Z")]
    shape: tuple[int, ...]
    values: Any = None
    columns: tuple[_Column, ...] = ()  # a long table has these instead


class Encoder:
    """Turns arrays into JSON values, and collects those that become entries."""

    def __init__(self, checkpoint: Callable[[], object]) -> None:
        self.entries: dict[str, Array] = {}
        self._checkpoint = checkpoint

    def __call__(self, value: Weights | Array | np.generic) -> Any:
        if isinstance(value, np.generic):
            return value.item()
        if isinstance(value, Weights):
            return {key: self._values(block) for key, block in value.items()}
        if value.dtype == TEXT:
            return {"dtype": "text", "shape": value.shape, "values": self._words(value)}
        head = {"dtype": value.dtype.name, "shape": value.shape}
        table = value.dtype == float and value.ndim == 2 and value.size <= MOST_CELLS
        if table and len(value) > MOST_INLINE:
            return head | {"columns": [*map(self._column, value.T)]}
        return head | {"values": self._values(value)}

    def _values(self, array: Array) -> Any:
        """Nested lists, a bare number for the weight between two units, or an entry's name."""
        if array.size > MOST_INLINE:
            self.entries[name := f"{len(self.entries)}.npy"] = array
            return name
        if array.shape == (1, 1):
            return array.item()
        return np.where(np.isnan(array), None, array).tolist()  # type: ignore[call-overload]

    def _words(self, words: Array) -> Any:
        """A list or, if that would be long, the name of an entry that holds the list's JSON."""
        text = np.frombuffer(msgspec.json.encode(words.tolist()), np.uint8)
        return self._values(text) if text.size > MOST_INLINE else words.tolist()

    def _column(self, values: Array) -> _Column:
        """Measurements have few digits. As whole numbers, they are smaller than in Parquet."""
        self._checkpoint()
        for decimals in range(MOST_DECIMALS + 1):
            likely = _whole(values[:: len(values) // SAMPLE], decimals) is not None
            if likely and (whole := _whole(values, decimals)) is not None:
                return _Column(self._values(whole), decimals)
        return _Column(self._values(np.ascontiguousarray(values)), None)


class Decoder:
    """The reverse. An entry serves once, so that a small file cannot ask for it without end."""

    def __init__(self, archive: zipfile.ZipFile | None) -> None:
        self._archive = archive
        self._unread = {entry.filename: entry for entry in archive.infolist()} if archive else {}

    def __call__(self, wanted: type, value: Any) -> Weights | Array:
        if wanted is Weights:
            blocks = msgspec.convert(value, dict[str, Any])
            return Weights.loose({key: self._array(block) for key, block in blocks.items()})
        stored = msgspec.convert(value, _Stored)
        if stored.dtype == "text":
            words = stored.values
            if isinstance(words, str):
                words = msgspec.json.decode(self._entry(words).tobytes())
            return np.array(msgspec.convert(words, list[str]), TEXT)
        if stored.columns:
            return self._table(stored)
        array = self._array(stored.values).reshape(stored.shape)
        if isinstance(stored.values, str) and array.dtype.name != stored.dtype:
            raise ValueError(f"{stored.values} holds {array.dtype.name}, not {stored.dtype}")
        with np.errstate(all="ignore"):
            converted = array.astype(stored.dtype, copy=False)
        if converted.dtype.kind != "f" and not np.array_equal(array, converted):
            raise ValueError(f"an array of {stored.dtype} holds other values")
        return converted

    def _table(self, stored: _Stored) -> Array:
        rows, width = stored.shape
        if width != len(stored.columns) or not 0 <= rows * width <= MOST_CELLS:
            raise ValueError("a table claims more cells than it can have")
        table = np.empty((rows, width), order="F")
        for cells, column in zip(table.T, stored.columns, strict=True):
            values = self._entry(column.entry).reshape(rows)
            cells[:] = values if column.decimals is None else _decimal(values, column.decimals)
        return table

    def _array(self, values: Any) -> Array:
        if isinstance(values, str):
            return self._entry(values)
        try:
            return np.array(values if isinstance(values, list) else [[values]], float)
        except OverflowError as error:
            raise ValueError("a number is too large") from error

    def _entry(self, name: str) -> Array:
        if not (self._archive and (entry := self._unread.pop(name, None))):
            raise ValueError(f"“{name}” is neither a number nor an array of its own in the file")
        with self._archive.open(entry) as file:
            array = array_in(file, entry.file_size, name)
        if array.dtype.kind not in "biuf":
            raise ValueError(f"{name} does not hold numbers")
        return array


def write_archive(
    file: BinaryIO, text: bytes, entries: Mapping[str, Array], checkpoint: Callable[[], object]
) -> None:
    """Whatever this writes is within the limits of opening."""
    if sum(array.nbytes + NPY_HEADER for array in entries.values()) + len(text) > MOST_BYTES:
        raise PlaygroundError(
            f"This network and its data would take more than {MOST_BYTES >> 30} GB, and could not "
            "be opened again. Use fewer examples."
        )
    # Entries that are opened by name carry a fixed date, so equal documents give equal files.
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        with archive.open(TEXT_ENTRY, "w") as entry:
            entry.write(text)
        packed = len(text)
        for name, array in entries.items():
            packs = packed + array.nbytes + NPY_HEADER < MOST_GROWTH and _shrinks(array)
            packed += packs * (array.nbytes + NPY_HEADER)
            target = name if packs else zipfile.ZipInfo(name)
            with archive.open(target, "w", force_zip64=True) as entry:
                np.save(entry, array, allow_pickle=False)
            checkpoint()


def _shrinks(array: Array) -> bool:
    """Whether packing halves it, as with words and drawings. Anything else packs too slowly."""
    sample = array.flat[array.size // 2 : array.size // 2 + SAMPLE].tobytes()
    return 2 * len(zlib.compress(sample, 1)) < len(sample)


def _whole(values: Array, decimals: int) -> Array | None:
    """The values × 10^decimals as the narrowest integers, if those give them back exactly."""
    blank = np.isnan(values)
    scaled = np.rint(np.where(blank, 0, values).clip(-(2**31), 2**31) * 10**decimals)
    if (largest := np.abs(scaled).max()) >= 2**31:
        return None
    whole: Array = scaled.astype(np.min_scalar_type(-int(largest) - 1))
    whole[blank] = np.iinfo(whole.dtype).min
    return whole if ((_decimal(whole, decimals) == values) | blank).all() else None


def _decimal(whole: Array, decimals: int) -> Array:
    return np.where(whole == np.iinfo(whole.dtype).min, np.nan, whole / float(10**decimals))
