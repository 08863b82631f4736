"""What the window says, and keeps quiet about, while a lesson is open."""

from msgspec.structs import replace

from playground.document.checks import problems
from playground.formats.opening import open_source
from tests.ui.driving import settle, wait_for_training


def test_a_failure_is_diagnosed_only_outside_lessons(open_window, qtbot):
    lesson = open_source("lesson-xor-fails")
    for document in (lesson, replace(lesson, lesson=None)):
        window = open_window(document)
        window.bench.train(50)
        wait_for_training(qtbot, window)
        assert window.desk.notice.isHidden() == (document is lesson)
    window.bench.train(1)  # however training starts, the last diagnosis goes
    assert window.desk.notice.isHidden()
    settle(window)


def test_the_figures_show_the_set_that_the_goal_is_judged_on(open_window):
    figures = open_window("lesson-early-stopping").desk.transport.figures
    assert [name for name, each in figures.loss.items() if each.isVisible()] == ["train", "tuning"]


def test_hidden_step_units_draw_no_warning_where_nothing_learns():
    lesson = open_source("lesson-hidden-xor")
    assert not problems(lesson)
    assert problems(replace(lesson, lesson=None))
