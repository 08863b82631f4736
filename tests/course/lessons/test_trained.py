import pytest

from tests.course.lessons.reader import reading
from tests.course.lessons.walks import WALKS

QUICK = [name for name in WALKS if name != "encoder"]  # its 10,000 epochs run with the benchmark


@pytest.mark.parametrize("name", QUICK)
def test_the_lesson_does_what_it_says(name):
    with reading(name) as student:
        WALKS[name](student)
