import pytest

from playground.course.text import page_of
from playground.formats import nnpg
from playground.formats.examples import example_paths
from tests.course.following import Student

LANDMARKS = {"rbf", "kohonen", "kohonen-digits", "alvinn", "face-detector"}


@pytest.mark.parametrize("name", sorted(LANDMARKS & example_paths().keys()))
def test_following_the_links_reaches_every_goal(name):
    with Student(name) as student:
        assert not page_of(student.document.lesson).mistakes
        assert not any(student.met)
        student.follow(*student.links)
        for action in student.asked:
            student.guide.saw(action.verb, action.argument)
        student.settle()
        assert all(student.met)


@pytest.mark.parametrize("name", example_paths())
def test_no_bundled_goal_is_judged_on_a_test_set(name):
    lesson = nnpg.load(example_paths()[name]).lesson
    assert "test" not in [getattr(goal, "on", "") for goal in (lesson.goals if lesson else ())]
