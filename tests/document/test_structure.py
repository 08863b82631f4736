"""Edits of a network's structure."""

import random
import time
from functools import partial

import numpy as np
import pytest

from playground.data.sources import Points
from playground.document import nodes
from playground.document.adding import PARTS, Site, usual_site, with_node
from playground.document.building import with_data
from playground.document.checks import obstacle
from playground.document.clippings import Clipping, pasted
from playground.document.edits import reset, with_settings, with_weights
from playground.document.splitting import merged, split
from playground.document.wiring import with_links, without_nodes, without_weights
from playground.errors import PlaygroundError
from playground.formats import nnpg
from playground.formats.opening import open_source
from playground.graph.model import WeightRef
from playground.live.workbench import Workbench
from playground.training.trainer import Trainer


def trained(document, updates=30):
    trainer = Trainer(document, 1000)
    for _ in range(updates):
        trainer.advance(1)
    return trainer.document()


def answers(document):
    return document.model().predict(document.dataset.inputs[:20]).outputs


def added(document, tag, site=None):
    node = PARTS[tag].make(document)
    return with_node(document, node, usual_site(document.graph, node) if site is None else site)


@pytest.fixture(scope="module")
def circle():
    return trained(with_settings(open_source("circle"), optimizer="adam", precision="float64"))


def test_splitting_and_merging_keep_the_function_and_the_learning(circle):
    layer = without_weights(circle, [WeightRef("h1->h2", (1, 0))])
    layer = nodes.with_frozen(layer, [WeightRef("h1->h2", (2, 1)), WeightRef("h1.bias")], True)
    layer = nodes.switched(layer, {"h1": [3]}, off=True)
    units = split(split(layer, "h1"), "h2")
    assert len(units.graph.hidden) == 6
    assert "h1_2->h2_1" not in units.plan.slots
    for step in (lambda document: document, reset, trained):
        np.testing.assert_allclose(answers(step(units)), answers(step(layer)), atol=1e-12)
    again = merged(merged(units, {"h2_1", "h2_2"}), {f"h1_{n}" for n in range(1, 5)})
    assert (again.graph.nodes, again.graph.links) == (layer.graph.nodes, layer.graph.links)
    assert set(again.graph.frozen) == set(layer.graph.frozen)
    assert np.array_equal(trained(again).weights.vector, trained(layer).weights.vector)


def test_an_untrained_layer_on_pictures_splits_with_its_function_unchanged():
    layer = open_source("digits-mlp")
    np.testing.assert_allclose(answers(split(layer, "h1")), answers(layer), atol=1e-5)


@pytest.mark.parametrize(
    ("name", "edit", "reason"),
    [
        ("relu-softmax-by-hand", lambda d: split(d, d.graph.outputs[0].id), "softmax"),
        ("xor-by-hand", partial(merged, ids={"or", "y"}), "feeds another"),
        ("circle", partial(merged, ids={"x1", "x2"}), "not a unit"),
        ("circle", partial(with_links, sources=["h1"], targets=["x1"]), "cannot receive"),
        ("circle", partial(added, tag="dropout", site=Site(("x1", "x2"), ("h1",))), "takes 1 link"),
        ("circle", partial(nodes.renamed, node_id="h1", name="  "), "from 1 to"),
    ],
)
def test_refusals_name_their_cause(name, edit, reason):
    with pytest.raises(PlaygroundError, match=reason):
        edit(open_source(name))


def test_a_new_unit_and_its_links_keep_every_other_weight(circle):
    grown = with_links(with_links(added(circle, "unit", Site()), ["x1"], ["h3"]), ["h3"], ["y"])
    assert all(np.array_equal(grown.weights[key], circle.weights[key]) for key in circle.weights)


def test_dropout_comes_and_goes_without_touching_what_was_learned(circle):
    frozen = nodes.with_frozen(circle, [WeightRef("h2->y", (1, 0))], True)
    with_dropout = added(frozen, "dropout")
    assert np.array_equal(with_dropout.weights["drop1->y"], circle.weights["h2->y"])
    back = without_nodes(with_dropout, ["drop1"])
    assert np.array_equal(answers(back), answers(circle))
    assert back.graph.frozen == frozen.graph.frozen


def test_a_new_node_does_not_inherit_the_frozen_weights_of_its_namesake(circle):
    frozen = nodes.with_frozen(circle, nodes.weights_of(circle.plan, {"h2"}), True)
    again = added(without_nodes(frozen, ["h2"]), "neurons")
    assert "h2" in again.graph
    assert not again.graph.frozen


def test_one_weight_of_a_frozen_block_can_thaw(circle):
    frozen = nodes.with_frozen(circle, [WeightRef("h2->y")], True)
    thawed = nodes.with_frozen(frozen, [WeightRef("h2->y", (0, 0))], False)
    changed = trained(thawed).weights["h2->y"] != circle.weights["h2->y"]
    assert changed.ravel().tolist() == [True, False]


def random_edit(document, chance):
    ids = [*document.graph.by_id]
    some, other = (chance.sample(ids, min(len(ids), chance.randint(1, 2))) for _ in range(2))
    weights = [
        WeightRef(key, tuple(map(chance.randrange, slot.shape)))
        for key, slot in chance.sample([*document.plan.slots.items()], bool(document.plan.slots))
    ]
    clipping = Clipping(document, some, dict.fromkeys(some, (0, 0)))
    return chance.choice(
        [
            partial(added, tag=chance.choice([*PARTS])),
            partial(added, tag="neurons"),
            partial(with_links, sources=some, targets=other),
            partial(without_nodes, gone=some[:1]),
            partial(without_weights, weights=weights),
            partial(nodes.resized, ids=some, by=chance.choice([-1, 1])),
            partial(nodes.with_node_settings, ids=some, activation="relu"),
            partial(nodes.with_frozen, weights=weights, frozen=True),
            partial(nodes.switched, units={node: [0] for node in some}, off=True),
            partial(nodes.with_outputs, ids=some, output=chance.random() < 0.5),
            partial(nodes.with_positions, places=dict.fromkeys(some, (chance.random(), 5))),
            partial(with_weights, values=dict.fromkeys(weights, chance.random())),
            partial(pasted, clipping=clipping, shift=(9, 9), keep_sources=chance.random() < 0.5),
            lambda document: split(document, some[0]) if some else document,
            partial(merged, ids=some),
            partial(with_settings, optimizer=chance.choice(["sgd", "adam"])),
            partial(with_data, data=Points(classes=chance.randint(2, 3))),
            reset,
        ]
    )


def train_a_little(bench):
    before, deadline = bench.document.run, time.monotonic() + 30
    if not bench.training:
        bench.train(epochs=100_000)
    while bench.training and bench.document.run is before and time.monotonic() < deadline:
        time.sleep(0.001)
        bench.poll()


@pytest.mark.parametrize("seed", range(8))
def test_undoing_random_edits_restores_the_first_document_and_redoing_the_last(seed, tmp_path):
    def saved(document):
        nnpg.save(document, tmp_path / "now.nnpg")
        return (tmp_path / "now.nnpg").read_bytes()

    chance, bench = random.Random(seed), Workbench(open_source("circle"))
    first, first_file, edits_in_training = bench.document, saved(bench.document), 0
    try:
        for _ in range(40):
            if not obstacle(bench.document):
                train_a_little(bench)
            edits_in_training += bench.training
            bench.apply("Edit", random_edit(bench.document, chance))
            if obstacle(bench.document) and chance.random() < 0.6:
                bench.undo()
        bench.apply("Edit", partial(with_settings, learning_rate=0.123))
        bench.pause()
        last, last_file = bench.document, saved(bench.document)
        assert edits_in_training
        while bench.history.past:
            bench.undo()
        assert bench.document is first
        assert saved(first) == first_file
        while bench.history.future:
            bench.redo()
        assert bench.document is last
        assert saved(last) == last_file
    finally:
        bench.close()
