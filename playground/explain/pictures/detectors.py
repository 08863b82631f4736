"""What a unit detects: its weights, the examples that excite it, and its favourite input."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from playground.arrays import Array
from playground.data.dataset import as_numbers
from playground.document.document import Document
from playground.engine.plan import Plan
from playground.engine.weights import Weights
from playground.explain.examples import SECOND_OF_WORK, affordable, work_of
from playground.explain.pictures.ascent import InputGradient, ascend, blurred, normalised
from playground.explain.pictures.front import front_of
from playground.explain.pictures.receptive import Box, receptive_fields
from playground.graph.model import Link, Node, WeightRef
from playground.nn.layers import BatchNorm, Convolution, Input, Neurons
from playground.randomness import stream

MOST_SEARCHED = 5_000  # examples
STARTS = 4
ASCENT_STEPS = 50
ASCENT_RATE = 0.2
FADING = 0.06  # pixels that the unit does not care about drift back to the mean brightness
SMOOTH_FROM = 12  # pixels a side; in a smaller receptive field every pixel counts


class Search(NamedTuple):
    pictures: Array  # (N, C, H, W), the strongest first
    sums: Array
    fields: list[Box]  # the part of each that the unit, or the map's strongest cell, saw
    searched: int  # examples


class Favourite(NamedTuple):
    picture: Array  # (C, H, W)
    sum: float
    field: Box
    done: float  # the share of the ascent


def layers_with_weights(plan: Plan) -> list[Node]:
    """The convolutions, units and layers that something flows into, first to last."""
    nodes = (plan.graph[node_id] for node_id in plan.shapes)
    return [
        node
        for node in nodes
        if isinstance(node.kind, Convolution | Neurons) and _live_links(plan, node)
    ]


def picture_link(plan: Plan, node: Node) -> Link | None:
    """The link by which a node sees the picture itself, if it does."""
    return next((link for link in _live_links(plan, node) if _is_picture(plan, link.source)), None)


def _is_picture(plan: Plan, node_id: str) -> bool:
    """Standardising its colours leaves it one."""
    node = plan.graph[node_id]
    if isinstance(node.kind, BatchNorm) and node.kind.fixed:
        return picture_link(plan, node) is not None
    return isinstance(node.kind, Input) and len(plan.shapes[node_id]) == 3


def unit_weights(weights: Weights, node: Node) -> Array:
    """Each unit's incoming weights, (units, C, H, W), laid out like what they weigh."""
    if isinstance(node.kind, Convolution):
        return weights[node.key("filters")]
    direct = picture_link(weights.plan, node)
    blocks = [
        weights[link.key] for link in ([direct] if direct else _live_links(weights.plan, node))
    ]
    if len(blocks) == 1 and blocks[0].ndim == 4:
        return np.moveaxis(blocks[0], -1, 0)
    flat = [block.reshape(-1, block.shape[-1]) for block in blocks]
    return (flat[0] if len(flat) == 1 else np.concatenate(flat)).T[..., None, None]


def weight_at(plan: Plan, node: Node, unit: int, cell: tuple[int, int, int]) -> WeightRef:
    """The weight that `unit_weights` holds in one cell of a unit's picture."""
    if isinstance(node.kind, Convolution):
        return WeightRef(node.key("filters"), (unit, *cell))
    direct = picture_link(plan, node)
    links = [direct] if direct else _live_links(plan, node)
    if len(links) == 1 and len(plan.shapes[links[0].source]) == 3:
        return WeightRef(links[0].key, (*cell, unit))
    index = cell[0]
    for link in links:
        shape = plan.shapes[link.source]
        if index < (size := int(np.prod(shape))):
            break
        index -= size
    return WeightRef(link.key, (*map(int, np.unravel_index(index, shape)), unit))


def strongest_examples(
    document: Document, node_id: str, unit: int, most: int, checkpoint: Callable[[], object]
) -> Search:
    """The training examples that give a unit, or any cell of a map, its largest sums.

    Sums tell examples apart where a saturated or silent output would not.
    """
    model = front_of(document, [node_id])
    dataset, plan = document.dataset, model.plan
    rows = dataset.sample("train", min(affordable(plan, seconds=1), MOST_SEARCHED))
    peaks, places = np.empty(len(rows)), np.empty(len(rows), int)
    for piece, forward in model.passes(dataset.inputs.take(rows, axis=0)):
        checkpoint()
        sums = forward.read(node_id, "sums")[:, unit].reshape(forward.batch, -1)
        peaks[piece], places[piece] = sums.max(axis=1), sums.argmax(axis=1)
    width = len(Box.whole(plan.shapes[node_id]).columns)
    best = np.argsort(-peaks, kind="stable")[:most]
    cells = (Box.at(unit, *divmod(place, width)) for place in places[best].tolist())
    fields = [_field_in_picture(document, node_id, cell) for cell in cells]
    return Search(dataset.inputs[rows[best]], peaks[best], fields, len(rows))


def favourite_inputs(document: Document, node_id: str, unit: int) -> Iterator[Favourite]:
    """Ever better pictures for a unit, or a map's middle cell, one for each spell of work.

    The ascent starts from noise around the data's mean brightness. At some starts every ReLU on
    the way is off and nothing moves, so a small network tries several at once.
    """
    model = front_of(document, [node_id])
    dataset, plan = document.dataset, model.plan
    cell = (unit, *(side // 2 for side in plan.shapes[node_id][1:]))
    field = _field_in_picture(document, node_id, Box.at(*cell))
    wanted = np.zeros(plan.shapes[node_id])
    wanted[cell] = 1
    seen = as_numbers(dataset.inputs[:100], np.float32)
    plain = float(seen.mean()) if len(seen) else 0.5
    steps_a_spell = min(max(SECOND_OF_WORK // (10 * work_of(plan)), 1), ASCENT_STEPS)
    starts = STARTS if steps_a_spell == ASCENT_STEPS else 1
    noise = stream(document.seed, "favourite").normal(0, 1, (starts, *dataset.schema.shape))
    first = plain + np.linspace(0.2, 1, starts)[:, None, None, None] * blurred(noise)
    gradient = InputGradient(
        plan, model.weights, lambda net: net.of_node(node_id, "sums") * wanted, starts
    )

    def step(pictures: Array, slopes: Array) -> Array:
        if len(field.rows) >= SMOOTH_FROM:
            slopes = blurred(slopes)
        moved: Array = pictures + ASCENT_RATE * normalised(slopes) + FADING * (plain - pictures)
        return moved

    ascent = islice(ascend(gradient, first.clip(0, 1), step), ASCENT_STEPS)
    for done, pictures in enumerate(ascent, 1):
        if done % steps_a_spell == 0 or done == ASCENT_STEPS:
            sums = model.read(pictures, [node_id], "sums")[node_id][:, wanted > 0].ravel()
            yield Favourite(pictures[sums.argmax()], float(sums.max()), field, done / ASCENT_STEPS)


def _field_in_picture(document: Document, node_id: str, box: Box) -> Box:
    fields = receptive_fields(document.plan, node_id, box)
    shape = document.data.schema.shape
    inputs = (
        node.id for node in document.graph.inputs if document.plan.shapes.get(node.id) == shape
    )
    return next((fields[each] for each in inputs if each in fields), Box.whole(shape))


def _live_links(plan: Plan, node: Node) -> list[Link]:
    return [link for link in plan.graph.links_into[node.id] if link.source in plan.shapes]
