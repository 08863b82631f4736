"""DeepDream: change a photo so that whatever a layer faintly sees in it, it sees more strongly."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np

from playground import tensor as T
from playground.arrays import Array
from playground.document.document import Document
from playground.engine.recording import Recording
from playground.explain.pictures.ascent import InputGradient, ascend, blurred, resized
from playground.explain.pictures.front import front_of
from playground.randomness import stream
from playground.tensor import Tensor

# Nodes of ResNet-18, by what they dream of.
LAYERS = {
    "layer1_1": "1: strokes",
    "layer2_1": "2: textures",
    "layer3_0": "3: faces",
    "layer3_1": "3: patterns",
    "layer4_0": "4: things",
}
USUAL_LAYER = "layer3_0"
SCALES = (0.5, 0.7, 1.0)  # small first, where the same units paint larger things
STEPS = 40  # at each scale
RATE = 0.01  # the usual change of a pixel in one step
GREYING = 0.6  # a photo's three colours mostly move together, and a raw gradient's do not
JITTER = 8  # pixels


class Frame(NamedTuple):
    picture: Array  # (3, H, W) from 0 to 1
    measure: float  # what is being raised or lowered
    done: float  # 0 to 1


def can_dream(document: Document, node_ids: Iterable[str]) -> bool:
    """It takes trained weights, colour photos and those layers."""
    if not document.draw.published or document.data.schema.shape[0] != 3:
        return False
    return all(len(document.plan.shapes.get(node_id, ())) == 3 for node_id in node_ids)


def dream(
    document: Document, photo: Array, node_id: str, channel: int | None = None, steps: int = STEPS
) -> Iterator[Frame]:
    """The photo, then each step. The measure is the mean square of the layer, or of one map."""
    random, maps = stream(document.seed, "dream"), slice(None) if channel is None else channel

    def energy(network: Recording) -> Tensor:
        return T.mean(T.relu(network.of_node(node_id, "sums")[:, maps]) ** 2)

    def push(network: Recording) -> Tensor:
        """Squares grow fastest where they are large already, and never wake a silent map."""
        return network.of_node(node_id, "sums")[:, maps]

    def shaken(gradient: InputGradient, pictures: Array) -> Array:
        """Shifting at random keeps the pattern from settling on the grid of the strides."""
        shift = random.integers(-JITTER, JITTER + 1, 2)
        return np.roll(gradient(np.roll(pictures, shift, (2, 3))), -shift, (2, 3))

    photo = photo[None].astype(np.float32)
    painted = np.zeros_like(photo)  # what the dream has added so far
    for number, scale in enumerate(SCALES):
        height, width = (round(scale * side) for side in photo.shape[2:])
        front = front_of(document, [node_id], (3, height, width))
        gradient = InputGradient(
            front.plan, front.weights, energy if channel is None else push, measure=energy
        )
        small = resized(photo, height, width)
        pictures = (small + resized(painted, height, width)).clip(0, 1)
        ascent = ascend(partial(shaken, gradient), pictures, _step)
        for done, better in enumerate(islice(ascent, steps), number * steps + 1):
            painted = better - small
            shown = (photo + resized(painted, *photo.shape[2:])).clip(0, 1)
            yield Frame(shown[0], gradient.measured, done / (len(SCALES) * steps))


def _step(pictures: Array, gradient: Array) -> Array:
    smooth = blurred(gradient)
    smooth += GREYING * (smooth.mean(axis=1, keepdims=True) - smooth)
    moved: Array = pictures + RATE * smooth / (np.abs(smooth).mean() or 1)
    return moved
