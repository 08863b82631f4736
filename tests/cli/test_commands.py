import json
import subprocess
import sys

import numpy as np
import pytest
from msgspec.structs import replace

import playground
from playground.document.edits import with_graph
from playground.graph.model import Link


def test_examples_are_listed_with_circle_among_them(command):
    listed = {example["name"]: example for example in command("examples")}
    assert listed["circle"].keys() == {"name", "title", "lesson"}


def test_info_gives_shapes_and_counts(command):
    info = command("info", "circle", "--set", "hidden=8x8")
    assert info["parameters"] == 24 + 72 + 9
    assert info["layers"][2] == {"name": "h1", "kind": "neurons", "shape": [8], "parameters": 24}


def test_train_carries_on_from_a_file_and_evaluate_agrees(command, tmp_path):
    path = tmp_path / "circle.nnpg"
    command("train", "circle", "--epochs", 60, "--out", path)
    second = command("train", path, "--epochs", 40, "--out", path)
    assert (second["epochs"], second["stopped"]) == (40, "epochs")
    assert [second[name]["examples"] for name in ("train", "tuning", "test")] == [250, 100, 150]
    assert second["test"]["accuracy"] > 0.97
    assert command("evaluate", path)["test"] == second["test"]
    assert command("train", "circle", "--epochs", 100)["test"] == second["test"]


def test_epochs_overrides_the_goal_and_missing_sets_are_null(command):
    assert command("train", "or-learning")["stopped"] == "goal"
    result = command("train", "or-learning", "--epochs", 7)
    assert (result["epochs"], result["tuning"], result["test"]) == (7, None, None)


def test_one_epoch_on_mnist_reads_most_test_digits(command):
    result = command("train", "digits-mlp", "--epochs", 1)
    assert result["test"]["examples"] == 10_000
    assert result["test"]["accuracy"] > 0.9


def test_lenet_learns():
    network = playground.load("lenet5", train_size=3000, schedule="constant", learning_rate=0.02)
    network.train(1)
    assert network.document.run.curves[-1, 5] > 0.75


def test_predict_gives_a_row_for_each_input(command, tmp_path):
    np.save(tmp_path / "corners.npy", [[0, 0], [0, 1], [1, 0], [1, 1]])
    results = command("predict", "xor-by-hand", tmp_path / "corners.npy")
    assert [(r["label"], r["outputs"]) for r in results] == [
        ("0", [0]),
        ("1", [1]),
        ("1", [1]),
        ("0", [0]),
    ]


def test_divergence_is_a_failure_with_finite_scores(command):
    linear = ["--set", "activation=identity", "--set", "optimizer=sgd", "--set", "learning_rate=5"]
    result = command("train", "sine", *linear, status=1)
    assert result["stopped"] == "diverged"
    assert np.isfinite(result["train"]["loss"])


@pytest.mark.parametrize(
    ("words", "status", "cause"),
    [
        ("trian circle", 2, "Did you mean train?"),
        ("train cirle", 1, "Did you mean circle?"),
        ("train circle --set learningrate=1", 2, "Did you mean learning_rate?"),
        ("train circle --set optimizer=best", 2, "one of sgd, momentum, rmsprop, adam"),
        ("train circle --set batch_size=2.5", 2, "whole number"),
        ("train circle --epochs -1", 2, "negative"),
        ("train circle --set loss=cross_entropy", 1, "needs softmax outputs"),
        ("train circle --set y.units=5", 1, "5 outputs"),
        ("train lenet5 --set conv2.size=20", 1, "conv2 has a 20×20 filter, larger than its 14×14"),
        ("train lenet5 --set batch_size=0", 1, "too much memory"),
        ("train circle --out no/such/folder.nnpg", 1, "existing folder"),
    ],
)
def test_a_refusal_names_its_cause(refusal, words, status, cause):
    assert cause in refusal(*words.split(), status=status)


def test_a_network_with_a_loop_can_be_saved_but_not_trained(refusal, tmp_path):
    document = playground.load("circle").document
    looped = replace(document.graph, links=(*document.graph.links, Link("h2", "h1")))
    playground.Network(with_graph(document, looped)).save(tmp_path / "loop.nnpg")
    assert "loop" in refusal("train", tmp_path / "loop.nnpg")


def test_commands_load_no_qt_and_print_only_their_result():
    script = (
        "import sys; from playground.cli import main;"
        "main(['train', 'xor', '--epochs', '1', '--json']); assert 'PySide6' not in sys.modules"
    )
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True)
    assert json.loads(done.stdout)["epochs"] == 1
    assert not done.stderr
