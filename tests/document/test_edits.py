import numpy as np
import pytest
from msgspec.structs import replace

import playground
from playground.document.edits import redrawn, reset, with_graph, with_settings, with_weights
from playground.errors import PlaygroundError
from playground.graph.model import Link, Node, WeightRef
from playground.nn.layers import Neurons
from playground.training.trainer import Trainer


def trained(example, **options):
    return Trainer(playground.load(example, **options).document, epochs=1).finish()


def resized(document, node_id, **settings):
    nodes = (
        replace(node, kind=replace(node.kind, **settings)) if node.id == node_id else node
        for node in document.graph.nodes
    )
    return with_graph(document, replace(document.graph, nodes=tuple(nodes)))


def test_adding_a_unit_keeps_every_weight_and_the_optimisers_memory():
    before = trained("circle", optimizer="adam")
    graph = before.graph
    nodes = (*graph.nodes, Node("new", "new", Neurons()))
    after = with_graph(
        before,
        replace(graph, nodes=nodes, links=(*graph.links, Link("x1", "new"), Link("new", "y"))),
    )
    for key in before.weights:
        assert np.array_equal(after.weights[key], before.weights[key])
        assert np.array_equal(after.run.memory[1][key], before.run.memory[1][key])
        assert np.array_equal(reset(after).weights[key], reset(before).weights[key])
    assert after.weights["new->y"] != 0
    assert after.run.memory[1]["new->y"] == 0


def test_another_filter_keeps_the_old_filters_and_the_weights_that_read_them():
    before = trained("lenet5", train_size=32)
    after = resized(before, "conv2", filters=17)
    for key in ("conv2.filters", "pool2->h1"):
        assert np.array_equal(after.weights[key][:16], before.weights[key])


def test_weights_wait_while_a_layer_cannot_work(tmp_path):
    before = trained("lenet5", train_size=32)
    playground.Network(resized(before, "pool1", size=40)).save(tmp_path / "broken.nnpg")
    mended = resized(playground.load(tmp_path / "broken.nnpg").document, "pool1", size=2)
    assert np.array_equal(mended.weights.vector, before.weights.vector)


def test_reset_returns_to_weights_set_by_hand_and_redrawing_does_not():
    start = with_weights(playground.load("circle").document, {WeightRef("x1->h1", (0, 2)): 0.25})
    later = Trainer(with_settings(start, optimizer="adam"), epochs=1).finish()
    assert np.array_equal(reset(later).weights.vector, start.weights.vector)
    assert redrawn(later).weights["x1->h1"][0, 2] != 0.25
    assert redrawn(later).dataset is start.dataset


@pytest.mark.parametrize("value", [np.nan, np.inf, 1e40])
def test_a_weight_must_be_an_ordinary_number(value):
    with pytest.raises(PlaygroundError, match="x1->y must be a number"):
        with_weights(playground.load("or").document, {WeightRef("x1->y"): value})


def test_a_huge_layer_is_refused_before_anything_is_allocated():
    with pytest.raises(PlaygroundError, match="the limit is 300,000,000"):
        playground.load("digits-mlp", hidden=1_000_000)
