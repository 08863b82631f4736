"""What the window says, and keeps quiet about, while a lesson is open."""

from msgspec.structs import replace

from playground.document.checks import problems
from playground.formats.opening import open_source
from playground.ui.course.reading import unbroken
from tests.ui.driving import settle, type_into, wait_for_training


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


def test_a_right_answer_leads_to_the_next_blank_and_the_table_stays_put(open_window):
    window = open_window("lesson-backprop")
    grid = window.desk.show_view("exercise").grid
    grid.setCurrentIndex(grid.cells.index(grid.sheet.down.index("in y1"), 0))
    width, visited = grid.columnWidth(0), []
    for typed in ("1.1059", "0.7", "0.7514", "-0.1385", "-0.0088"):
        grid.setFocus()
        grid.edit(grid.currentIndex(), grid.EditTrigger.AllEditTriggers, None)
        type_into(grid.indexWidget(grid.currentIndex()), typed)
        settle(window)
        visited.append(grid.sheet.down[grid.currentIndex().row()])
    assert visited == ["O y1", "O y1", "Δ y1", "Δ h1", "w h1→y1"]
    assert grid.viewport().rect().intersects(grid.visualRect(grid.currentIndex()))
    assert grid.columnWidth(0) == width


def test_a_line_never_ends_inside_a_pair_or_a_size():
    kept = unbroken("Feed (0, 1) to 2 × 2 windows (which are small)").split(" ")
    assert len(kept) == 8


def test_the_figures_show_the_set_that_the_goal_is_judged_on(open_window):
    figures = open_window("lesson-early-stopping").desk.transport.figures
    assert [name for name, each in figures.scores.items() if each.isVisible()] == [
        "train",
        "tuning",
    ]


def test_hidden_step_units_draw_no_warning_where_nothing_learns():
    lesson = open_source("lesson-hidden-xor")
    assert not problems(lesson)
    assert problems(replace(lesson, lesson=None, hand_set=False))


def test_the_table_asks_for_no_delta_before_those_that_it_needs(open_window):
    sheet = open_window("lesson-backprop").desk.show_view("exercise").grid.sheet
    columns = [line[0].place.column for line in sheet.cells]
    deltas = [name for name in columns if name.startswith("delta")]
    assert deltas == ["delta y2", "delta y1", "delta h2", "delta h1"]
    assert columns.index("output y2") < columns.index("delta y2") < columns.index("weight h1->y1")
