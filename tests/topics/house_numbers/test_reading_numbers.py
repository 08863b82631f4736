import numpy as np
import pytest

from playground.cli import main
from playground.engine import weights
from playground.engine.model import Model
from playground.explain.pictures.evidence import reading_of
from playground.formats.opening import open_source
from playground.topics.house_numbers.signs import Numbers
from playground.topics.house_numbers.spelling import NumberSpelling
from playground.training.scores import score_of
from tests.course.following import Student
from tests.stand_in import picture_folder


@pytest.mark.parametrize(("name", "total"), [("street-view", 38_129_367)])
def test_info_says_untrained_and_draws_no_weights(name, total, capsys, monkeypatch):
    monkeypatch.delattr(weights, "_draw_into")
    assert main(["info", name]) == 0
    printed = capsys.readouterr().out
    assert "untrained" in printed
    assert f"{total:,}" in printed


def test_the_street_number_reader_has_six_softmaxes():
    plan = open_source("street-view").plan
    assert [plan.shapes[node.id] for node in plan.outputs] == [(5,)] + [(10,)] * 5
    assert [plan.shapes[f"pool{n}"][1] for n in range(1, 9)] == [27, 27, 14, 14, 7, 7, 4, 4]


def test_numbers_are_spelled_and_read_back():
    numbers = ["7", "07", "305"]
    targets = NumberSpelling(3).targets(numbers)
    assert targets.sum(axis=1).tolist() == [2, 3, 4]
    assert [NumberSpelling(3).read(row) for row in targets] == numbers


def test_signs_come_in_three_sets():
    dataset = Numbers(longest=5, size=40).load(seed=0)
    assert dataset.inputs.shape == (46, 3, 54, 54)
    assert [len(rows) for rows in dataset.rows.values()] == [40, 2, 4]


def test_a_number_is_right_only_as_a_whole():
    plan = open_source("street-view-narrow").plan
    vector = np.zeros(plan.size, np.float32)
    for output, choice in (("length", 1), ("digit1", 4), ("digit2", 2), ("digit3", 9)):
        plan.slots[f"{output}.bias"].view(vector)[choice] = 1
    answers = NumberSpelling(3).targets(["42", "43", "4", "429"])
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


@pytest.mark.parametrize("name", ["street-view"])
def test_the_lessons_that_only_look_can_be_finished(name, empty_hub):
    with Student(name) as student:
        student.follow(*(link for link in student.links if link.startswith(("select", "view"))))
        assert student.met == [True]


def test_a_number_is_spelt_by_its_length_and_its_digits():
    document = open_source("street-view-narrow")
    reading = reading_of(document, np.ones(document.data.schema.shape))
    names = [document.data.schema.target_names[each] for each in reading.choices]
    digits = (f"digit {place} is {digit}" for place, digit in enumerate(reading.text, 1))
    assert names == [f"length {len(reading.text)}", *digits]
