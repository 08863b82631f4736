"""Style transfer (Gatys, Ecker and Bethge): one picture's content in another's texture."""

from collections.abc import Iterator
from functools import partial
from itertools import count, islice
from pathlib import Path

import numpy as np

from playground.analysis.ascent import InputGradient, Step, ascend, blurred
from playground.analysis.front import front_of
from playground.bundled import RESOURCES
from playground.document.document import Document
from playground.landmarks.dreaming import Frame
from playground.nn.arrays import Array
from playground.nn.optimisers import Adam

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
    from playground.data.pictures import fitted, read_picture  # start-up spares Pillow

    return fitted(read_picture(path), STYLE_SHAPE) / np.float32(255)


def stylise(
    document: Document, photo: Array, style: Array, strength: float = 1, steps: int = STEPS
) -> Iterator[Frame]:
    """The picture after each step, with the loss that the step set out from."""
    photo = photo.astype(np.float32)
    front = front_of(document, STYLE_NODES, photo.shape)
    content = front.read(photo[None], [CONTENT_NODE])[CONTENT_NODE]
    textures = front_of(document, STYLE_NODES, style.shape).read(style[None], STYLE_NODES)
    grams = {node_id: gram(maps) for node_id, maps in textures.items()}
    losses: dict[str, float] = {}

    def wish(node_id: str, maps: Array) -> Array:
        losses[node_id], slope = style_loss(maps, grams[node_id])
        if node_id == CONTENT_NODE:
            loss, at_maps = relative_error(maps, content)
            losses["content"] = CONTENT_WEIGHT / strength * loss
            slope += CONTENT_WEIGHT / strength * at_maps
        return slope

    network = InputGradient(front.plan, front.weights, {n: partial(wish, n) for n in STYLE_NODES})

    def gradient(pictures: Array) -> Array:
        losses["roughness"], at_pictures = roughness(pictures)
        total: Array = network(pictures) + at_pictures
        return total

    descent = ascend(gradient, photo[None], _adam_step(photo[None], steps))
    for step, pictures in enumerate(islice(descent, steps), 1):
        yield Frame(pictures[0], sum(losses.values()), step / steps)


def gram(maps: Array) -> Array:
    """(C, C) from (1, C, H, W): how much each two maps fire together, wherever that is."""
    rows = maps.reshape(maps.shape[1], -1)
    together: Array = rows @ rows.T / rows.shape[1]
    return together


def relative_error(values: Array, target: Array) -> tuple[float, Array]:
    """|values − target|² / |target|², which puts every layer on one scale, and its gradient."""
    apart, size = values - target, float(np.square(target).sum()) or 1
    return float(np.square(apart).sum()) / size, apart * (2 / size)


def style_loss(maps: Array, target: Array) -> tuple[float, Array]:
    rows = maps.reshape(maps.shape[1], -1)
    loss, at_gram = relative_error(gram(rows[None]), target)
    return loss, (at_gram * (2 / rows.shape[1]) @ rows).reshape(maps.shape)


def roughness(pictures: Array) -> tuple[float, Array]:
    """Total variation: the squared differences of neighbouring pixels, and its gradient."""
    loss, gradient, share = 0.0, np.zeros_like(pictures), SMOOTHNESS / pictures.size
    for axis in (2, 3):
        jumps = np.diff(pictures, axis=axis)
        loss += share * float(np.square(jumps).sum())
        gradient -= 2 * share * np.diff(jumps, axis=axis, prepend=0, append=0)
    return loss, gradient


def _adam_step(like: Array, steps: int) -> Step:
    """Downhill, by the optimiser that trains networks, with a rate that dies away."""
    adam, numbers = Adam([np.zeros_like(like), np.zeros_like(like)], 0), count(1)

    def step(pictures: Array, gradient: Array) -> Array:
        change, number = np.empty_like(pictures), next(numbers)
        adam.step(blurred(gradient), RATE * (1.1 - number / steps), number, change)
        moved: Array = pictures - change
        return moved

    return step
