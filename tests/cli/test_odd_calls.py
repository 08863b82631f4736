"""An option is followed or refused, and odd data works or is explained."""

import numpy as np
import pytest

import playground
from playground.cli import main

SIZES = "".join(f"{n % 7 + 0.5},{n % 5},{'big' if n % 7 > 3 else 'small'}\n" for n in range(40))


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "sizes.csv").write_text("width,age,size\n" + SIZES)
    network = playground.load("sizes.csv")
    network.train(1)
    network.save("sizes.nnpg")
    return tmp_path


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("evaluate sizes.nnpg --data sizes.csv --target width", "one of the network's inputs"),
        ("train sizes.nnpg --data sizes.csv --target 1", "one of the network's inputs"),
        ("predict sizes.nnpg sizes.csv --target width", "one of the network's inputs"),
        ("evaluate sizes.nnpg --data sizes.csv --ignore age", "one of the network's inputs"),
        ("train sizes.nnpg --data sizes.csv --task regression", "made for classification"),
        ("evaluate sizes.nnpg --target width", "start from the data itself"),
    ],
)
def test_a_trained_network_refuses_other_columns(refusal, words, cause):
    assert cause in refusal(*words.split(), status=2)


def test_the_choices_of_training_can_be_repeated(command):
    same = ["--target", "size", "--task", "classification"]
    assert command("evaluate", "sizes.nnpg", *same) == command("evaluate", "sizes.nnpg")
    assert command("evaluate", "sizes.nnpg", "--data", "sizes.csv", *same)["test"]["examples"] == 8
    assert len(command("predict", "sizes.nnpg", "sizes.csv", *same)) == 40


def test_the_target_applies_to_a_source_that_is_data(command):
    scores = command("evaluate", "sizes.csv", "--data", "sizes.csv", "--target", "width")
    assert scores["test"]["accuracy"] is None


def test_predict_passes_over_the_column_of_answers(command, folder):
    (folder / "rows.csv").write_text("0,1,0\n1,0,1\n1,0,0\n")
    results = command("predict", "and", "rows.csv", "--target", 2)
    assert [each["label"] for each in results] == ["0", "1", "0"]


def test_new_random_weights_in_a_trained_network_are_mentioned(capsys):
    main(["evaluate", "sizes.nnpg", "--set", "learning_rate=1"])
    assert not capsys.readouterr().err
    main(["evaluate", "sizes.nnpg", "--set", "hidden=3x3"])
    assert "new and random" in capsys.readouterr().err


def test_pictures_of_zeros_and_ones_are_used_as_they_are(command):
    for dtype in ("uint8", "float32"):
        np.save(dtype, np.eye(28, dtype=dtype)[None, None])
    of_bytes, of_floats = command("predict", "digits-perceptron", "uint8.npy", "float32.npy")
    assert of_bytes["outputs"] == of_floats["outputs"]


def test_an_overflow_is_no_answer(refusal):
    np.save("vast", [[1, 1], [1e300, 1e300]])
    assert "Example 2 has no answer" in refusal("predict", "circle", "vast.npy")


@pytest.mark.parametrize(
    "rows",
    [
        ["1,2,cat"],
        ["1,2,0.37"],
        [f"{n * 0.37},{n % 7},cat" for n in range(12)],
        [f"5,{n % 7},{n % 2}" for n in range(40)],
        [f"5,5,{n % 2}" for n in range(40)],
        [f",{n % 7},{n % 2}" for n in range(40)],
    ],
    ids=["one example", "one number", "one class", "constant", "all constant", "blank column"],
)
def test_degenerate_tables_train_and_predict_their_target(command, folder, rows):
    (folder / "odd.csv").write_text("\n".join(["a,b,y", *rows]))
    result = command("train", "odd.csv", "--epochs", 2, "--out", "odd.nnpg")
    assert result["train"]["loss"] is not None
    assert playground.load("odd.nnpg").document.data.schema.target_names == ("y",)
    assert len(command("predict", "odd.nnpg", "odd.csv")) == len(rows)


def test_a_batch_larger_than_the_data_is_the_whole_set(command):
    large, whole = (
        command("train", "circle", "--epochs", 2, "--set", f"batch_size={size}")["train"]
        for size in (10**6, 0)
    )
    assert large == whole


@pytest.mark.parametrize("dropout", [0, 1])
def test_dropping_no_unit_or_every_unit_stays_finite(command, dropout):
    result = command("train", "circle", "--epochs", 2, "--set", f"dropout={dropout}")
    assert result["train"]["loss"] < 1


@pytest.mark.parametrize(("hidden", "status"), [("1000000000", 2), ("100000x100000", 1)])
def test_a_vast_network_is_refused(refusal, hidden, status):
    message = refusal("train", "circle", "--set", f"hidden={hidden}", status=status)
    assert "at most" in message or "the limit" in message
