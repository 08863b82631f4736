import numpy as np
import pytest

from playground.document.edits import with_vector
from playground.explain.examples import nth_example
from playground.formats.opening import open_source
from playground.topics.digits.adversarial import gradient_signs, trial


@pytest.fixture(scope="module")
def trained():
    return open_source("lesson-adversarial")


def loss_gradient(document, picture, wanted):
    """Back-propagation of the cross-entropy through the lesson's two layers, written out."""
    first, second = (document.weights[key].astype(float) for key in ("picture->h1", "h1->y"))
    first = first.reshape(picture.size, -1)
    sums = picture.ravel() @ first + document.weights["h1.bias"]
    logits = np.maximum(sums, 0) @ second + document.weights["y.bias"]
    errors = np.exp(logits - logits.max())
    errors[wanted] = 0
    errors[wanted] = -errors.sum()  # p − 1 is minus the other classes' share
    return (first @ ((sums > 0) * (second @ errors))).reshape(picture.shape)


@pytest.mark.parametrize("boldness", [1, 4])
def test_the_signs_are_those_of_the_loss_even_when_the_network_is_certain(trained, boldness):
    document = with_vector(trained, boldness * trained.weights.vector)
    zero = nth_example(document.dataset, 1)
    assert (trial(document, zero, 0).readings[0].values[0] == 1) == (boldness > 1)
    assert (gradient_signs(document, zero) == np.sign(loss_gradient(document, zero, 0))).all()


def test_an_aimed_nudge_goes_down_the_loss_of_its_aim(trained):
    zero = nth_example(trained.dataset, 1)
    assert (gradient_signs(trained, zero, 6) == -np.sign(loss_gradient(trained, zero, 6))).all()
    assert (gradient_signs(trained, zero, 0) == gradient_signs(trained, zero)).all()


def test_the_noise_is_as_large_as_the_nudge_and_both_stay_pictures(trained):
    found = trial(trained, five := nth_example(trained.dataset, 0), 0.1)
    nudge, noise = found.signs
    assert sorted(nudge.flat) == sorted(noise.flat)
    assert abs(np.mean(nudge * noise)) < 0.15
    for picture in found.pictures[1:]:
        assert np.abs(picture - five).max() == pytest.approx(0.1)
        assert (picture.min(), picture.max()) == (0, 1)
    assert [reading.winner for reading in found.readings] == [5, 3, 5]
