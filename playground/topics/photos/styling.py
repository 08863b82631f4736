"""Style transfer (Gatys, Ecker and Bethge): one picture's content in another's texture."""

from collections.abc import Iterator
from itertools import count, islice
from math import prod
from pathlib import Path

import numpy as np

from playground import tensor as T
from playground.arrays import Array
from playground.bundled import RESOURCES
from playground.data.pictures import fitted, read_picture
from playground.document.document import Document
from playground.engine.descent import Descent
from playground.engine.recording import Recording
from playground.explain.pictures.ascent import InputGradient, Step, ascend, blurred
from playground.explain.pictures.front import front_of
from playground.nn.optimisers import OPTIMISERS
from playground.tensor import Tensor
from playground.tensor.replay.replay import computed
from playground.topics.photos.dreaming import Frame

STYLES = {
    name: RESOURCES / "data" / "styles" / f"{name.lower().replace(' ', '-')}.jpg"
    for name in ("Swirls", "Stained glass", "Hatching")
}
STYLE_SHAPE = (3, 256, 256)
# ResNet's stem and first two stages. Deeper ones know objects, not brushwork.
STYLE_NODES = ("bn1", "layer1_0", "layer1_1", "layer2_0", "layer2_1")
CONTENT_NODE = "layer2_1"
CONTENT_WEIGHT = 0.25
SMOOTHNESS = 2.0
STEPS = 120
RATE = 0.07


def read_style(path: Path) -> Array:
    return fitted(read_picture(path), STYLE_SHAPE) / np.float32(255)


def stylise(
    document: Document, photo: Array, style: Array, strength: float = 1, steps: int = STEPS
) -> Iterator[Frame]:
    """The picture after each step, with the loss that the step set out from."""
    photo = photo.astype(np.float32)
    front = front_of(document, STYLE_NODES, photo.shape)
    content = front.read(photo[None], [CONTENT_NODE])[CONTENT_NODE]
    textures = front_of(document, STYLE_NODES, style.shape).read(style[None], STYLE_NODES)
    grams = {node_id: computed(gram, maps) for node_id, maps in textures.items()}

    def loss(network: Recording) -> Tensor:
        styles = (relative_error(gram(network.of_node(n)), grams[n]) for n in STYLE_NODES)
        likeness = relative_error(network.of_node(CONTENT_NODE), content)
        picture = network.examples.reshape(*photo.shape)
        return sum(styles, CONTENT_WEIGHT / strength * likeness + SMOOTHNESS * roughness(picture))

    gradient = InputGradient(front.plan, front.weights, loss)
    descent = ascend(gradient, photo[None], _adam_step(photo[None], steps))
    for step, pictures in enumerate(islice(descent, steps), 1):
        yield Frame(pictures[0], gradient.measured, step / steps)


def gram(maps: Tensor) -> Tensor:
    """(C, C) from (1, C, H, W): how much each two maps fire together, wherever that is."""
    rows = maps.reshape(maps.shape[1], -1)
    return rows @ rows.T / rows.shape[1]


def relative_error(values: Tensor, target: Array) -> Tensor:
    """|values − target|² / |target|², which puts every layer on one scale."""
    return T.sum((values - target) ** 2) / (float(np.square(target).sum()) or 1)


def roughness(picture: Tensor) -> Tensor:
    """Total variation: the squared differences of neighbouring pixels, for each pixel."""
    down, across = picture[:, 1:] - picture[:, :-1], picture[:, :, 1:] - picture[:, :, :-1]
    return (T.sum(down**2) + T.sum(across**2)) / prod(picture.shape)


def _adam_step(like: Array, steps: int) -> Step:
    """Downhill, by the optimiser that trains networks, with a rate that dies away."""
    pixels, slopes, *memory = np.zeros((4, like.size), like.dtype)
    descend = Descent(OPTIMISERS["adam"], memory, 0, weights=pixels, gradient=slopes)
    numbers = count(1)

    def step(pictures: Array, gradient: Array) -> Array:
        pixels[...], slopes[...] = pictures.ravel(), blurred(gradient).ravel()
        number = next(numbers)
        descend(RATE * (1.1 - number / steps), number)
        return pixels.reshape(pictures.shape)

    return step
