"""A network that is edited after its run gets another, whole."""

import numpy as np
import pytest

from playground import Network, load
from playground.cli import main
from playground.document import nodes
from playground.document.edits import reset, with_vector
from playground.document.options import with_options
from playground.document.splitting import split
from playground.explain.scores.yardsticks import r_squared
from playground.training.timeline import Timeline
from playground.training.trainer import Trainer
from tests.tables import trained_on_prices


@pytest.fixture(scope="module")
def finished():
    return trained_on_prices().document


def options(**values):
    return lambda document: with_options(document, values)


@pytest.mark.parametrize(
    "edit",
    [
        options(hidden="16x8"),
        options(activation="tanh"),
        options(**{"h1.units": 20}),
        options(dropout=0.1),
        options(train_size=200),
        options(l2=0),
        options(optimizer="rmsprop"),
        lambda document: with_vector(document, document.weights.vector / 2),
        lambda document: nodes.switched(document, {"h1": [0]}, off=True),
    ],
)
def test_after_an_edit_the_rate_the_epochs_and_the_patience_are_whole(finished, edit):
    assert Trainer(finished).rate() < 0.009
    trainer = Trainer(edit(finished))
    assert (trainer.rate(), trainer.last_epoch) == (0.01, finished.epoch + 200)
    run = trainer.finish().run
    assert run.kept > finished.epoch
    assert run.epoch == min(run.kept + 50, finished.epoch + 200)


@pytest.mark.parametrize(
    "edit",
    [
        options(),
        options(activation="relu", learning_rate=0.01, test_share=0.2, seed=0),
        options(patience=60),
        lambda document: nodes.renamed(document, "h1", "middle"),
        lambda document: split(document, "h1"),
    ],
)
def test_what_changes_nothing_that_is_learned_leaves_the_schedule_alone(finished, edit):
    assert Trainer(edit(finished)).rate() == Trainer(finished).rate()


def test_an_added_layer_learns_as_well_as_after_a_reset(finished, tmp_path, command):
    edited = Network(finished).set(hidden="16x8")
    afresh = Network(reset(edited.document))
    edited.train()
    afresh.train()
    reached = r_squared(edited.document, "tuning")
    assert reached > r_squared(afresh.document, "tuning") - 0.03 > 0.8
    Network(finished).save(path := tmp_path / "prices.nnpg")
    assert command("train", path, "--set", "hidden=16x8")["tuning"]["r2"] == reached


def test_an_edited_run_goes_on_from_a_file_bit_for_bit(finished, tmp_path):
    whole, halted = (Network(finished).set(hidden="16x8") for _ in range(2))
    whole.train()
    halted.train(7)
    halted.save(tmp_path / "halted.nnpg")
    (resumed := load(tmp_path / "halted.nnpg")).train()
    assert np.array_equal(resumed.document.weights.vector, whole.document.weights.vector)


def test_a_new_rate_joins_a_schedule_that_is_under_way():
    network = load("circle", schedule="cosine", schedule_epochs=10)
    network.train(5)
    assert Trainer(network.set(learning_rate=1).document).rate() == pytest.approx(0.505)


def test_a_schedule_that_is_chosen_late_starts_at_its_beginning():
    network = load("circle", learning_rate=0.1)
    network.train(12)
    assert Trainer(network.set(schedule="cosine", schedule_epochs=10).document).rate() == 0.1


def test_training_on_never_ends_worse_than_the_weights_that_were_kept():
    network = load("circle", patience=3, learning_rate=1, noise=0.5)
    losses = []
    for _ in range(6):
        assert network.train().epochs >= 3
        losses.append(network.evaluate()["tuning"].loss)
    assert losses == sorted(losses, reverse=True)


def test_a_saved_run_marks_the_epoch_that_was_kept(finished):
    assert Timeline.starting_at(finished).marks == [(finished.run.kept, "Best weights")]
    assert finished.run.kept < finished.epoch


def test_the_command_says_when_the_rate_is_spent(tmp_path, capsys):
    network = load("circle", schedule="cosine", schedule_epochs=2, learning_rate=0.1)
    network.train(2)
    network.save(tmp_path / "spent.nnpg")
    assert main(["train", str(tmp_path / "spent.nnpg"), "--epochs", "1"]) == 0
    assert "the rate rests at 0.001" in capsys.readouterr().err


@pytest.mark.topic("prototypes")
def test_a_changed_map_starts_with_its_first_radius():
    network = load("kohonen")
    network.train(2)
    progress = network.document.weights["map1.progress"]
    assert network.set(learning_rate=0.01).document.weights["map1.progress"] == progress > 0
    assert network.set(**{"map1.rows": 4}).document.weights["map1.progress"] == 0
