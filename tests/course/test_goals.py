import numpy as np
import pytest
from msgspec.structs import replace

from playground.course.goals import describe, verdicts
from playground.course.replay import replayed
from playground.document.lesson import Accuracy, Blank, Calculation, Loss, Output, Tried, Truth
from playground.document.options import with_options
from playground.errors import PlaygroundError
from playground.formats import nnpg
from playground.training.trainer import Trainer
from tests.course.exercises import circle_within, exercise, or_by_hand
from tests.course.following import Student


def test_a_goal_that_is_needed_once_stays_ticked():
    goals = Truth(answers=(0, 1, 1, 1), once=True), Truth(answers=(1, 1, 1, 1))
    with Student(exercise("and", *goals, Output(inputs=(0, 0), low=1, high=1))) as student:
        assert student.met == [False, False, False]
        assert "first wrong one is (0, 1)" in student.guide.verdicts[0].reason
        student.follow("weight:x1->y=1&x2->y=1&bias->y=-0.5;weight:bias->y=1")
        assert student.met == [True, True, True]
        student.bench.undo()
        student.bench.undo()
        student.settle()
        assert student.met == [True, False, False]


def test_trying_counts_only_in_a_run_that_is_long_enough():
    goals = (
        Tried(option="batch_size", values=("10", "50"), epochs=2),
        Tried(option="select", values=("h1[2]", "bias->y")),
    )
    with Student(exercise("circle", *goals)) as student:
        student.follow("train:2;reset;set:batch_size=50;train:1;select:h1[2]")
        assert [each.reason for each in student.guide.verdicts] == [
            "Still to do: train for 2 epochs with batch size set to 50.",
            "Still to do: select bias→y.",
        ]
        student.follow("train:1;select:bias->y")
        assert student.guide.finished


def test_the_first_wrong_cell_is_named():
    with Student(or_by_hand()) as student:
        student.type({"2: sum y": "−0,3", "2: output y": "1", "2: change x2->y": "0.21"})
        assert student.guide.verdicts[0][1:] == (
            "1 of 3 are right. The first wrong cell is the output of y in row 2.",
            1 / 3,
        )
        student.type({"2: output y": "0", "2: change x2->y": "0.205"})
        assert student.guide.finished


def test_an_outputs_delta_comes_before_a_hidden_units():
    goal = Calculation(blanks=(Blank(1, "delta h1"), Blank(1, "delta y1")))
    assert "Δ of y1 in row 1" in verdicts(exercise("backprop-by-hand", goal))[0].reason


@pytest.mark.parametrize(
    ("source", "goal", "reason"),
    [
        ("circle", Accuracy(least=0, most_units=5), "6 hidden units"),
        ("circle", Accuracy(least=0, using={"activation": "relu"}), "Set activation to “relu”"),
        ("circle", Accuracy(least=0, least_off=2), "0 of 2 units"),
        ("circle", Truth(answers=(0, 1, 1, 0)), "no truth table"),
        ("circle", Output(inputs=(1,), low=-9, high=9), "does not fit"),
        ("sine", Accuracy(least=0), "no accuracy"),
        ("and", Loss(most=9, on="test"), "no test set"),
        ("and", Calculation(blanks=(Blank(1, "sum q"),)), "no number for the sum of q"),
    ],
)
def test_an_unmet_term_is_explained(source, goal, reason):
    (verdict,) = verdicts(exercise(source, goal))
    assert not verdict.met
    assert reason in verdict.reason


@pytest.mark.parametrize("options", [{}, {"patience": 2, "learning_rate": 3, "optimizer": "adam"}])
def test_a_replay_gives_the_very_weights(options):
    start = with_options(circle_within(50), {"epochs": 30, **options})
    halfway = Trainer(start)
    halfway.advance(7)
    for run in (Trainer(start).finish(), halfway.document()):
        again = replayed(run, 50, lambda: None)
        assert np.array_equal(again.weights.vector, run.weights.vector)


def test_a_lesson_survives_its_file_and_a_false_lock_is_refused(tmp_path):
    document, path = circle_within(50, text="Zoë\n[go](train)"), tmp_path / "a.nnpg"
    nnpg.save(document, path)
    assert nnpg.load(path).lesson == document.lesson
    path.write_text(path.read_text("utf-8").replace('"batch_size"]', '"batch"]'), "utf-8")
    with pytest.raises(PlaygroundError, match="cannot lock “batch”"):
        nnpg.load(path)


def test_goals_describe_themselves():
    (goal,) = circle_within(50).lesson.goals
    assert describe(goal) == "Reach 95% test accuracy with at most 8 hidden units within 50 epochs"
    assert describe(replace(goal, text="Mine")) == "Mine"


def test_links_still_work_after_judging_has_failed(monkeypatch):
    def fail(*_, **__):
        raise MemoryError

    with Student(exercise("and", Truth(answers=(0, 1, 1, 1)))) as student:
        monkeypatch.setattr("playground.live.guide.verdicts", fail)
        with pytest.raises(MemoryError):
            student.follow("weight:x1->y=5")
        student.follow("view:truth;view:matrix")
        assert student.asked == [("view", "truth"), ("view", "matrix")]


def test_judging_a_goal_that_names_a_share_does_not_speak_of_starting_afresh(caplog):
    goal = Tried(option="test_share", values=("0.2", "0.5"))
    document = Trainer(exercise("iris", goal), 1).finish()
    assert verdicts(document)[0].score == 0.5
    assert not caplog.text
