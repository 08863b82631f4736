"""Shared weights, as the network computes and learns with them."""

import numpy as np
import pytest

import playground
from playground.document.checks import obstacle
from playground.document.clippings import repeated, shared_beside, unshared
from playground.document.edits import with_weights
from playground.document.nodes import with_node_settings
from playground.document.wiring import with_links, without_nodes, without_weights
from playground.formats import nnpg
from playground.graph.model import WeightRef
from tests.document.test_blocks import RESIDUAL, clip, residual_network
from tests.document.test_sharing import shared_row

POINTS = np.array([[0.3, -1.2], [2.0, 0.5]])


def trained(document, epochs=2):
    network = playground.Network(document)
    network.train(epochs)
    return network.document


def answers(document):
    return document.model().read(POINTS, ["y"])["y"]


def test_one_block_is_applied_three_times_and_counted_once():
    document = trained(shared_row())
    w = document.weights
    signal = np.tanh(POINTS[:, :1] @ w["x1->stem"] + POINTS[:, 1:] @ w["x2->stem"] + w["stem.bias"])
    for _ in range(3):
        signal = np.tanh(
            signal + np.tanh(signal @ w["stem->a"] + w["a.bias"]) @ w["a->b"] + w["b.bias"]
        )
    expected = 1 / (1 + np.exp(-(signal @ w["add2->y"] + w["y.bias"])))
    np.testing.assert_allclose(answers(document), expected, rtol=1e-5)
    assert sum(document.plan.parameters.values()) == 9 + 38 + 4
    assert not np.array_equal(w["a->b"], shared_row().weights["a->b"])


def test_sharing_leaves_the_weights_of_the_original_alone():
    document = trained(residual_network())
    longer = repeated(document, clip(document), 2, share=True)
    for key in ("a->b", "h1->h2"):
        assert np.array_equal(longer.weights[key], document.weights["a->b"])
    assert with_weights(longer, {WeightRef("h1->h2", (0, 0)): 7}).weights["a->b"][0, 0] == 7


def test_unsharing_keeps_the_answers_and_then_lets_the_weights_part():
    document = trained(shared_row())
    apart = unshared(document, document.graph.by_id)
    np.testing.assert_allclose(answers(apart), answers(document), rtol=1e-6)
    weights = trained(apart).weights
    assert not np.array_equal(weights["a->b"], weights["h1->h2"])


@pytest.mark.parametrize("original", [RESIDUAL, ("a", "b")])
def test_a_deleted_original_leaves_its_weights(original):
    document = residual_network()
    document = trained(repeated(document, clip(document, *original), 2, share=True))
    weights = without_nodes(document, original).weights
    for heir, key in (("stem->h1", "stem->a"), ("h1->h2", "a->b"), ("h2.bias", "b.bias")):
        assert np.array_equal(weights[heir], document.weights[key])


def test_a_twin_that_was_unplugged_comes_back_to_the_same_weights():
    document = residual_network()
    document = trained(shared_beside(document, clip(document, "a"), (0, 0)))
    unplugged = without_weights(document, [WeightRef("stem->h1")])
    again = with_links(unplugged, ["stem"], ["h1"]).weights
    for key, own in (("stem->a", "stem->a"), ("stem->h1", "stem->a"), ("a.bias", "a.bias")):
        assert np.array_equal(again[key], document.weights[own])


def test_shared_weights_that_no_longer_fit_are_a_mistake():
    document = residual_network()
    document = repeated(document, clip(document, "a", "b"), 2, share=True)
    assert "h1" in obstacle(with_node_settings(document, ["b"], units=4))


def test_a_saved_run_carries_on_exactly(tmp_path):
    nnpg.save(half := trained(shared_row()), tmp_path / "shared.nnpg")
    resumed, straight = trained(nnpg.load(tmp_path / "shared.nnpg")), trained(half)
    assert resumed.weights.vector.tobytes() == straight.weights.vector.tobytes()


@pytest.mark.parametrize(("unplugged", "working"), [("h1", "a"), ("a", "h1")])
def test_one_twin_learns_on_while_the_other_is_unplugged(unplugged, working):
    document = residual_network()
    document = shared_beside(document, clip(document, "a"), (0, 0))
    document = with_links(without_weights(document, [WeightRef("a->b")]), [working], ["b"])
    document = trained(without_weights(trained(document), [WeightRef(f"stem->{unplugged}")]))
    again = with_links(document, ["stem"], [unplugged]).weights
    for key in ("stem->{}", "{}.bias"):
        assert np.array_equal(again[key.format(unplugged)], document.weights[key.format(working)])
