import numpy as np
import pytest

import playground
from playground.cli import main
from playground.data.multi_digit import composed, number_in, spelled
from playground.engine import weights
from playground.engine.model import Model
from playground.formats.opening import open_source
from playground.training.scores import score_of
from tests.course.following import Student
from tests.stand_in import picture_folder


@pytest.mark.parametrize(("name", "total"), [("alexnet", 60_965_224), ("street-view", 38_129_367)])
def test_info_says_untrained_and_draws_no_weights(name, total, capsys, monkeypatch):
    monkeypatch.delattr(weights, "_draw_into")
    assert main(["info", name]) == 0
    printed = capsys.readouterr().out
    assert "untrained" in printed
    assert f"{total:,}" in printed


def test_alexnet_takes_a_folder_at_its_own_size(tmp_path):
    network = playground.load("alexnet", data=picture_folder(tmp_path, each=3))
    assert network.classes == ("blue", "red")
    assert [network.layers[place].shape for place in (0, -4, -1)] == [
        (3, 227, 227),
        (256, 6, 6),
        (1,),
    ]


def test_the_street_number_reader_has_six_softmaxes():
    plan = open_source("street-view").plan
    assert [plan.shapes[node.id] for node in plan.outputs] == [(5,)] + [(10,)] * 5
    assert [plan.shapes[f"pool{n}"][1] for n in range(1, 9)] == [27, 27, 14, 14, 7, 7, 4, 4]


def test_numbers_are_spelled_and_read_back():
    numbers = ["7", "07", "305"]
    targets = spelled(numbers, 3)
    assert targets.sum(axis=1).tolist() == [2, 3, 4]
    assert [number_in(row, 3) for row in targets] == numbers


def test_signs_come_in_three_sets():
    dataset = composed(5, 40, seed=0)
    assert dataset.inputs.shape == (46, 3, 54, 54)
    assert [len(rows) for rows in dataset.rows.values()] == [40, 2, 4]


def test_a_number_is_right_only_as_a_whole():
    plan = open_source("street-view-narrow").plan
    vector = np.zeros(plan.size, np.float32)
    for output, choice in (("length", 1), ("digit1", 4), ("digit2", 2), ("digit3", 9)):
        plan.slots[f"{output}.bias"].view(vector)[choice] = 1
    answers = spelled(["42", "43", "4", "429"], 3)
    losses, right = Model(plan, vector).judge(np.zeros((4, 1, 28, 68)), answers)
    assert right.tolist() == [True, False, False, False]
    assert score_of(losses, right, answers).accuracy == 0.25


def test_a_reader_learns_from_folders_named_by_number(tmp_path, command, refusal):
    folder, saved = picture_folder(tmp_path / "numbers", ("12", "305")), tmp_path / "reader.nnpg"
    command("train", "street-view-narrow", "--data", folder, "--epochs", 80, "--out", saved,
            "--set", "schedule=constant", "--set", "learning_rate=0.001")  # fmt: skip
    assert command("evaluate", saved, "--data", folder)["test"]["accuracy"] == 1
    assert command("predict", saved, folder / "305" / "0.png")[0]["label"] == "305"
    assert "“blue” is not one" in refusal("train", saved, "--data", picture_folder(tmp_path / "x"))


@pytest.mark.parametrize("name", ["alexnet", "street-view", "resnet18"])
def test_the_lessons_that_only_look_can_be_finished(name, empty_hub):
    with Student(name) as student:
        student.follow(*(link for link in student.links if link.startswith(("select", "view"))))
        assert student.met == [True]
