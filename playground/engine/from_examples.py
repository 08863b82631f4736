"""First values for the layers that take them from the training examples."""

from collections.abc import Callable
from functools import lru_cache
from math import prod

import numpy as np

from playground.arrays import Array
from playground.data.dataset import Dataset
from playground.engine.model import Model
from playground.engine.plan import Plan
from playground.engine.threads import one_blas_thread
from playground.engine.weights import Weights
from playground.nn.layers import Input
from playground.nn.layers.base import FittedLayer

MOST_EXAMPLES = 2_000
MOST_VALUES = 1_000_000  # so that it stays quick on pictures too


def inputs_to(model: Model, node_id: str, inputs: Array) -> Array:
    """(N, features): all that flows into a node, as one point for each example."""
    sources = [link.source for link in model.plan.graph.links_into[node_id]]
    values = model.read(inputs, sources)
    return np.hstack([values[source].reshape(len(inputs), -1) for source in sources])


def with_fitted_layers(
    weights: Weights, examples: Callable[[], Dataset], seed: int, attempt: int, *, anew: bool
) -> Weights:
    """Fit those that are new or, if `anew`, all. The examples are only loaded if there is one."""
    plan = weights.plan
    for node in (stage.nodes[0] for stage in plan.stages[1:]):
        if isinstance(node.kind, FittedLayer):
            slots = (slot for slot in plan.slots.values() if slot.node == node.id)
            own = {slot.parameter.name: slot.view(weights.vector) for slot in slots}
            if (anew or not node.kind.is_fitted(own)) and _can_read(plan, dataset := examples()):
                weights = _fitted(weights, node.id, dataset, seed, attempt)
    return weights


@lru_cache(maxsize=4)
def _fitted(weights: Weights, node_id: str, dataset: Dataset, seed: int, attempt: int) -> Weights:
    plan, vector = weights.plan, weights.vector.copy()
    node, units = plan.graph[node_id], plan.places[node_id].size
    assert isinstance(node.kind, FittedLayer)
    features = sum(prod(plan.shapes[link.source]) for link in plan.graph.links_into[node_id])
    rows = dataset.sample("train", min(MOST_EXAMPLES, max(MOST_VALUES // features, 2 * units)))
    with one_blas_thread:
        inputs = inputs_to(Model(plan, vector), node_id, dataset.inputs[rows]).astype(float)
        for name, values in node.kind.fitted(np.nan_to_num(inputs), seed, attempt).items():
            plan.slots[node.key(name)].view(vector)[...] = values
    return weights.with_vector(vector)


def _can_read(plan: Plan, dataset: Dataset) -> bool:
    kinds = [node.kind for node in plan.stages[0].nodes if isinstance(node.kind, Input)]
    last_column = max((kind.column - 1 + np.prod(kind.shape) for kind in kinds), default=0)
    return bool(len(dataset.rows["train"]) and last_column <= dataset.schema.size)
