import numpy as np
import pytest

from playground import load
from playground.data.augmentation import Augmentation, augmented
from playground.data.dataset import Schema
from playground.data.sources import Mnist
from playground.document.teaching import with_drawing, without_drawings
from playground.errors import PlaygroundError
from playground.fields import fields_of

EVERYTHING = dict.fromkeys(fields_of(Augmentation), 0.5)
DIGITS = Mnist().schema


def bars(**how):
    """Many augmented copies of an upright bar, 16 by 4, in the middle of the picture."""
    pictures = np.zeros((300, 1, 28, 28), np.float32)
    pictures[..., 6:22, 12:16] = 1
    random = np.random.default_rng(0)
    return augmented(pictures, np.ones(300, int), DIGITS, Augmentation(**how), random)[:, 0]


def centres(masses):
    return masses @ np.arange(28) / masses.sum(axis=-1)


def spans(values, low, high, slack):
    return (values.min(), values.max()) == pytest.approx((low, high), abs=slack)


@pytest.mark.topic("digits")
def test_each_setting_changes_pictures_by_as_much_as_it_says():
    assert spans(centres(bars(shift=3).sum(axis=1)), 10.5, 16.5, 0.1)
    assert spans(bars(scale=0.25)[:, :, 14].sum(axis=1), 12, 20, 0.3)
    assert spans(bars(stroke_width=1)[:, 14].sum(axis=1), 3, 5, 0.05)
    turned = bars(turn=20)
    slopes = (centres(turned[:, 16]) - centres(turned[:, 11])) / 5
    assert spans(np.degrees(np.arctan(slopes)), -20, 20, 1)
    assert centres(bars(warp=1)[:, 14]).std() == pytest.approx(1, abs=0.2)
    noisy = bars(pixel_noise=0.2)
    assert spans(noisy, 0, 1, 0)
    assert noisy[:, :5].mean() == pytest.approx(0.1 / np.sqrt(2 * np.pi), rel=0.1)
    assert (bars(made_up=0.3) != bars()).any(axis=(1, 2)).mean() == pytest.approx(0.3, abs=0.08)


@pytest.mark.parametrize("schema", [Schema((3, 5, 9), ("a", "b")), Schema((1, 1, 1), ("a", "b"))])
def test_channels_move_together_whatever_the_shape(schema):
    random = np.random.default_rng(0)
    pictures = random.random((4, 1, *schema.shape[1:])).repeat(schema.shape[0], axis=1)
    how = Augmentation(**EVERYTHING | {"pixel_noise": 0})
    changed = augmented(pictures, np.zeros(4, int), schema, how, random)
    assert changed.shape == pictures.shape
    assert (changed == changed[:, :1]).all()


@pytest.mark.topic("digits")
def test_an_augmented_run_resumes_bit_for_bit(tmp_path):
    whole, halves = (load("digits-mlp", train_size=300, **EVERYTHING) for _ in range(2))
    plain = load("digits-mlp", train_size=300)
    for network in (whole, plain):
        network.train(1)
    halves.train(1, lambda trainer: bool(trainer.advance(17)))
    halves.save(tmp_path / "half.nnpg")
    halves = load(tmp_path / "half.nnpg")
    halves.train(1)
    assert np.array_equal(whole.document.weights.vector, halves.document.weights.vector)
    assert not np.array_equal(whole.document.weights.vector, plain.document.weights.vector)


def test_only_pictures_can_be_augmented():
    with pytest.raises(PlaygroundError, match="no setting “turn”"):
        load("circle", turn=5)


def test_a_drawing_is_trained_on_and_saved_without_mnist(tmp_path):
    network, picture = load("digits-mlp"), bars()[:1]
    before = network.document.dataset
    network.document = with_drawing(network.document, picture, 7)
    network.save(tmp_path / "taught.nnpg")
    assert (tmp_path / "taught.nnpg").stat().st_size < 5_000
    reopened = load(tmp_path / "taught.nnpg").document
    after = reopened.dataset
    assert np.array_equal(after.membership[:70_000], before.membership)
    added = after.rows["train"][57_000:]
    assert after.answers[added].tolist() == [7] * 57
    assert (after.inputs[added] == picture * 255).all()
    assert without_drawings(reopened).data == Mnist()
