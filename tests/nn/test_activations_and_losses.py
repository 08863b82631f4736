import numpy as np
import pytest

from playground.nn.activations import ACTIVATIONS
from playground.nn.losses import LOSSES
from playground.tensor import Tensor
from tests.gradients import assert_gradient, check_formula, replayed


def test_the_checker_accepts_a_right_gradient_and_catches_a_wrong_one():
    x = np.array([1.0, -2.0])
    assert_gradient(3 * x**2, lambda: (x**3).sum(), x)
    with pytest.raises(AssertionError):
        assert_gradient(3.001 * x**2, lambda: (x**3).sum(), x)


@pytest.mark.parametrize("name", ACTIVATIONS)
def test_activation_gradient(name):
    check_formula(ACTIVATIONS[name].formula, np.random.default_rng(0).normal(size=(4, 5)))


@pytest.mark.parametrize("units", [1, 4])
@pytest.mark.parametrize("name", LOSSES)
def test_loss_gradient(name, units):
    random = np.random.default_rng(1)
    targets = np.eye(max(units, 2))[random.integers(max(units, 2), size=9), :units]
    check_formula(
        lambda x: LOSSES[name].formula(x, Tensor(targets)), random.normal(size=(9, units))
    )


def test_softmax_gives_the_textbook_numbers():
    outputs = ACTIVATIONS["softmax"](np.array([[3.0, 1.0, 1.0]]))
    assert outputs.ravel().round(3).tolist() == [0.787, 0.107, 0.107]


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_a_sum_that_is_zero_on_paper_counts_as_zero(dtype):
    tenths = np.array([0.3, 0.1, 0.2], dtype)
    residue = tenths[:1] - tenths[1] - tenths[2]
    sums = np.concatenate([residue, -residue])
    assert ACTIVATIONS["step"](sums).tolist() == ACTIVATIONS["sign"](sums).tolist() == [1, 1]
    assert ACTIVATIONS["relu"].slope(sums).tolist() == [0, 0]


@pytest.mark.parametrize(("name", "expected"), [("log_loss", 2000), ("cross_entropy", 2000)])
def test_a_confident_mistake_has_a_finite_loss(name, expected):
    _, (losses,) = replayed(LOSSES[name].formula, np.array([[1e3, -1e3]]), np.array([[0.0, 1.0]]))
    assert losses.sum() == expected


@pytest.mark.parametrize(("name", "at_zero", "at_one"), [("perceptron", -1, 0), ("hinge", -1, 0)])
def test_a_margin_of_zero_updates_and_one_of_one_does_not(name, at_zero, at_one):
    arrays = np.array([[0.0], [1.0]]), np.ones((2, 1))
    _, (_, gradient, _) = replayed(LOSSES[name].formula, *arrays, gradients=True)
    assert gradient.ravel().tolist() == [at_zero, at_one]
