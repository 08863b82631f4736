import numpy as np
import pytest

import playground
from playground.training.trainer import Trainer

HARD = {"optimizer": "adam", "keep": 0.8, "schedule": "cosine", "l2": 1e-3, "batch_size": 16}


def same_run(first, second):
    assert first.weights.vector.tobytes() == second.weights.vector.tobytes()
    assert first.answering_weights.vector.tobytes() == second.answering_weights.vector.tobytes()
    np.testing.assert_array_equal(first.run.curves, second.run.curves)


@pytest.mark.parametrize(
    ("example", "options"),
    [
        ("circle", HARD),
        ("circle", {"average": True, "optimizer": "momentum", "precision": "float64"}),
        ("lenet5", {**HARD, "train_size": 70, "learning_rate": 0.001}),
    ],
)
def test_three_epochs_saved_and_three_more_are_six(example, options, tmp_path):
    straight, resumed = (playground.load(example, **options) for _ in range(2))
    straight.train(6)
    resumed.train(3)
    resumed.save(tmp_path / "half.nnpg")
    resumed = playground.load(tmp_path / "half.nnpg")
    resumed.train(3)
    same_run(straight.document, resumed.document)


def test_a_run_saved_in_the_middle_of_an_epoch_carries_on_exactly(tmp_path):
    straight = playground.load("circle", **HARD)
    trainer = Trainer(straight.document)
    for _ in range(21):
        trainer.advance(1)
    playground.Network(trainer.document()).save(tmp_path / "mid.nnpg")
    resumed = playground.load(tmp_path / "mid.nnpg")
    assert (resumed.document.epoch, resumed.document.run.position) == (1, 80)
    resumed.train(2)
    straight.train(3)
    same_run(straight.document, resumed.document)


def test_the_seed_decides_points_splits_and_weights():
    first, again, other = (playground.load("circle", seed=seed).document for seed in (5, 5, 6))
    for part in (
        lambda d: d.weights.vector,
        lambda d: d.dataset.inputs,
        lambda d: d.dataset.membership,
    ):
        assert np.array_equal(part(first), part(again))
        assert not np.array_equal(part(first), part(other))


def test_a_seed_never_replaces_weights_set_by_hand():
    with pytest.warns(UserWarning, match="seed has no effect"):
        assert playground.load("or-learning", seed=9).document.weights["x2->y"] == 0.5


@pytest.mark.parametrize("batch_size", [1, 7, 250, 0, 999])
def test_an_epoch_shows_each_training_example_once(batch_size):
    document = playground.load("circle", batch_size=batch_size).document
    trainer, seen = Trainer(document, epochs=2), []
    while not trainer.stopped:
        seen += trainer.upcoming().rows[0].tolist()
        trainer.advance(1)
    assert sorted(seen[:250]) == sorted(seen[250:]) == document.dataset.rows["train"].tolist()
    assert seen[:250] != seen[250:]
