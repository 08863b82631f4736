"""What a Kohonen map has learned, and where prototypes lie among the inputs."""

from typing import NamedTuple

import numpy as np

from playground.arrays import Array
from playground.document.document import Document
from playground.engine.from_examples import inputs_to
from playground.graph.model import Node
from playground.nn.layers import Input
from playground.tensor import Tensor
from playground.topics.prototypes.layers import (
    KohonenMap,
    RadialBasis,
    grid_places,
    shrunk_radius,
    squared_distances,
)


class Quality(NamedTuple):
    distance: float  # the mean, from an example to its winner
    topographic_error: float  # the share whose two nearest units are not neighbours on the grid


def nodes_of(document: Document, kind: type[KohonenMap | RadialBasis]) -> list[Node]:
    """Those that can run."""
    nodes = document.graph.nodes
    return [n for n in nodes if isinstance(n.kind, kind) and n.id in document.plan.places]


def prototypes_of(document: Document, node: Node) -> Array:
    """(units, features)."""
    block = "prototypes" if isinstance(node.kind, KohonenMap) else "centres"
    return document.answering_weights[node.key(block)]


def input_columns(document: Document, node: Node) -> list[int] | None:
    """The data's column for each feature; None unless the node takes only the inputs."""
    kinds = [document.graph[link.source].kind for link in document.graph.links_into[node.id]]
    inputs = [kind for kind in kinds if isinstance(kind, Input)]
    if len(inputs) < len(kinds):
        return None
    return [kind.column - 1 + step for kind in inputs for step in range(np.prod(kind.shape))]


def on_plane(document: Document, node: Node, axes: tuple[int, ...]) -> Array | None:
    """(units, axes): the prototypes as seen along some of the data's columns, if they can be."""
    columns = input_columns(document, node)
    if columns is None or not set(axes) <= set(columns):
        return None
    return prototypes_of(document, node)[:, [columns.index(axis) for axis in axes]]


def ranked(document: Document, node: Node, inputs: Array) -> tuple[Array, Array]:
    """For each input, the nearest two units as (2, N), and the distance to the first."""
    points = inputs_to(document.model(), node.id, inputs)
    distances = squared_distances(prototypes_of(document, node), points.T)
    return distances.argsort(axis=0)[:2], np.sqrt(distances.min(axis=0))


def quality(document: Document, node: Node, inputs: Array) -> Quality:
    """Diagonal units count as neighbours."""
    assert isinstance(node.kind, KohonenMap)
    nearest, distances = ranked(document, node, inputs)
    places = grid_places(node.kind.rows, node.kind.columns)[nearest]
    torn = np.abs(places[0] - places[-1]).max(axis=1) > 1
    return Quality(float(distances.mean()), float(torn.mean()))


def radius_of(document: Document, node: Node) -> float:
    kind = node.kind
    assert isinstance(kind, KohonenMap)
    progress = document.weights[node.key("progress")].item()
    return float(shrunk_radius(kind.first_radius, kind.last_radius, Tensor(progress)).value)


def sheet_of(document: Document, node: Node) -> Array | None:
    """Prototypes that are pictures, laid out on their grid as one picture (C, H, W)."""
    kind = node.kind
    assert isinstance(kind, KohonenMap)
    schema = document.data.schema
    if not schema.pictures or input_columns(document, node) != list(range(schema.size)):
        return None
    channels, height, _ = schema.shape
    tiles = prototypes_of(document, node).reshape(kind.rows, kind.columns, *schema.shape)
    return tiles.transpose(2, 0, 3, 1, 4).reshape(channels, kind.rows * height, -1)
