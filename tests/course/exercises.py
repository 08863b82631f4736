"""Exercises and hand-ins to test with."""

from msgspec.structs import replace

from playground.document.lesson import Accuracy, Blank, Calculation, Lesson, Work
from playground.document.options import with_options
from playground.formats.opening import open_source
from playground.training.trainer import Trainer

# The perceptron's second step on OR: it misses (0, 1), so w₂ grows by the learning rate.
OR_BLANKS = (Blank(2, "sum y"), Blank(2, "output y"), Blank(2, "change x2->y"))


def exercise(source, *goals, text="", **parts):
    lesson = Lesson(text=tuple(text.splitlines()), goals=goals, **parts)
    return replace(open_source(source), lesson=lesson, subject="")


def circle_within(epochs, **parts):
    goal = Accuracy(least=0.95, on="test", most_units=8, most_epochs=epochs)
    return exercise("circle", goal, **{"lock": ("data", "batch_size"), "hand_in": True} | parts)


def or_by_hand(**parts):
    return exercise("or-learning", Calculation(blanks=OR_BLANKS), hand_in=True, **parts)


def solved(document, epochs, student="Student", **options):
    trained = Trainer(replace(with_options(document, options), start=None), epochs).finish()
    return replace(trained, work=Work(student=student))
