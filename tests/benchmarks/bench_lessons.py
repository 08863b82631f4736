"""The lessons that train long, and every lesson's comparisons over ten seeds."""

import traceback

from tests.benchmarks.measuring import Row
from tests.course.lessons.digit_walks import DIGIT_WALKS
from tests.course.lessons.reader import reading
from tests.course.lessons.walks import WALKS

SEEDS = range(100, 110)  # the lessons' set-ups were chosen on others
LEAST_HELD = 9


def rows():
    for name, walk in WALKS.items():
        yield _row(name, _walked(name, walk, SEEDS), SEEDS)
    accuracies = {name: _walked(name, walk, SEEDS) for name, walk in DIGIT_WALKS.items()}
    for name, found in accuracies.items():
        figures = ", ".join(f"{accuracy:.1%}" for accuracy in found.values())
        yield _row(name, found, SEEDS, f"; tuning accuracy {figures}")
    for better, worse in (("digit-detectors", "digit-templates"), ("lenet", "digit-detectors")):
        seeds = sorted(accuracies[better].keys() & accuracies[worse].keys())
        shares = [(1 - accuracies[better][s]) / (1 - accuracies[worse][s]) for s in seeds]
        yield Row(
            f"Mistakes of `lesson-{better}`, as a share of those of `lesson-{worse}`",
            ", ".join(f"{share:.0%}" for share in shares),
            f"under 75% on {LEAST_HELD} seeds",
            sum(share < 0.75 for share in shares) >= LEAST_HELD,
        )


def _walked(name, walk, seeds):
    """What the walk gave, for each seed with which all its claims held."""
    found = {}
    for seed in seeds:
        try:
            with reading(name, seed) as student:
                result = walk(student)
            found[seed] = result
        except AssertionError:
            traceback.print_exc(limit=-1)
    return found


def _row(name, found, seeds, more=""):
    held = f"{len(found)} of {len(seeds)} seeds{more}"
    met = len(found) >= LEAST_HELD
    return Row(f"The claims of `lesson-{name}` hold", held, f"at least {LEAST_HELD}", met)
