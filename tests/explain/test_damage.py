import numpy as np
import pytest

from playground.document.options import with_options
from playground.explain.pictures.damage import (
    HARMS,
    degradation,
    has_dropout,
    trained_twin,
    twin_obstacle,
)
from playground.nn.layers import Neurons
from playground.training.scores import scores
from playground.training.trainer import Trainer
from tests.pictures import bands


def ignore(_):
    pass


@pytest.fixture(scope="module")
def trained():
    return Trainer(bands()).finish()


@pytest.mark.parametrize("name", HARMS)
def test_damage_runs_from_the_true_score_downhill_and_leaves_the_document_alone(trained, name):
    weights, inputs = trained.weights.vector.copy(), trained.dataset.inputs.copy()
    result = degradation(trained, HARMS[name], ignore)
    assert (result.set_name, result.examples) == ("tuning", 30)
    assert (result.accuracies[:, 0] == scores(trained)["tuning"].accuracy).all()
    assert result.accuracies[:, -1].mean() < result.accuracies[0, 0]
    if name != "noise":  # nothing of the picture gets through, so all get the same answer
        assert result.accuracies[:, -1] == pytest.approx(1 / 3)
    assert (trained.weights.vector == weights).all() and (trained.dataset.inputs == inputs).all()


def test_the_stated_share_is_lost(trained):
    ones, random = np.ones((5, 1, 12, 12)), np.random.default_rng(0)
    model, _ = HARMS["units"].inflict(trained, ones, 0.25, random)
    assert len(model.plan.graph["h1"].off) == 3
    _, covered = HARMS["cover"].inflict(trained, ones, 0.25, random)
    assert covered.mean(axis=(1, 2, 3)).tolist() == [0.75] * 5


def test_the_twin_differs_in_dropout_alone(trained):
    twin = trained_twin(trained, ignore)
    with_dropout = Trainer(with_options(bands(), {"keep": 0.5})).finish()
    assert has_dropout(twin.graph) and (twin.weights.vector == with_dropout.weights.vector).all()
    assert (trained_twin(twin, ignore).weights.vector == trained.weights.vector).all()


def test_no_twin_is_offered_where_it_would_mean_nothing(trained):
    assert twin_obstacle(trained) is None
    assert "Train" in twin_obstacle(bands())
    assert "hidden" in twin_obstacle(bands([Neurons(3)]))
