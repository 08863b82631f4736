"""A setting that has no effect is taken, and explained."""

import numpy as np
import pytest

from playground import build, load
from playground.cli import main
from playground.errors import NoEffectWarning

# An example, the option, the reason, and the options that give it an effect.
IDLE = [
    ("circle", {"momentum": 0.5}, "only the Momentum", {"optimizer": "momentum"}),
    ("circle", {"weight_range": 2}, "only uniform", {"initialisation": "uniform"}),
    ("circle", {"schedule_epochs": 2}, "schedule is constant", {"schedule": "cosine"}),
    ("or-learning", {"patience": 1}, "no tuning set", None),
    ("sine", {"stop_accuracy": 0.1}, "regression has no accuracy", None),
    ("or-learning", {"initialisation": "zeros"}, "set by hand", None),
]


def weights_after_training(network):
    network.set(epochs=3).train()
    return network.document.weights.vector


@pytest.mark.parametrize(("name", "option", "reason", "needed"), IDLE)
def test_python_explains_it_and_it_really_changes_nothing(name, option, reason, needed):
    with pytest.warns(NoEffectWarning, match=reason) as caught:
        network = load(name, **option)
    assert caught[0].filename == __file__
    assert np.array_equal(weights_after_training(network), weights_after_training(load(name)))
    if needed:
        pair = (load(name, **option, **needed), load(name, **needed))
        assert not np.array_equal(*map(weights_after_training, pair))


@pytest.mark.parametrize(("name", "option", "reason"), [case[:3] for case in IDLE])
@pytest.mark.parametrize("verb", ["train", "info"])
def test_a_command_explains_it_once_and_goes_on(verb, name, option, reason, capsys):
    ((key, value),) = option.items()
    assert main([verb, name, "--set", f"{key}={value}", "--set", "epochs=2"]) == 0
    assert capsys.readouterr().err.count(reason) == 1


def test_the_value_is_kept_for_when_it_has_an_effect():
    with pytest.warns(NoEffectWarning):
        network = load("circle").set(momentum=0.5)
    assert network.set(optimizer="momentum").document.settings.momentum == 0.5


@pytest.mark.topic("driving")
@pytest.mark.topic("digits")
def test_settings_of_the_data_and_of_augmentation_are_explained_too():
    with pytest.warns(NoEffectWarning, match="none like these"):
        build(np.zeros((30, 1, 8, 8)), np.arange(30) % 2, made_up=0.5)
    with pytest.warns(NoEffectWarning, match="you are the teacher"):
        load("alvinn", teacher="you", frames=10)


def test_a_sweep_explains_a_setting_that_changed_none_of_its_runs(capsys):
    network = load("circle", size=20)
    with pytest.warns(NoEffectWarning, match="only the Momentum"):
        network.sweep({"momentum": [0.5]}, epochs=1)
    assert not network.sweep({"momentum": [0.5], "optimizer": ["sgd", "momentum"]}, epochs=1).idle
    assert main(["sweep", "circle", "--vary", "patience=1", "--epochs", "1"]) == 0
    assert "number of epochs is given" in capsys.readouterr().err


def test_a_stop_rule_beside_a_number_of_epochs_is_explained(capsys):
    assert main(["train", "circle", "--epochs", "1", "--set", "stop_loss=0.1"]) == 0
    assert "Stop at loss has no effect" in capsys.readouterr().err
