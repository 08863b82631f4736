import numpy as np
import pytest
from msgspec.structs import replace

from playground import Network, build, load
from playground.data.dataset import TEST
from playground.data.sources import Rows
from playground.document.run import CURVE_COLUMNS
from playground.errors import NoEffectWarning
from playground.explain.scores.diagnosis import why_stuck
from playground.explain.scores.yardsticks import r_squared
from tests.tables import write_lucky_tuning_table

OVERFITTING = {"size": 60, "noise": 0.8, "hidden": 30, "learning_rate": 0.1, "epochs": 400}


def curve(network, name):
    return network.document.run.curves[:, CURVE_COLUMNS.index(name)]


def test_training_pauses_at_each_multiple_of_the_epochs():
    network = load("circle", epochs=5)
    network.train(2)
    assert [network.train().epochs for _ in range(2)] == [3, 5]


def test_it_stops_in_the_first_epoch_that_reaches_the_loss():
    network = load("circle", stop_loss=0.2)
    assert network.train().stopped == "goal"
    assert curve(network, "train loss")[-1] <= 0.2 < curve(network, "train loss")[:-1].min()


def test_it_stops_in_the_first_epoch_that_reaches_the_accuracy():
    network = load("circle", stop_accuracy=0.9)
    assert network.train().stopped == "goal"
    assert curve(network, "train accuracy")[-1] >= 0.9 > curve(network, "train accuracy")[:-1].max()


@pytest.mark.parametrize(("patience", "stopped"), [(5, "early"), (1000, "epochs")])
def test_early_stopping_ends_with_the_weights_of_the_lowest_tuning_loss(patience, stopped):
    network = load("circle", **OVERFITTING, patience=patience)
    training = network.train()
    best_epoch = 1 + int(curve(network, "tuning loss")[1 : training.epochs + 1].argmin())
    assert training.stopped == stopped
    assert training.epochs == min(best_epoch + patience, 400) > best_epoch
    exact = load("circle", **OVERFITTING)
    exact.train(best_epoch)
    assert (network.document.weights.vector == exact.document.weights.vector).all()


def test_a_given_number_of_epochs_overrides_every_rule():
    network = load("circle", **OVERFITTING, patience=1, stop_loss=9, stop_accuracy=0.1)
    assert network.train(30)[::2] == (30, "epochs")


def test_without_a_tuning_set_the_test_set_does_not_stand_in():
    options = OVERFITTING | {"tuning_share": 0, "epochs": 60}
    with pytest.warns(NoEffectWarning, match="no tuning set"):
        patient, plain = load("circle", **options, patience=1), load("circle", **options)
    assert patient.train()[::2] == plain.train()[::2] == (60, "epochs")
    assert (patient.document.weights.vector == plain.document.weights.vector).all()


@pytest.mark.parametrize("rule", [{"patience": 3}, {"stop_loss": 0.14}, {}])
@pytest.mark.parametrize("spoilt", [-1, 1e30])
def test_test_rows_change_no_weight_and_no_stop(rule, spoilt):
    document = load("sine", epochs=30, **rule).document
    rows = Rows.of(document.dataset)
    answers = np.where(rows.membership[:, None] == TEST, spoilt * rows.answers, rows.answers)
    networks = [
        Network(replace(document, data=replace(rows, answers=a))) for a in (rows.answers, answers)
    ]
    assert networks[0].train()[::2] == networks[1].train()[::2]
    assert np.array_equal(*(network.document.weights.vector for network in networks))


@pytest.mark.parametrize("seed", range(5))
def test_by_default_a_few_lucky_tuning_rows_cannot_undo_the_training(seed, tmp_path, command):
    result = command("train", write_lucky_tuning_table(tmp_path / "line.csv"), "--seed", seed)
    assert (result["stopped"], result["cause"]) == ("epochs", None)
    assert result["train"]["r2"] > 0.95


def test_stopping_too_early_is_diagnosed_and_the_remedy_works(tmp_path, command):
    path = write_lucky_tuning_table(tmp_path / "line.csv")
    assert command("train", path, "--set", "patience=50")["cause"] == "stopped too early"
    (network := load(path, patience=50)).train()
    (cured := Network(why_stuck(network.document).remedy.applied_to(network.document))).train()
    assert r_squared(network.document, "train") < 0.7 < 0.95 < r_squared(cured.document, "train")


@pytest.mark.parametrize("seed", range(3))
def test_on_noise_early_stopping_stays_on_and_is_not_blamed(seed):
    random = np.random.default_rng(seed)
    network = build(random.normal(size=(400, 10)), random.normal(size=400))
    assert network.train().stopped == "early"
    diagnosis = why_stuck(network.document)
    assert (diagnosis.cause, diagnosis.remedy) == ("nothing that carries over", None)
