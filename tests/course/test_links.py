import numpy as np
import pytest

from playground.course.actions import VERBS, actions_in
from playground.course.text import page_of
from playground.document.lesson import Lesson, Tried
from playground.errors import PlaygroundError
from playground.graph.model import WeightRef
from playground.live.pace import Speed
from playground.training.trainer import Trainer
from tests.course.exercises import circle_within, exercise, or_by_hand
from tests.course.following import Student


@pytest.mark.parametrize(
    "markdown",
    [
        "![a](picture.png)",
        "![a](https://example.invalid/a.png)",
        "<img src='a.png'> <a href='train'>a</a> <style>p {}</style>",
        "[a](https://example.invalid) <https://example.invalid>",
        "[a](file:///notes.txt) [b](../other.nnpg) [c](open:../other) [d](open:a.nnpg)",
        "[a][1]\n\n[1]: https://example.invalid",
    ],
)
def test_nothing_outside_the_lesson_takes_effect(markdown):
    page = page_of(Lesson(text=(markdown,)))
    assert not page.links
    assert not any(tag in page.html for tag in ("<img", "<a", "</a", "<style"))


def test_links_keep_their_arrows_and_brackets():
    page = page_of(Lesson(text=("[a](trian) [b](weight:x1->h1[2]=1&bias->y=2;train:5)",)))
    assert page.links == ["weight:x1->h1[2]=1&bias->y=2;train:5"]
    assert page.html == '<p>a <a href="0">b</a></p>\n'
    assert "trian" in page.mistakes[0]


def test_each_verbs_example_is_well_formed():
    assert [actions_in(example)[0].verb for _, example in VERBS.values()] == list(VERBS)


def test_actions_wait_for_one_another():
    with Student("circle") as student:
        expected = Trainer(student.document, 3).finish().weights.vector
        student.follow("train:3;pin;reset;set:activation=relu;train:2;view:hidden")
        (pin,) = student.bench.experiments.pins
        assert np.array_equal(pin.document.weights.vector, expected)
        assert student.document.epoch == 2
        assert student.document.graph.hidden[0].activation == "relu"
        assert student.asked == [("view", "hidden")]


@pytest.mark.parametrize("speed", [Speed(1, "epoch"), Speed(1, "phase")])
def test_a_link_lets_the_run_of_the_last_one_finish(speed):
    goal = Tried(option="learning_rate", values=("0.1", "0.2", "0.3"), epochs=40)
    with Student(exercise("circle", goal)) as student:
        student.bench.set_speed(speed)
        student.guide.follow("set:epochs=40&learning_rate=0.1;train;pin")
        student.guide.follow("view:hidden")
        assert student.asked == [("view", "hidden")]  # looking need not wait
        for rate in (0.2, 0.2, 0.3):  # with a double click
            student.guide.follow(f"reset;set:learning_rate={rate};train:40;pin")
        student.settle()
        runs = [pin.document for pin in student.bench.experiments.pins]
        assert [(run.settings.learning_rate, run.epoch) for run in runs] == [
            (0.1, 40), (0.2, 40), (0.3, 40),
        ]  # fmt: skip
        assert student.met == [True]
        assert student.bench.speed == speed


def test_a_pause_link_does_not_wait():
    with Student("circle") as student:
        student.guide.follow("train:1000000;pin")
        student.follow("pause")
        assert not student.bench.experiments.pins


def test_links_edit_select_and_step():
    with Student("circle") as student:
        student.follow("weight:x1->h1[2]=1/4;off:h1[3-4];freeze:bias->y;select:h1[2];input:1,-2")
        document, focus = student.document, student.bench.selection.focus
        assert document.weights["x1->h1"][0, 1] == 0.25
        assert document.graph["h1"].off == (2, 3)
        assert not document.plan.trainable[document.plan.position(WeightRef("y.bias", (0,)))]
        assert (focus.unit, focus.probe.tolist()) == (("h1", 1), [1, -2])
        student.follow("on:h1;step:batch*3;back:batch")
        assert (student.document.run.updates, student.document.graph["h1"].off) == (2, ())


@pytest.mark.parametrize(
    "link", ["open:absent", "select:q", "off:h1[9]", "input:1", "example:9999", "set:speed=1"]
)
def test_a_refused_action_ends_its_link(link):
    with Student("circle") as student:
        with pytest.raises(PlaygroundError):
            student.follow(f"{link};train:1")
        assert student.document.run is None
        assert not student.asked


@pytest.mark.parametrize(
    ("document", "link"),
    [
        (circle_within(9), "set:batch_size=5"),
        (circle_within(9), "set:noise=0.3"),
        (circle_within(9), "set:seed=9"),
        (circle_within(9), "weight:bias->y=1"),
        (circle_within(9), "train:1;weight:bias->y=1"),
        (exercise("circle", lock=("network",)), "set:hidden=2"),
        (exercise("circle", lock=("training",)), "train:1"),
        (exercise("circle", lock=("training",)), "step:phase"),
        (or_by_hand(), "redraw"),
        (or_by_hand(), "set:learning_rate=1"),
    ],
)
def test_locks_hold_where_edits_are_applied(document, link):
    with Student(document) as student, pytest.raises(PlaygroundError, match="locked"):
        student.follow(link)


def test_what_is_not_locked_stays_free():
    with Student(circle_within(9)) as student:
        student.follow("train:1;set:learning_rate=0.1&hidden=3;redraw;train:1;reset")
        assert student.document.settings.learning_rate == 0.1
