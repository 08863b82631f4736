import pytest

from playground.course.text import page_of
from playground.formats.examples import course
from playground.formats.opening import open_source


@pytest.mark.parametrize("name", [lesson.name for lesson in course()])
def test_a_lesson_has_a_formula_a_subject_and_no_picked_seed(name):
    document = open_source(name)
    page = page_of(document.lesson)
    assert not page.mistakes
    widths = [figure.width for figure in page.figures if not isinstance(figure, bytes)]
    assert 0 < max(widths) < 210  # or a projector's column shrinks its indices under 10 pixels
    assert document.subject in document.lesson.views
    assert document.seed == 0


@pytest.mark.parametrize(
    "words", ["chain rule", "validation", "logits", "regularisation", "kernel", "feature map"]
)
def test_the_course_teaches_the_fields_words(words):
    assert any(words in lesson.text.casefold() for lesson in course())
