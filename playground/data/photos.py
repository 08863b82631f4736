"""A few bundled photos to try filters on."""

from pathlib import Path

from playground.arrays import Array
from playground.bundled import RESOURCES

FOLDER = RESOURCES / "data" / "photos"
PHOTOS = {
    "Cameraman": FOLDER / "camera.png",
    "Cat": FOLDER / "cat.jpg",
    "Coffee": FOLDER / "coffee.jpg",
}
LONGEST_SIDE = 256  # on anything larger, what a 3×3 filter does is too fine to see


def read_photo(path: Path, grey: bool = False) -> Array:
    """Any picture file as (1 or 3, H, W) from 0 to 1, in its own proportions."""
    from playground.data.pictures import fitted, read_picture  # Pillow would slow start-up

    photo = read_picture(path)
    photo.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    return fitted(photo, (1 if grey else len(photo.getbands()), photo.height, photo.width)) / 255
