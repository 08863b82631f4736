import numpy as np
import pytest
from msgspec.structs import replace

from playground import tensor as T
from playground.document.edits import with_vector
from playground.explain.pictures.ascent import InputGradient
from playground.explain.pictures.corrections import next_correction, template_layer
from playground.explain.pictures.detectors import (
    favourite_inputs,
    layers_with_weights,
    strongest_examples,
    unit_weights,
    weight_at,
)
from playground.explain.pictures.receptive import Box, receptive_fields
from playground.explain.scores.confusion import confusion_of
from playground.formats.opening import open_source
from playground.graph.model import Graph, Link, Node
from playground.nn.layers import (
    Add,
    Concatenate,
    Convolution,
    GlobalPooling,
    Input,
    Neurons,
    Pooling,
)
from playground.training.scores import scores
from playground.training.trainer import Trainer
from tests.pictures import bands


def carry_on():
    pass


def branching():
    """Strides, padding, groups, a residual link and a concatenation, all linear."""
    kinds = {
        "picture": Input((2, 15, 15)),
        "a": Convolution(4, 3, stride=2, padding=1, activation="identity", groups=2),
        "b": Convolution(4, 3, padding=1, activation="identity", groups=2),
        "add": Add(),
        "join": Concatenate(),
        "pool": Pooling("average", 3, 2, 1),
        "mean": GlobalPooling(),
        "y": Neurons(3, "softmax"),
    }
    pairs = "picture a, a b, a add, b add, add join, a join, join pool, pool mean, mean y"
    graph = Graph(
        tuple(Node(name, name, kind) for name, kind in kinds.items()),
        tuple(Link(*pair.split()) for pair in pairs.split(", ")),
    )
    return replace(bands(shape=(2, 15, 15)), graph=graph)


@pytest.mark.parametrize("node", ["a", "b", "add", "join", "pool", "mean"])
def test_a_receptive_field_is_the_box_around_the_pixels_with_a_gradient(node):
    plan, random = branching().plan, np.random.default_rng(1)
    weights = random.uniform(0.5, 1, plan.size)
    for _ in range(8):
        cell = tuple(int(random.integers(side)) for side in plan.shapes[node])
        wanted = np.zeros(plan.shapes[node])
        wanted[cell] = 1
        gradient = InputGradient(plan, weights, lambda net, n=node, w=wanted: net.of_node(n) * w)
        felt = np.nonzero(gradient(np.zeros((1, 2, 15, 15)))[0])
        expected = Box(*(range(side.min(), side.max() + 1) for side in felt))
        assert receptive_fields(plan, node, Box.at(*cell))["picture"] == expected


def test_a_cell_of_lenets_second_pool_sees_sixteen_pixels_a_side():
    fields = receptive_fields(open_source("lenet5").plan, "pool2", Box.at(3, 2, 2))
    assert fields["conv2"] == Box(range(3, 4), range(4, 6), range(4, 6))
    assert fields["picture"] == Box(range(1), range(6, 22), range(6, 22))


def test_objectives_on_several_nodes_add_up():
    document = bands()
    plan, weights, picture = document.plan, document.weights.vector, document.dataset.inputs[:1]

    def objective(network):
        return sum(T.sum(network.of_node(node) ** 2) for node in ("conv1", "conv2")) / 2

    gradient = InputGradient(plan, weights, objective)(picture)

    def half_squares(pictures):
        read = document.model().read(pictures, ["conv1", "conv2"])
        return sum(np.square(each).sum() for each in read.values()) / 2

    nudge = 1e-6 * np.random.default_rng(0).normal(size=picture.shape)
    rise = half_squares(picture + nudge) - half_squares(picture - nudge)
    assert rise == pytest.approx(2 * (gradient * nudge).sum(), rel=1e-5)


def test_each_cell_of_a_units_picture_names_the_weight_that_it_shows():
    document = bands()
    skipping = replace(document.graph, links=(*document.graph.links, Link("pool1", "y")))
    for each in (document, replace(document, graph=skipping)):
        for node in layers_with_weights(each.plan):
            for (unit, *cell), value in np.ndenumerate(unit_weights(each.weights, node)):
                key, place = weight_at(each.plan, node, unit, tuple(cell))
                assert each.weights[key][place] == value


@pytest.mark.parametrize("node", ["conv1", "conv2", "h1", "y"])
def test_the_favourite_input_beats_the_strongest_example(node):
    document = Trainer(bands()).finish()
    search = strongest_examples(document, node, 1, 5, carry_on)
    training = document.dataset.inputs[document.dataset.rows["train"]]
    sums = document.model().read(training, [node], "sums")[node][:, 1].reshape(60, -1).max(axis=1)
    assert search.sums == pytest.approx(np.sort(sums)[::-1][:5])
    assert (search.pictures[0] == training[sums.argmax()]).all()
    *_, favourite = favourite_inputs(document, node, 1)
    assert favourite.done == 1
    assert 0 <= favourite.picture.min() <= favourite.picture.max() <= 1
    assert favourite.sum > search.sums[0]


def test_a_misread_picture_joins_one_template_and_leaves_another():
    document = bands([Neurons(3, "identity")], loss="perceptron", batch_size=1)
    assert template_layer(document) and not template_layer(bands(batch_size=1))
    correction, trainer = next_correction(document, 100, carry_on)
    assert correction.units == [correction.answer, correction.guess]
    assert correction.change(correction.answer) == pytest.approx(0.1 * correction.picture)
    assert correction.change(correction.guess) == pytest.approx(-0.1 * correction.picture)
    ordinary = Trainer(document)
    for _ in range(correction.skipped + 1):
        ordinary.advance(1)
    assert (ordinary.learner.weights == trainer.learner.weights).all()


def test_the_confusion_matrix_agrees_with_the_score_and_lists_the_worst_first():
    document = bands()
    confusion = confusion_of(document, "tuning", 1000, lambda done: None)
    assert confusion.counts.sum(axis=1).tolist() == [10, 10, 10]
    assert confusion.counts.trace() / 30 == scores(document)["tuning"].accuracy < 1
    assert (np.diff(confusion.losses[confusion.mistakes()]) <= 0).all()
    for (answer, guess), number in np.ndenumerate(confusion.counts):
        rows = confusion.rows[confusion.in_cell(answer, guess)]
        classes = document.model().predict(document.dataset.inputs[rows]).classes
        assert classes.tolist() == [guess] * number


def test_a_network_of_zeros_has_a_plain_favourite():
    document = with_vector(bands(), np.zeros(bands().plan.size))
    *_, favourite = favourite_inputs(document, "y", 0)
    assert favourite.sum == 0 and favourite.picture.std() < 0.02
