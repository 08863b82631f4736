"""The products along the paths add up to the engine's gradient."""

import numpy as np
import pytest
from msgspec.structs import replace

from playground.document.options import with_options
from playground.errors import PlaygroundError
from playground.explain.steps.answer_key import weights_in
from playground.explain.steps.update import next_update
from playground.explain.worked.chain import Chain, require_small
from playground.explain.worked.quantities import Quantities
from playground.formats.opening import open_source
from playground.graph.model import Graph, Link, Node, WeightRef
from playground.nn import layers as kinds
from playground.nn.activations import ACTIVATIONS
from playground.nn.losses import LOSSES
from tests.explain.test_worked import own_parts, worked_out  # noqa: F401
from tests.random_graphs import random_document


def check_paths(document):
    update = next_update(document)
    examples = [Quantities(update, number) for number in range(update.size)]
    weights = [weight for weight in weights_in(update.plan) if weight.node in update.plan.in_use]
    for weight in weights[:: len(weights) // 7 + 1]:
        chains = [Chain(q, weight) for q in examples]
        engine = update.learner.gradient[update.plan.position(weight)]
        assert np.mean([chain.total for chain in chains]) == pytest.approx(engine, abs=1e-10)
        assert all(chain.complete for chain in chains)
    for edge in chains[0].edges:
        assert worked_out(edge.formula) == pytest.approx(edge.slope, abs=1e-9)


def small(**options):
    options = {"precision": "float64", "hidden": 3, "batch_size": 2} | options
    return with_options(open_source("blobs"), options)


def wired(*layers, shares=""):
    nodes = [Node("x", "x", kinds.Input((2,)))]
    nodes += [Node(name, name, kind) for name, kind in zip("ab", layers, strict=True)]
    nodes[2:] = replace(nodes[2], shares=shares), Node("y", "y", kinds.Neurons(4, "softmax"))
    links = tuple(map(Link, "xab", "aby"))
    return replace(small(batch_size=4), graph=Graph(tuple(nodes), links))


@pytest.mark.parametrize("activation", ACTIVATIONS)
def test_through_every_activation(activation):
    check_paths(small(**{"h1.activation": activation, "y.activation": activation, "keep": 0.7}))


@pytest.mark.parametrize("loss", LOSSES)
def test_to_every_loss(loss):
    check_paths(small(**{"y.activation": LOSSES[loss].activation or "identity", "loss": loss}))


@pytest.mark.parametrize("seed", range(8))
def test_through_random_graphs(seed):
    check_paths(random_document(seed, ["tanh", "relu", "softmax"], batch_size=2))


def test_through_shared_weights_and_other_layers():
    check_paths(wired(kinds.Neurons(2), kinds.Neurons(2), shares="a"))
    for kind in (kinds.LayerNorm(), kinds.Dropout(0.6), kinds.Feature("sine")):
        check_paths(wired(kinds.Neurons(3), kind))


def test_paths_through_the_other_examples_of_a_batch_are_owned_up_to():
    update = next_update(wired(kinds.Neurons(3), kinds.BatchNorm()))
    assert not Chain(Quantities(update, 0), WeightRef("x->a", (0, 0))).complete


def test_mazurs_first_weight_has_two_paths():
    q = Quantities(next_update(open_source("backprop-by-hand")), 0)
    chain = Chain(q, WeightRef("x1->h1", (0, 0)))
    slopes = [round(edge.slope, 9) for edge in chain.paths[0].edges]
    assert slopes == [0.05, 0.241300709, 0.4, 0.186815602, 0.741365070]
    assert (len(chain.paths), round(chain.total, 9)) == (2, 0.000438568)


@pytest.mark.parametrize(("hidden", "said"), [("9", "9 units side"), ("2x2x2x2", "5 layers")])
def test_a_large_network_is_refused(hidden, said):
    with pytest.raises(PlaygroundError, match=said):
        require_small(small(hidden=hidden).plan)


def test_through_a_students_own_activation_and_loss(own_parts):  # noqa: F811
    check_paths(small(**{"h1.activation": "shares", "y.activation": "mish", "loss": "quartic"}))
