"""Files as users hold them. They are never saved again: when a test here fails, fix the reader."""

import json
from pathlib import Path

import numpy as np
import pytest

import playground

FOLDER = Path(__file__).parent / "version_1"
EXPECTED = json.loads((FOLDER / "expected.json").read_text())
SETS = json.loads((FOLDER / "sets.json").read_text())


@pytest.mark.parametrize("name", EXPECTED)
def test_it_answers_and_trains_on_from_inside_its_epoch(name):
    network, expected = playground.load(FOLDER / f"{name}.nnpg"), EXPECTED[name]
    assert (network.document.epoch, network.document.run.position) == (1, expected["position"])
    labels, outputs = network.predict(expected["inputs"])
    assert labels == expected["labels"]
    assert np.allclose(outputs, expected["outputs"], atol=1e-6)
    network.train(2)
    assert network.evaluate()["train"].loss == pytest.approx(expected["loss_two_epochs_on"], 1e-4)


def test_a_lesson_keeps_its_goal(command):
    (mark,) = command("check", FOLDER / "lesson.nnpg", status=1)
    assert "no goal" not in mark["reason"]
    assert playground.load(FOLDER / "lesson.nnpg").document.lesson.goals


@pytest.mark.parametrize("name", SETS)
def test_its_sets_stay_although_they_part_copies_and_ignore_dates(name, tmp_path):
    playground.load(FOLDER / f"{name}.nnpg").save(tmp_path / "again.nnpg")
    assert json.loads((tmp_path / "again.nnpg").read_text())["version"] == 2
    for path in (FOLDER / f"{name}.nnpg", tmp_path / "again.nnpg"):
        network = playground.load(path)
        assert "".join(map(str, network.document.dataset.membership)) == SETS[name]["sets"]
        assert network.evaluate()["test"].loss == pytest.approx(SETS[name]["test_loss"], 1e-5)
        assert network.set(test_share=0.5).document.run is None
