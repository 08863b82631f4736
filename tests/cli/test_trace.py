import csv
import io

import pytest

from playground.api import load
from playground.cli import main

# O, and then w1, w2 and the bias after each of the twelve steps.
LEARNING_OR = [
    (0, 0.1, 0.5, -0.8), (0, 0.1, 0.7, -0.6), (0, 0.3, 0.7, -0.4), (1, 0.3, 0.7, -0.4),
    (0, 0.3, 0.7, -0.4), (1, 0.3, 0.7, -0.4), (0, 0.5, 0.7, -0.2), (1, 0.5, 0.7, -0.2),
    (0, 0.5, 0.7, -0.2), (1, 0.5, 0.7, -0.2), (1, 0.5, 0.7, -0.2), (1, 0.5, 0.7, -0.2),
]  # fmt: skip


def test_or_is_learned_as_in_the_textbook(command):
    steps = command("trace", "or-learning", "--steps", 12)
    assert [(*step["outputs"], *step["weights"].values()) for step in steps] == LEARNING_OR
    assert steps[1]["changes"] == {"x1->y": 0, "x2->y": 0.2, "bias->y": 0.2}
    assert steps[1]["units"] == {"y": {"sum": -0.3, "output": 0, "delta": 1}}
    assert (steps[1]["inputs"], steps[1]["targets"], steps[1]["loss"]) == ([0, 1], [1], 0.5)


@pytest.mark.parametrize("precision", ["float32", "float64"])
def test_the_csv_has_the_same_table_without_rounding_noise(capsys, precision):
    assert main(["trace", "or-learning", "--steps", "12", "--set", f"precision={precision}"]) == 0
    rows = list(csv.DictReader(io.StringIO(capsys.readouterr().out)))
    columns = ("output y", "weight x1->y", "weight x2->y", "weight bias->y")
    assert [[row[name] for name in columns] for row in rows] == [
        list(map(str, step)) for step in LEARNING_OR
    ]
    assert (rows[1]["SSE"], rows[1]["half SSE"]) == ("1", "0.5")


def test_mazurs_example_to_every_digit(command):
    first, second = command("trace", "backprop-by-hand", "--steps", 2)
    assert [round(each, 9) for each in first["outputs"]] == [0.751365070, 0.772928465]
    assert (round(first["loss"], 9), round(second["loss"], 9)) == (0.298371109, 0.291027774)
    assert {name: round(value, 9) for name, value in first["weights"].items()} == {
        "x1->h1": 0.149780716, "x2->h1": 0.199561432, "x1->h2": 0.249751144, "x2->h2": 0.299502287,
        "h1->y1": 0.358916480, "h2->y1": 0.408666186, "h1->y2": 0.511301270, "h2->y2": 0.561370121,
        "bias->h1": 0.35, "bias->h2": 0.35, "bias->y1": 0.6, "bias->y2": 0.6,
    }  # fmt: skip


def test_relu_and_softmax_to_every_digit(command):
    (step,) = command("trace", "relu-softmax-by-hand", "--steps", 1)
    assert [step["units"][name]["sum"] for name in ("h1", "h2")] == [1, -0.2]
    assert [round(x, 6) for x in (*step["outputs"], step["loss"])] == [0.731059, 0.268941, 1.313262]
    assert {name: round(value, 6) for name, value in step["weights"].items()} == {
        "x1->h1": 0.426894, "x2->h1": 0.103788, "bias->h1": -0.073106,
        "x1->h2": -0.5, "x2->h2": 0.1, "bias->h2": 0.1,
        "h1->y1": 0.426894, "h2->y1": 0.3, "bias->y1": -0.073106,
        "h1->y2": -0.426894, "h2->y2": 0.2, "bias->y2": 0.073106,
    }  # fmt: skip


def test_with_signs_a_mistake_moves_the_weights_twice_as_far(command):
    signs = ("--set", "signed=yes", "--set", "y.activation=sign")
    _, second = command("trace", "or-learning", "--steps", 2, *signs)
    assert (second["inputs"], second["targets"], second["outputs"]) == ([-1, 1], [1], [-1])
    assert second["changes"] == {"x1->y": -0.4, "x2->y": 0.4, "bias->y": 0.4}


def test_a_batch_has_an_entry_for_each_example_and_ends_where_training_does(command):
    steps = command("trace", "circle", "--steps", 25)
    assert len(steps[0]["inputs"]) == len(steps[0]["units"]["y"]["delta"]) == 10
    network = load("circle")
    network.train(1)
    bias = network.document.weights["y.bias"].item()
    assert steps[-1]["weights"]["bias->y"] == pytest.approx(bias, rel=1e-5)


def test_divergence_ends_a_trace_and_a_training_with_its_cause(capsys, command):
    options = ("--set", "learning_rate=0.3", "--set", "l2=10")
    assert main(["trace", "circle", "--steps", "500", *options]) == 1
    printed = capsys.readouterr()
    assert "penalty × rate above 2" in printed.err
    assert "nan" not in printed.out and "inf" not in printed.out
    trained = command("train", "circle", *options, status=1)
    assert (trained["stopped"], trained["cause"]) == ("diverged", "penalty × rate above 2")


def test_restart_trains_from_the_first_weights(command, tmp_path):
    first = command("train", "circle", "--epochs", 2, "--out", tmp_path / "a.nnpg")
    assert (
        command("train", tmp_path / "a.nnpg", "--epochs", 2, "--restart")["test"] == first["test"]
    )


def test_what_cannot_be_traced_is_refused(refusal):
    assert "--steps" in refusal("trace", "circle", "--steps", -1, status=2)
    assert "limit" in refusal("trace", "digits-mlp", "--set", "hidden=2000")
