"""Portraits pasted into scenes, to score the face detector as a whole."""

import numpy as np
from PIL import Image

from playground.topics.faces.examples import FACE_SHARE, portraits
from playground.topics.faces.scan import find_faces
from playground.topics.faces.scenery import SCENES, scene


def faces_found(document, code, every=1):
    """For each portrait of a set, at 30 to 150 pixels, whether a box fits its face."""
    pictures, membership = portraits()
    random, scenes = np.random.default_rng(0), [scene(number) for number in SCENES[code]]
    found = []
    for number, portrait in enumerate(pictures[membership == code][::every]):
        face = 30 * 5 ** random.uniform()
        side, margin = round(face / FACE_SHARE), int(random.integers(10, 30))
        photo = scenes[number % len(scenes)].crop((0, 0, side + 40, side + 40))
        photo.paste(Image.fromarray(portrait).resize((side, side)), (margin, margin))
        found.append(any(fits(box, margin + side / 2, face) for box in find_faces(document, photo)))
    return found


def fits(box, middle, side):
    apart = max(abs(corner + box.side / 2 - middle) for corner in (box.left, box.top))
    return apart < side / 4 and 2 / 3 < box.side / side < 3 / 2
