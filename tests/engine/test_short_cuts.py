"""The quick ways through the engine give the numbers of the plain ones."""

import threading
from itertools import product

import numpy as np
import pytest

import playground
from playground import Convolution, Neurons, Pooling
from playground.engine import model
from playground.engine.backward import BackwardPass, origin_at
from playground.engine.forward import ForwardPass
from playground.nn import calls, cores, patches
from playground.training.trainer import Trainer


def network(layers, shape=(3, 9, 10), **settings):
    pictures = np.random.default_rng(0).integers(0, 3, (40, *shape)) / 2  # full of ties
    built = playground.build(pictures, np.arange(40) % 3, layers)
    built.set(precision="float64", batch_size=8, **settings)
    return built.document


def all_numbers(document):
    plan, random = document.plan, np.random.default_rng(1)
    forward = ForwardPass(plan, random.normal(size=plan.size), 5)
    output = plan.outputs[0].id
    origin = origin_at(forward, output, random.normal(size=(5, 3)), at_sums=True)
    backward = BackwardPass(forward, [origin], to_inputs=True)
    for _ in range(2):  # the second time meets whatever the first left in the work arrays
        forward.run(random.normal(size=(5, *document.data.schema.shape)))
        backward.run()
    at_inputs = backward.at_sums(document.graph.inputs[0].id)
    return np.concatenate([forward.result("sums").ravel(), backward.gradient, at_inputs.ravel()])


@pytest.fixture
def cut_everything(monkeypatch):
    def cut():
        monkeypatch.setattr(calls, "MANY_MULTIPLICATIONS", 1)
        monkeypatch.setattr(calls, "MANY_BYTES", 1)

    return cut


@pytest.mark.parametrize("pooling", [Pooling(size=1, stride=1), Pooling("average", 2, 1, 1)])
@pytest.mark.parametrize(("filters", "groups"), [(3, 1), (4, 2), (9, 1)])
def test_every_way_to_convolve_agrees(monkeypatch, cut_everything, filters, groups, pooling):
    documents = [
        network(
            [Convolution(2, 1), Convolution(filters, size, stride, padding, groups=groups), pooling]
        )
        for size, stride, padding in product((1, 2, 3, 4), (1, 2, 3), (0, 1))
    ]
    plain = [all_numbers(document) for document in documents]
    for change in (lambda: monkeypatch.setattr(patches, "NARROW", 0), cut_everything):
        change()
        for document, expected in zip(documents, plain, strict=True):
            np.testing.assert_allclose(all_numbers(document), expected, atol=1e-10)


def test_a_relu_that_waits_for_pooling_changes_no_update():
    layers = [Convolution(4, 3), Pooling(), Convolution(4, 2), Pooling("max", 2, 1), Neurons(5)]
    document = network(layers, (1, 10, 10), optimizer="adam", l2=0.01)
    quick, explained = (Trainer(document, 2, explaining=each) for each in (False, True))
    conv1, pool1 = quick.learner.passes(8).forward.signals[1:3]
    assert (conv1.activation.label, pool1.activation.label) == ("Identity", "ReLU")
    assert np.array_equal(quick.finish().weights.vector, explained.finish().weights.vector)


def test_a_busy_second_core_changes_no_number(cut_everything, monkeypatch):
    cut_everything()
    monkeypatch.setattr(model, "PIECE_VALUES", 2_000)
    document = network([Convolution(4, 3), Pooling(), Neurons(5)], (3, 10, 10))
    free = Trainer(document, 2).finish()
    started, done, busy = threading.Event(), threading.Event(), []

    def train():
        started.wait()
        busy.append(Trainer(document, 2).finish())
        done.set()

    cores.together(train, lambda: (started.set(), done.wait()))
    assert np.array_equal(busy[0].weights.vector, free.weights.vector)
    assert np.array_equal(busy[0].run.curves, free.run.curves, equal_nan=True)


def test_an_error_on_the_second_core_reaches_the_caller():
    started = threading.Event()
    with pytest.raises(ZeroDivisionError):
        cores.together(started.wait, lambda: (started.set(), 1 / 0))
    started.clear()
    cores.together(started.wait, started.set)  # and the thread lives on


def test_a_measurement_can_be_called_off():
    def give_up():
        raise TimeoutError

    with pytest.raises(TimeoutError):
        Trainer(network([Neurons(3)]), while_measuring=give_up)
