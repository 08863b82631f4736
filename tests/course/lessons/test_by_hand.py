"""The lessons that start from chosen weights, so that no seed has a say in what happens."""

from itertools import product

import numpy as np
from pytest import approx

from playground.document.features import Extra, with_extra_toggled
from playground.explain.steps.convergence import verdict_on
from playground.explain.steps.update import next_update
from playground.explain.surface.relief import Heights, value_at
from playground.explain.surface.survey import Request, survey
from playground.explain.worked.chain import Chain
from playground.explain.worked.quantities import Quantities
from playground.graph.model import WeightRef
from tests.course.lessons.reader import Reader, reading

CORNERS = [(0, 0), (0, 1), (1, 0), (1, 1)]
UNIT = ("x1->y", "x2->y", "y.bias")


def test_one_unit():
    with reading("one-unit") as student:
        student.click("x1 = 2")
        assert student.read("y", quantity="sums") == 2
        assert student.read("y") == approx(0.88, abs=0.005)
        gentle = np.diff(student.read("y", [[0], [0.1]]))
        student.click("weight of 4")
        assert np.diff(student.read("y", [[0], [0.1]])) > 3 * gentle
        student.click("−1")
        assert np.diff(student.read("y", [[0], [0.1]])) == approx(-gentle)
        student.click("back to 1", "bias 2")
        assert student.read("y", [[-2]]) == 0.5
        student.click("step", "tanh", "ReLU", "sigmoid")
        assert student.met == [True, False]
        student.type_weights("x1->y=2.5&bias->y=-2.5")  # near enough is good enough


def test_and_or():
    with reading("and-or") as student:
        student.click("(1, 0)")
        assert (student.read("y", quantity="sums"), student.read("y")) == (0.75, 1)
        student.click("make both weights 0.5")
        assert list(student.read("y", CORNERS, "sums") + 0.25) == [0, 0.5, 0.5, 1]
        assert student.met == [False, False]
        student.type_weights("bias->y=-0.75")
        student.click("ask for OR")
        assert student.met == [True, False]
        student.type_weights("bias->y=-0.25")


def test_perceptron():
    with reading("perceptron") as student:
        student.click("Show it (0, 0)")
        assert student.weights(*UNIT) == approx([0.1, 0.5, -0.8])
        assert list(student.read("y", CORNERS[:2])) == [0, 0]
        student.click("Find out")
        assert student.weights(*UNIT) == approx([0.1, 0.7, -0.6])
        student.click("Take the other two examples")
        assert student.document.epoch == 1
        assert student.weights(*UNIT) == approx([0.3, 0.7, -0.4])
        student.click("Train")
        assert student.weights(*UNIT) == approx([0.5, 0.7, -0.2])


def test_xor_fails():
    with reading("xor-fails") as student:
        lines = np.array(list(product(np.linspace(-1, 1, 9), repeat=3)))
        answers = lines[:, :2] @ np.transpose(CORNERS) + lines[:, 2:] >= 0
        assert (answers == [0, 1, 1, 0]).sum(axis=1).max() == 3
        student.click("Train for 50 epochs")
        verdict = verdict_on(student.document, student.bench.timeline, lambda: None)
        assert verdict.text.startswith("Cycling")
        student.click("Take one example")
        assert student.met == [True, False]
        student.edit(lambda document: with_extra_toggled(document, Extra("product", (0, 1))))
        student.click("train again")
        assert student.weights("f1->y") < 0


def test_hidden_xor():
    with reading("hidden-xor") as student:
        student.click("h1", "h2", "See what y sees")
        assert list(student.read("h1", CORNERS)) == [0, 1, 1, 1]
        assert list(student.read("h2", CORNERS)) == [0, 0, 0, 1]
        student.type_weights("h2->y=-0.5")
        student.click("Go back to Boundary")


def test_regions():
    with reading("regions") as student:
        points = student.document.dataset.inputs
        student.click("h1", "h2", "h3")
        assert [student.read(unit, [(0, 0)]) for unit in ("h1", "h2", "h3")] == [1, 1, 0]
        student.click("have it done")
        assert student.read("y", points).all()
        student.click("two votes")
        assert student.met == [False]
        student.type_weights("bias->y=-2.5")


def test_two_relus():
    with reading("two-relus") as student:
        student.click("h1", "1", "0", "−1")
        for unit in ("h1", "h2"):
            assert list(student.read(unit, [[-1], [0], [1]]) > 0) == [False, False, True]
        student.type_weights("x1->h2=-1")
        student.click("Look at Hidden")
        assert list(student.read("h1", [[-1], [0], [1]])) == [0, 0, 1]
        assert list(student.read("h2", [[-1], [0], [1]])) == [1, 0, 0]


def test_error_surface():
    with reading("error-surface") as student:

        def place():
            return student.weights("tall.bias", "short.bias")

        def last_step():
            before = student.bench.timeline.replay(epoch=99).weights
            return np.abs(place() - [before["tall.bias"][0], before["short.bias"][0]]).max()

        student.click("two bumps", "Surface", "rate of 0.02")
        assert student.document.epoch == 100
        assert student.score().loss > 0.1
        student.click("rate of 6")
        assert last_step() > 0.1
        student.click("rate of 0.3")
        assert last_step() < 0.001
        settled = place()
        student.click("Take 1,000 more steps", "Boundary", "Back on Surface")
        assert place() == approx(settled, abs=0.001)
        assert settled == approx([1.2, -1.2], abs=0.1)  # the tall hill is the left one
        assert student.met == [True, False]
        student.type_weights("bias->tall=-0.8&bias->short=1.7")
        student.click("train")
        assert place() == approx([-1.2, 1.2], abs=0.1)


def test_both_minima_are_ringed_by_contours_in_the_picture():
    with Reader("error-surface") as student:
        pair = (WeightRef("tall.bias", (0,)), WeightRef("short.bias", (0,)))
        found = survey(student.document, student.bench.timeline, Request("weights", pair))
    bounds, losses = found.ground
    shares = Heights.of(losses, logarithmic=True).shares(losses)
    around = 0.7 * np.array([(np.cos(turn), np.sin(turn)) for turn in np.linspace(0, 6, 24)])
    for bottom in np.array([(1.2, -1.2), (-1.2, 1.2)]):
        assert bounds.holds(bottom + around)
        rim = min(value_at(shares, bounds, point) for point in bottom + around)
        assert rim - value_at(shares, bounds, bottom) > 3 / 14  # there are 14 bands


def test_backprop():
    with reading("backprop") as student:
        h1, h2, delta_y2 = 0.5933, 0.5969, 0.0381  # given in the table
        total = round(0.4 * h1 + 0.45 * h2 + 0.6, 4)
        output = round(1 / (1 + np.exp(-total)), 4)
        delta = round((0.01 - output) * output * (1 - output), 4)
        answers = {
            "sum y1": total,
            "output y1": output,
            "delta y1": delta,
            "delta h1": (0.4 * delta + 0.5 * delta_y2) * h1 * (1 - h1),
            "weight h1->y1": 0.4 + 0.5 * h1 * delta,
        }
        student.type({f"1: {cell}": f"{value:.4f}" for cell, value in answers.items()})
        assert student.score().loss == approx(0.298, abs=0.0005)
        student.click("Step one phase", "see both paths", "the whole update")
        assert student.score().loss == approx(0.291, abs=0.0005)


def test_backprop_with_relu():
    with reading("backprop-relu") as student:
        assert student.read("y", [(1, 2)], "sums") == approx([0.5, -0.5])
        output = np.exp(-0.5) / (np.exp(0.5) + np.exp(-0.5))
        delta_h1 = 0.5 * -0.731 - 0.5 * (1 - output)
        answers = {
            "output h2": 0,
            "output y2": output,
            "delta y2": 1 - output,
            "delta h1": delta_h1,
            "delta h2": 0,
            "weight x2->h1": 0.25 + 0.1 * 2 * delta_h1,
        }
        student.type({f"1: {cell}": f"{value:.3f}" for cell, value in answers.items()})
        student.click("Follow a weight of h2", "make the update")
        assert student.document.epoch == 1
        assert list(student.weights("x1->h2", "x2->h2", "h2.bias", "h2->y")) == [
            -0.5, 0.1, 0.1, 0.3, 0.2,
        ]  # fmt: skip


def test_filters():
    with reading("filters") as student:
        upright = np.zeros((1, 1, 28, 28))
        upright[..., :14] = 1

        def widths():
            return [student.document.plan.shapes[node][-1] for node in ("conv1", "pool1")]

        assert not student.read("conv1", 0 * upright).any()
        student.click("Map 1", "map 2")
        for picture, seen in ((upright, [4, 0]), (upright.swapaxes(2, 3), [0, 4])):
            assert list(student.read("conv1", picture)[:2, 13, 13]) == seen
        assert widths()[0] == 28
        student.click("stride of 2")
        assert widths()[0] == 14
        student.click("stride 1, without padding", "Make its windows 2 × 2")
        assert widths() == [26, 13]


def test_neuron():
    with reading("neuron") as student:
        student.click("show it a fly")
        assert (student.read("snap", quantity="sums"), student.read("snap")) == (0.8, 1)
        student.click("a leaf stirs")
        assert student.read("snap") == 1
        student.click("Raise the threshold")
        assert student.read("snap") == 0
        student.click("a heron's shadow falls")
        assert student.read("snap") == 1
        assert student.met == [True, False]
        student.type_weights("shadow->snap=-1")


def test_chain_rule():
    def products():
        followed = student.bench.selection.focus.weights[-1]._replace(cell=(0, 0))
        chain = Chain(Quantities(next_update(student.document), 0), followed)
        return [path.product for path in chain.paths]

    with reading("chain-rule") as student:
        student.click("h→y1")
        assert products() == [2]
        student.click("x1→h")
        assert (products(), student.score().loss) == ([6, 4], 1)
        student.click("Try it")
        assert student.score().loss == approx(1 + 10 * 0.001, abs=0.0001)
        student.click("Make h's sum negative")
        assert products() == [0, 0]
        student.click("Put it back", "step against the gradient")
        assert products() == approx([0, 0], abs=0.01)


def test_momentum():
    def path(steps):
        states = (student.bench.timeline.replay(epoch=n) for n in range(steps + 1))
        return np.array([state.weights.vector[:2] for state in states]).T

    with reading("momentum") as student:
        start = student.score().loss
        student.click("Plain descent")
        along, across = path(10)
        assert (across[1:] * across[:-1] < 0).all()
        assert 0 < np.diff(along).min() <= np.diff(along).max() < 0.06
        plain = student.score().loss
        student.click("A slightly higher rate")
        assert student.score().loss > start
        assert student.met == [False, False]
        student.click("Momentum")
        assert student.score().loss < plain / 1000
        student.click("Adam")
        along, across = path(40)
        assert (along[1] - along[0], across[1] - across[0]) == approx((0.2, -0.2))
        assert along.max() > 1.2
        assert student.weights("x1->y", "x2->y") == approx([1, 0], abs=0.1)
        student.click("Go back to the start")
        assert student.score().loss == start
