"""`playground predict`"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from playground.api import Network
from playground.cli.output import add_json, print_json, print_table
from playground.cli.source import add_source, network_from, print_notes, reading_bar
from playground.data import pictures
from playground.data.given import numbers_in
from playground.data.matching import raw_examples
from playground.data.reading.arrays import read_npy
from playground.data.reading.files import read_data
from playground.data.reading.found import FoundTable
from playground.data.sources import Faces
from playground.landmarks.face_scan import find_faces
from playground.nn.arrays import Array
from playground.numerals import format_number

MOST_OUTPUTS_SHOWN = 10

Result = dict[str, Any]


def add_arguments(parser: ArgumentParser) -> None:
    add_source(parser)
    parser.add_argument(
        "inputs",
        metavar="INPUT",
        nargs="+",
        type=Path,
        help="a picture, a folder of pictures, a table, or a .npy array of raw inputs",
    )
    add_json(parser)


def run(arguments: Namespace) -> None:
    network = network_from(arguments, predicting=True)
    target = arguments.target
    results = [result for path in arguments.inputs for result in _answers(network, path, target)]
    if arguments.json:
        print_json(results)
    else:
        print_table([("input", "label", "outputs"), *map(_row, results)], text_columns=3)


def _answers(network: Network, path: Path, target: str | None) -> list[Result]:
    if _is_picture(path):
        return [_for_picture(network, path)]
    if path.is_dir() and (files := sorted(filter(_is_picture, path.rglob("[!.]*")))):
        return [_for_picture(network, file) for file in files]
    if path.suffix.lower() == ".npy":
        return _for_rows(network, path, _array(path, network.document.data.schema.pictures))
    with reading_bar() as progress:
        found = read_data(path, progress=progress)
    if not isinstance(found, FoundTable):
        return _for_rows(network, path, found.inputs)
    inputs, notes = raw_examples(found, network.document.data.schema, target)
    print_notes([*found.notes, *notes])
    return _for_rows(network, path, inputs)


def _is_picture(path: Path) -> bool:
    return path.suffix.lower() in pictures.SUFFIXES


def _for_picture(network: Network, path: Path) -> Result:
    if isinstance(network.document.data, Faces):
        return _for_photo(network, path)
    picture = pictures.as_input(pictures.read_picture(path), network.document.data)
    if picture is None:
        print_notes([f"{path} is blank, so there is nothing to read."])
        return {"input": str(path), "label": None, "outputs": []}
    return _for_rows(network, path, picture[None])[0] | {"input": str(path)}


def _for_photo(network: Network, path: Path) -> Result:
    """The boxes around its faces, and the network's mean output for each."""
    photo = pictures.read_picture(path)
    boxes = find_faces(network.document, photo)
    scale = max(pictures.stored_size(path)) / max(photo.size)  # a large photo was shrunk
    return {
        "input": str(path),
        "label": network.document.data.schema.classes[bool(boxes)],
        "outputs": [box.output for box in boxes],
        "boxes": [box.rectangle(scale) for box in boxes],
    }


def _for_rows(network: Network, path: Path, inputs: Array) -> list[Result]:
    labels, outputs = network.predict(inputs)
    rows: Iterable[tuple[object, list[float]]] = zip(labels, outputs.tolist(), strict=True)
    return [
        {"input": f"{path}:{number}", "label": label, "outputs": values}
        for number, (label, values) in enumerate(rows, 1)
    ]


def _array(path: Path, of_pictures: bool) -> Array:
    """Pictures run from 0 to 1, except for bytes that go higher."""
    array = numbers_in(read_npy(path), str(path))
    if not (of_pictures and array.size):
        return array
    if array.dtype == np.uint8:
        return array if array.max() > 1 else array.astype(bool)
    if array.max() > 1:
        print_notes([f"The pixels in {path} go up to {array.max():g}, although white is 1."])
    return array


def _row(result: Result) -> tuple[str, str, str]:
    label, outputs = result["label"], result["outputs"]
    shown = " ".join(format_number(value, 3) for value in outputs)
    if len(outputs) > MOST_OUTPUTS_SHOWN:
        shown = f"{format_number(max(outputs), 3)}, the largest of {len(outputs):,}"
    if boxes := result.get("boxes"):
        shown = "; ".join("{2}×{3} at {0}, {1}".format(*box) for box in boxes)
    return (
        result["input"],
        format_number(label) if isinstance(label, float) else label or "-",
        shown,
    )
