"""Examples as points: the class gives shape and colour, and the set gives the style."""

from collections.abc import Callable

import numpy as np
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QToolButton

from playground.arrays import Array
from playground.data.dataset import SETS, Dataset
from playground.explain.spaces.boundary import target_range
from playground.ui.chart.legend import Key
from playground.ui.chart.marks import SET_STYLES, Mark, draw_marks
from playground.ui.colours import class_colour, ramp_colour, signed_stops, tinted
from playground.ui.theme import theme
from playground.ui.widgets.controls import tool_button

MOST_CLASS_KEYS = 10
VALUE_STEPS = 16
LOUD_MISTAKES = 40


def draw_examples(
    painter: QPainter,
    dataset: Dataset,
    rows: Array,
    pixels: Array,
    target: int | None = 0,
    scale: float = 1,
) -> None:
    """In regression, points take the colour of one target or, given None, a plain one."""
    if dataset.schema.classes:
        groups = dataset.answers[rows].astype(int)
    elif target is None:
        groups = np.zeros(len(rows), int)
    else:
        shares = np.interp(dataset.answers[rows, target], target_range(dataset, target), (0, 1))
        groups = (shares * VALUE_STEPS).round().astype(int)
    radius = scale * point_radius(len(rows))
    kinds = dataset.membership[rows].astype(int) + len(SETS) * groups
    for kind in sorted(np.unique(kinds).tolist(), key=lambda kind: -(kind % len(SETS))):
        group, style = kind // len(SETS), SET_STYLES[kind % len(SETS)]
        if dataset.schema.classes:
            mark = Mark(class_colour(group).name(), style, group, radius)
        elif target is None:
            mark = Mark(theme().positive, style, 0, radius)
        else:
            mark = Mark(ramp_colour(group / VALUE_STEPS, value_stops()), style, 0, radius)
        draw_marks(painter, mark, pixels[kinds == kind])


def draw_mistakes(painter: QPainter, pixels: Array, among: int) -> None:
    """Rings to go around those of so many examples that the network gets wrong."""
    colour = QColor(theme().danger)
    # A last few mistakes should catch the eye, but hundreds must not hide the picture.
    colour.setAlphaF(round(min(max(LOUD_MISTAKES / max(len(pixels), 1), 0.3), 1), 1))
    radius = point_radius(among) * 1.3 + 1.4
    draw_marks(painter, Mark(colour.name(QColor.NameFormat.HexArgb), "ring", radius=radius), pixels)


def example_toggles(changed: Callable[[], object]) -> tuple[QToolButton, QToolButton]:
    return (
        tool_button("set-all", "Also show the tuning and test examples", changed, True),
        tool_button(
            "circle-double", "Ring the examples that the network gets wrong", changed, True
        ),
    )


def value_stops() -> tuple[str, ...]:
    """As the signed colours, but a point whose value is zero must not vanish."""
    negative, _, positive = signed_stops()
    return negative, tinted(theme().muted, 0.45), positive


def point_radius(points: int) -> float:
    radius = 6.0 if points <= 16 else 4.0 if points <= 150 else 3.4 if points <= 700 else 2.5
    return radius * theme().zoom


def example_keys(dataset: Dataset, all_sets: bool, rings: bool) -> list[Key]:
    classes = dataset.schema.classes
    keys = [Key("Class")] if classes else []
    for number, name in enumerate(classes[:MOST_CLASS_KEYS]):
        keys.append(Key(name, Mark(class_colour(number).name(), shape=number)))
    if len(classes) > MOST_CLASS_KEYS:
        keys.append(Key(f"and {len(classes) - MOST_CLASS_KEYS} more"))
    keys += [Key("wrong", Mark(theme().danger, "ring", radius=5))] * bool(classes and rings)
    sets = [
        Key(name, Mark(theme().muted, style))
        for name, style in zip(SETS, SET_STYLES, strict=True)
        if len(dataset.rows[name])
    ]
    if all_sets and len(sets) > 1:
        return [*keys, Key("Set"), *sets]
    return keys or [Key("example", Mark(theme().positive))]
