"""Places the centres of radial basis units among the training examples."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from playground.arrays import Array
from playground.data.dataset import Dataset
from playground.engine.model import Model
from playground.engine.plan import Plan
from playground.engine.threads import one_blas_thread
from playground.engine.weights import Weights
from playground.nn.layers import Input, RadialBasis
from playground.nn.prototypes import k_means, widths_of
from playground.randomness import stream

MOST_EXAMPLES = 2_000
MOST_VALUES = 1_000_000  # so that it stays quick on pictures too


def heard_by(model: Model, node_id: str, inputs: Array) -> Array:
    """(N, features): all that flows into a node, as one point for each example."""
    sources = [link.source for link in model.plan.graph.links_into[node_id]]
    values = model.read(inputs, sources)
    return np.hstack([values[source].reshape(len(inputs), -1) for source in sources])


def with_centres(
    weights: Weights, examples: Callable[[], Dataset], seed: int, attempt: int, *, anew: bool
) -> Weights:
    """Place the centres of each node that has new units or, if `anew`, of all.

    The examples are only loaded if there is something to place.
    """
    plan = weights.plan
    for stage in plan.stages[1:]:
        node = stage.nodes[0]
        due = isinstance(node.kind, RadialBasis) and (anew or not weights[node.key("widths")].all())
        if due and _can_read(plan, dataset := examples()):
            weights = _placed(weights, node.id, dataset, seed, attempt)
    return weights


@lru_cache(maxsize=4)
def _placed(weights: Weights, node_id: str, dataset: Dataset, seed: int, attempt: int) -> Weights:
    plan, vector = weights.plan, weights.vector.copy()
    centres, widths = (plan.slots[f"{node_id}.{b}"].view(vector) for b in ("centres", "widths"))
    units, features = centres.shape
    rows = dataset.sample("train", min(MOST_EXAMPLES, max(MOST_VALUES // features, 2 * units)))
    with one_blas_thread:
        points = heard_by(Model(plan, vector), node_id, dataset.inputs[rows]).astype(float)
        found = k_means(np.nan_to_num(points), units, stream(seed, "k-means", attempt))
        centres[...], widths[...] = found, widths_of(found)
    return weights.with_vector(vector)


def _can_read(plan: Plan, dataset: Dataset) -> bool:
    kinds = [node.kind for node in plan.stages[0].nodes if isinstance(node.kind, Input)]
    last_column = max((kind.column - 1 + np.prod(kind.shape) for kind in kinds), default=0)
    return bool(len(dataset.rows["train"]) and last_column <= dataset.schema.size)
