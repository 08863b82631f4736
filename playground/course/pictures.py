"""The pictures that a lesson holds: PNG or JPEG bytes, inside its own file."""

import warnings
from functools import lru_cache
from io import BytesIO

from PIL import Image

from playground.document.lesson import LONGEST_SIDE, MOST_PICTURE_BYTES, MOST_PICTURES
from playground.errors import PlaygroundError


def packed(picture: Image.Image) -> bytes:
    """Within the limits: exact if that fits, as a diagram does, and otherwise as a photograph."""
    picture, file = picture.copy(), BytesIO()
    picture.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    picture.save(file, "PNG")
    while file.tell() > MOST_PICTURE_BYTES:
        picture.save(file := BytesIO(), "JPEG", quality=85)
        picture.thumbnail((max(picture.size) * 3 // 4,) * 2)
    return file.getvalue()


@lru_cache(maxsize=MOST_PICTURES)
def checked(name: str, content: bytes) -> bytes:
    try:
        with warnings.catch_warnings(action="ignore"):
            picture = Image.open(BytesIO(content), formats=("PNG", "JPEG"))
            if max(picture.size) > LONGEST_SIDE:
                raise PlaygroundError(f"The picture “{name}” is over {LONGEST_SIDE} pixels long.")
            picture.load()
            return content
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        raise PlaygroundError(f"The picture “{name}” is not a sound PNG or JPEG.") from error
