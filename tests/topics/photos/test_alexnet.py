import pytest

import playground
from playground.cli import main
from playground.engine import weights
from tests.course.following import Student
from tests.stand_in import picture_folder


@pytest.mark.parametrize(("name", "total"), [("alexnet", 60_965_224)])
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


@pytest.mark.parametrize("name", ["alexnet", "resnet18"])
def test_the_lessons_that_only_look_can_be_finished(name, empty_hub):
    with Student(name) as student:
        student.follow(*(link for link in student.links if link.startswith(("select", "view"))))
        assert student.met == [True]
