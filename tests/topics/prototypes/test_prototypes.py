import numpy as np
import pytest

import playground
from playground.document.adding import PARTS, usual_site, with_node
from playground.document.edits import reset
from playground.document.options import with_options
from playground.explain.spaces.matrices import own_weights_of
from playground.formats import nnpg
from playground.formats.opening import open_source
from playground.topics.prototypes.layers import RadialBasis, k_means, squared_distances, widths_of
from playground.topics.prototypes.maps import quality, radius_of
from playground.training.scores import scores
from playground.training.trainer import Trainer
from tests.engine import test_layers


def trained(name, epochs, **options):
    return Trainer(with_options(open_source(name), options), epochs).finish()


@pytest.mark.parametrize("pattern", ["circle", "moons"])
def test_radial_basis_units_solve_what_no_line_can(pattern):
    assert scores(trained("rbf", 50, pattern=pattern))["test"].accuracy >= 0.97


@pytest.mark.parametrize("options", [{}, {"pattern": "moons"}, {"rbf1.units": 5}])
def test_each_centre_is_the_mean_of_its_training_points(options):
    document = with_options(open_source("rbf"), options)
    centres = document.weights["rbf1.centres"]
    points = document.dataset.inputs[document.dataset.rows["train"]]
    owners = squared_distances(centres, points.T).argmin(axis=0)
    means = [points[owners == unit].mean(axis=0) for unit in range(len(centres))]
    np.testing.assert_allclose(centres, means, atol=1e-5)


def test_trained_centres_stay_until_reset():
    before = trained("rbf", 1)
    after = with_options(before, {"pattern": "moons"})
    assert np.array_equal(after.weights["rbf1.centres"], before.weights["rbf1.centres"])
    fresh = with_options(open_source("rbf"), {"pattern": "moons"})
    assert np.array_equal(reset(after).weights["rbf1.centres"], fresh.weights["rbf1.centres"])


def test_units_added_to_a_trained_network_are_placed():
    document = trained("circle", 2)
    node = PARTS["radial_basis"].make(document)
    document = with_node(document, node, usual_site(document.graph, node))
    assert len(np.unique(document.weights[node.key("centres")], axis=0)) == 10
    assert np.isfinite(scores(Trainer(document, 1).finish())["train"].loss)


def test_more_centres_than_points():
    centres = k_means(np.array([[0.0, 0], [0, 2]]), 5, np.random.default_rng(0))
    assert {tuple(centre) for centre in centres} == {(0, 0), (0, 2)}
    assert widths_of(centres) == pytest.approx([1] * 5)


def test_an_update_is_kohonens_rule():
    document = with_options(open_source("kohonen"), {"batch_size": 1, "precision": "float64"})
    trainer, old = Trainer(document), document.weights["map1.prototypes"]
    x = trainer.upcoming().inputs[0, 0]
    trainer.advance(1)
    row, column = divmod(np.linalg.norm(old - x, axis=1).argmin(), 10)
    apart = np.array([(unit // 10 - row) ** 2 + (unit % 10 - column) ** 2 for unit in range(100)])
    expected = old + 0.5 * np.exp(-apart / (2 * 5**2))[:, None] * (x - old)
    np.testing.assert_allclose(trainer.document().weights["map1.prototypes"], expected)


def test_the_map_unfolds_whatever_the_output_layer_learns():
    document = trained("kohonen", 25, **{"map1.steps": 10_000})
    node, dataset = document.graph["map1"], document.dataset
    distance, torn = quality(document, node, dataset.inputs[dataset.rows["test"]])
    assert distance < 0.3 and torn < 0.05
    assert radius_of(document, node) == pytest.approx(0.6)
    other = trained("kohonen", 25, **{"map1.steps": 10_000, "y.activation": "tanh"})
    assert np.array_equal(other.weights["map1.prototypes"], document.weights["map1.prototypes"])


@pytest.mark.parametrize("name", ["rbf", "kohonen", "alvinn"])
def test_a_saved_run_resumes_bit_for_bit(name, tmp_path):
    nnpg.save(trained(name, 1), tmp_path / "half.nnpg")
    resumed = Trainer(open_source(tmp_path / "half.nnpg"), 1).finish()
    assert np.array_equal(resumed.weights.vector, trained(name, 2).weights.vector)


def test_the_matrix_of_a_kohonen_map_has_a_row_for_each_prototype():
    document = playground.load("kohonen").document
    (own,) = own_weights_of(document.plan).values()
    assert own.matrix(document.weights).shape == (100, 2)


@pytest.mark.parametrize("training", [False, True])
def test_the_gradient_through_radial_basis_units(training):
    test_layers.test_gradient(RadialBasis(3, spread=8), [(4,), (2, 6, 5)], training)


def test_a_map_learns_from_examples_of_one_class(caplog):
    points = np.random.default_rng(0).normal(size=(100, 2))
    network = playground.load("kohonen").set_data(points, ["all"] * 100)
    before = network.document.weights.vector.copy()
    assert network.train(2).epochs == 2
    assert not np.array_equal(network.document.weights.vector, before)
    assert "a score means nothing" in caplog.text
