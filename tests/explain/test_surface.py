import numpy as np
import pytest

from playground import load
from playground.document.edits import with_settings, with_vector
from playground.document.features import Extra, with_extra_toggled
from playground.explain.spaces.plane import Bounds, grid
from playground.explain.surface.descent import descent_of
from playground.explain.surface.landscape import Landscape
from playground.explain.surface.race import race
from playground.explain.surface.slices import random_slice, single_weights, weight_slice
from playground.explain.surface.survey import Request, survey
from playground.training.scores import score_rows
from playground.training.timeline import Timeline


def trained(name, epochs, **options):
    network = load(name, **options)
    network.train(epochs)
    return network.document


def loss_at(document, vector, most=1_000):
    rows = document.dataset.sample("train", most)
    return score_rows(with_vector(document, vector).model(), document.dataset, rows).loss


def regression(**options):
    document = load(
        "sine", optimizer="sgd", function="line", hidden=0, precision="float64", **options
    ).document
    return document, weight_slice(document, tuple(single_weights(document.plan, 2))).projection


@pytest.mark.parametrize("name", ["circle", "blobs", "xor-by-hand", "features", "lenet5"])
def test_a_cell_is_the_loss_at_its_weights(name):
    document = load(name.replace("features", "moons")).document
    if name == "features":
        document = with_extra_toggled(document, Extra("product", (0, 1)))
    projection, bounds = random_slice(document).projection, Bounds(-1, 0.5, 0, 2)
    landscape = Landscape(document)
    losses = landscape.ground(projection, bounds, 3).losses
    top_right = projection.inputs_at(np.array([[0.25, 5 / 3]]))[0]
    assert losses[0, 2] == pytest.approx(loss_at(document, top_right, landscape.examples), 1e-4)


def test_the_minimum_of_linear_regression_is_the_least_squares_solution():
    document, projection = regression()
    dataset, bounds = document.dataset, Bounds(-0.2, 0.5, -0.1, 0.9)
    rows = dataset.rows["train"]
    solution = np.polyfit(dataset.inputs[rows, 0], dataset.answers[rows, 0], 1)
    landscape = Landscape(document)
    lowest = grid(bounds, 64)[landscape.ground(projection, bounds, 64).losses.argmin()]
    assert lowest == pytest.approx(solution, abs=1 / 64)
    assert landscape.gradient(projection.inputs_at(solution)) == pytest.approx(0, abs=1e-12)


def test_random_directions_are_as_long_as_each_unit_and_spare_the_biases():
    document = load("lenet5").document
    direction = document.weights.with_vector(random_slice(document).projection.directions[0].copy())
    for key, axes in (("conv2.filters", (1, 2, 3)), ("h1->h2", 0)):
        lengths = [np.square(each[key]).sum(axis=axes) for each in (direction, document.weights)]
        assert lengths[0] == pytest.approx(lengths[1], rel=1e-4)
    assert not direction["conv1.bias"].any()


def test_a_survey_says_how_far_the_path_lies_off_its_slice():
    document = trained("circle", 30)
    found = survey(document, Timeline.starting_at(document), Request("path"))
    projection, trail = found.slice.projection, found.trail
    assert trail.losses[[0, -1]] == pytest.approx(document.run.curves[[0, -1], 1], rel=1e-5)
    assert trail.on_slice[0] == pytest.approx(
        loss_at(document, projection.inputs_at(trail.points[0]))
    )
    assert trail.gap >= abs(trail.losses[0] - trail.on_slice[0]) > 0
    assert f"up to {trail.gap:.2g} off it" in found.notes()[-1]
    nudged = [loss_at(document, projection.inputs_at(step)) for step in 0.01 * np.eye(2)]
    assert (trail.losses[-1] - nudged) / 0.01 == pytest.approx(found.downhill, abs=0.01)


def test_a_run_that_cannot_be_repeated_gets_no_made_up_path():
    document = with_settings(trained("circle", 5), learning_rate=0.5)
    assert len(descent_of(document, Timeline.starting_at(document), 50).epochs) == 1


def test_a_brief_run_shows_every_step_of_its_zigzag():
    start = load("lesson-momentum").document
    document = trained("lesson-momentum", 60)
    found = descent_of(document, Timeline.starting_at(start), 100)
    assert list(found.epochs) == list(range(61))
    assert found.vectors[:, 1] == pytest.approx((1 - 0.019 * 100) ** np.arange(61))


def test_each_racer_follows_what_the_trainer_would_do():
    document, projection = regression(batch_size=0)
    racers = race(document, projection, "optimisers")
    for racer, optimiser in zip(racers, ("sgd", "momentum", "rmsprop", "adam"), strict=True):
        network = load("sine")
        network.document = with_settings(document, optimizer=optimiser)
        network.train(10)
        assert racer.points[10] == pytest.approx(network.document.weights.vector)


def test_a_racer_that_diverges_drops_out():
    slowest, *_, fastest = race(*regression(learning_rate=0.3), "rates")
    assert len(fastest.points) < 20 < len(slowest.points)
