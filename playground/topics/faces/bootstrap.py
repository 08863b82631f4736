"""Nobody can list all that is not a face, so the detector collects its own mistakes to learn."""

import numpy as np
from msgspec.structs import replace

from playground.arrays import Array
from playground.data.dataset import TRAIN
from playground.data.reading.found import Progress, unwatched
from playground.document.checks import require_working
from playground.document.document import Document
from playground.randomness import stream
from playground.topics.faces.examples import VARIANTS, faces_of, scene_pyramid, varied
from playground.topics.faces.scan import first_places, outputs_at
from playground.topics.faces.scenery import SCENES

WANTED = 1_000  # false alarms in a round
MOST_FROM_ONE_LEVEL = 15
MOST_WINDOWS = 2_000_000  # looked at in a round
ALARM = -0.3  # near misses are worth learning from too


def false_alarms(document: Document, progress: Progress = unwatched) -> tuple[Array, int]:
    """Scan faceless scenes. Gives the windows that looked like faces, and how many were tried."""
    require_working(document)
    random = stream(document.seed, "bootstrap", len(faces_of(document).false_alarms))
    model, found, looked = document.model(), list[tuple[int, ...]](), 0
    while (done := max(len(found) / WANTED, looked / MOST_WINDOWS)) < 1:
        progress(done)
        number, variant = int(random.choice(SCENES[TRAIN])), int(random.integers(VARIANTS))
        level = int(random.integers(len(scene_pyramid(number))))
        picture = varied(scene_pyramid(number)[level], variant)
        places = (first_places(picture) - random.integers(3, size=2)).clip(0)
        alarms = random.permutation(places[outputs_at(model, picture, places) > ALARM])
        found += [(number, level, variant, *place) for place in alarms[:MOST_FROM_ONE_LEVEL]]
        looked += len(places)
    return np.array(found, np.int16).reshape(-1, 5), looked


def with_false_alarms(document: Document, alarms: Array) -> Document:
    data = faces_of(document)
    more = np.concatenate([data.false_alarms, alarms])
    return replace(document, data=replace(data, false_alarms=more))


def afresh(document: Document) -> Document:
    """Without its training, and without the false alarms that it collected."""
    data = faces_of(document)
    return replace(document, data=replace(data, false_alarms=data.false_alarms[:0]), run=None)
