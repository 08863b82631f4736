"""A folder with one subfolder of pictures for each class."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
from msgspec.structs import replace
from PIL import Image

from playground.arrays import Shape
from playground.data.pictures import (
    CROP,
    SUFFIXES,
    fitted,
    preparation_name,
    preparation_of,
    read_picture,
)
from playground.data.pixels import Pixels, labelled
from playground.data.reading.arrays import set_named
from playground.data.reading.found import Progress, check_bytes, listed
from playground.data.sources import Pictures, Source
from playground.errors import PlaygroundError
from playground.numerals import count

LONGEST_SIDE = 48
SAMPLE = 30  # pictures, spread over the folder, that decide the size
SET_FOLDERS = ("train", "training", "test", "testing", "val", "valid", "validation", "tuning")


def read_classes(
    folder: Path, files: list[Path], shape: Shape | None, like: Source | None, progress: Progress
) -> Pictures:
    """Prepare the pictures `like` a network's own, or fit them to `shape` or to a small size."""
    places = {path: _set_and_class(path.relative_to(folder).parts[:-1]) for path in files}
    paths = [path for path in files if path.suffix.lower() in SUFFIXES and places[path][1]]
    _, height, width = wanted = shape or _usual_shape(paths)
    check_bytes(len(paths) * wanted[0] * height * width)
    how = preparation_of(like) if like else CROP
    if not all(how.takes_class(places[path][1]) for path in paths):
        like, how = None, CROP
    pictures, resized = {}, 0
    for done, (path, picture) in enumerate(_readable(paths)):
        progress(done / len(paths))
        if (pixels := how.prepare(picture, like) if like else fitted(picture, wanted)) is not None:
            pictures[path] = pixels
            resized += picture.size != (width, height)
    if not pictures:
        raise PlaygroundError("Put the pictures of each class into a subfolder named after it.")
    inputs = np.stack(list(pictures.values()))
    if shape is None and (inputs == inputs[:, :1]).all():
        inputs = inputs[:, :1]
    notes = [f"{count(resized, 'picture')} {how.told} to {width}×{height}."] * bool(resized)
    for reason, left_out in (
        ("blank or unreadable", [path for path in paths if path not in pictures]),
        ("not pictures in a class's folder", sorted(set(files) - set(paths))),
    ):
        if left_out:
            names = [path.relative_to(folder).as_posix() for path in left_out]
            notes.append(f"Left out, as {reason}: {listed(names)}.")
    sets, classes = zip(*(places[path] for path in pictures), strict=True)
    distinct, answers = np.unique(classes, return_inverse=True)
    found = labelled(Pixels(inputs), (distinct.tolist(), answers), np.array(sets), notes)
    if like is None:
        return replace(found, preparation="crop" if resized else None)
    preparation = like.preparation if isinstance(like, Pictures) else preparation_name(like)
    return replace(found, preparation=preparation)


def _set_and_class(folders: tuple[str, ...]) -> tuple[int, str]:
    """As in `cats/1.png` or `test/cats/1.png`; the class is blank if there is no folder for it."""
    if folders and folders[0].lower() in SET_FOLDERS:
        return set_named(folders[0]), "".join(folders[1:2])
    return set_named(""), "".join(folders[:1])


def _readable(paths: list[Path]) -> Iterator[tuple[Path, Image.Image]]:
    for path in paths:
        try:
            yield path, read_picture(path)
        except PlaygroundError:
            continue


def _usual_shape(paths: list[Path]) -> Shape:
    sizes = [picture.size for _, picture in _readable(paths[:: len(paths) // SAMPLE + 1])]
    sides = np.median(sizes or [(LONGEST_SIDE, LONGEST_SIDE)], axis=0)
    width, height = np.ceil(sides * min(LONGEST_SIDE / sides.max(), 1) - 1e-9).astype(int).tolist()
    return (3, height, width)
