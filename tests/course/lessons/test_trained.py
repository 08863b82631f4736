import pytest

from tests.course.lessons.reader import reading
from tests.course.lessons.walks import WALKS

SLOW = ("encoder", "weight-decay")  # their 10,000 epochs or more run with the benchmark
QUICK = [name for name in WALKS if name not in SLOW]


@pytest.mark.parametrize("name", QUICK)
def test_the_lesson_does_what_it_says(name):
    with reading(name) as student:
        WALKS[name](student)
