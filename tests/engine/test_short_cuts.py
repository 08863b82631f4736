"""The quick ways through the engine give the numbers of the plain ones."""

import threading

import numpy as np
import pytest

import playground
from playground import BatchNorm, Convolution, Dropout, Neurons, Pooling
from playground.engine import model
from playground.tensor.replay import calls, cores
from playground.training.trainer import Trainer
from tests.random_graphs import random_document


def network(layers, shape=(3, 9, 10), **settings):
    pictures = np.random.default_rng(0).integers(0, 3, (40, *shape)) / 2  # full of ties
    built = playground.build(pictures, np.arange(40) % 3, layers)
    built.set(precision="float64", batch_size=8, **settings)
    return built.document


@pytest.fixture
def cut_everything(monkeypatch):
    def cut():
        monkeypatch.setattr(calls, "MANY_MULTIPLICATIONS", 1)
        monkeypatch.setattr(calls, "MANY_BYTES", 1)

    return cut


def test_a_relu_that_waits_for_pooling_changes_no_update():
    layers = [Convolution(4, 3), Pooling(), Convolution(4, 2), Pooling("max", 2, 1), Neurons(5)]
    document = network(layers, (1, 10, 10), optimizer="adam", l2=0.01)
    quick, explained = (Trainer(document, 2, explaining=each) for each in (False, True))
    assert len(quick.learner.passes(8).calls) < len(explained.learner.passes(8).calls)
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


@pytest.mark.parametrize("seed", range(30))
def test_stepping_and_running_make_the_same_updates(seed):
    document = random_document(seed, optimizer="adam", precision="float32")
    quick, explained = (Trainer(document, 2, explaining=each).finish() for each in (False, True))
    assert np.array_equal(quick.weights.vector, explained.weights.vector)


def test_they_do_so_with_normalisation_and_dropout_too():
    layers = [Convolution(4, 3, 1, 1), BatchNorm("relu"), Pooling(), Dropout(), Convolution(4, 2)]
    document = network([*layers, Pooling(), Neurons(5), BatchNorm("relu")], (3, 12, 12))
    quick, explained = (Trainer(document, 2, explaining=each).finish() for each in (False, True))
    assert np.array_equal(quick.weights.vector, explained.weights.vector)
