"""Finding out whether a table's rows are in date order, forwards or backwards."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from playground.arrays import Array
from playground.data.sheet import Sheet, by_word

FEWEST_DATES = 5
# Of the steps from one date to the next, this share must go one way. That leaves room for a late
# entry, and for one series after another.
IN_ORDER = 0.9
MOSTLY = 0.9  # of a column must be dates
YEAR_1000 = -354_285  # in days since 1970. Anything earlier is a range or a code, such as 5-14

DATE_NAME = r"(?i)(.*[\W_])?(date|datetime|time.?stamp|datum|fecha|year|yr|jahr)([\W_](?!s|of).*)?"
# These may also run in circles, so they count only if they never turn back.
COUNTER_NAME = r"(?i)(time|day|week|month|quarter|hour|period|t|dt|ts|\w+[_ ]at)( ?[(\[].*)?"
LOOKS_DATED = r".*(\d[-/.: ]\w|[a-zA-Z][-. ]+\d).*"
CLOCK = r"(?i)T?(\d{1,2}):(\d\d)(?::(\d\d(?:\.\d+)?))? ?([ap]m)?.*"
WEEKDAY = r"(?i)^(mon|tue|wed|thu|fri|sat|sun)[a-z]*"
# Without punctuation. Only the order counts, so weeks pass for days and quarters for months.
# A month gets " 1" added, as its first day.
DAY_FORMS = (
    "%Y %m %d", "%d %m %y", "%m %d %y", "%d %m %Y", "%m %d %Y",
    "%d %B %y", "%d %B %Y", "%B %d %Y", "%Y %B %d", "%Y W%j",
)  # fmt: skip
MONTH_FORMS = ("%Y %m", "%m %Y", "%B %y", "%B %Y", "%Y %B", "%Y Q%m", "%YQ%m", "Q%m %Y")


class Dates(NamedTuple):
    column: str
    ranks: Array  # 0 for the rows of the earliest date, 1 for those of the next, and so on


def dates_of(sheet: Sheet) -> Dates | None:
    """Of all readings of all columns, the one that is most in order, and then the finest."""
    best, found = (0.0, 0), None
    for name, times, needed in _readings(sheet):
        filled = ~np.isnan(times)
        steps = np.diff(times[filled])
        if not (steps.any() and filled.mean() >= MOSTLY):
            continue
        order = max(np.mean(steps[steps != 0] > 0), np.mean(steps[steps != 0] < 0))
        if order >= needed:  # a row without a date takes that of the row before
            dates, ranks = np.unique(times[filled], return_inverse=True)
            if len(dates) >= FEWEST_DATES and (order, len(dates)) > best:
                best, found = (order, len(dates)), Dates(name, ranks[(filled.cumsum() - 1).clip(0)])
    return found


def _readings(sheet: Sheet) -> Iterator[tuple[str, Array, float]]:
    """A column's name, what times it may hold, and how much in order they must be."""
    columns = zip(sheet.columns, sheet.cells.T, strict=True)
    numbers = {column.name.lower(): cells for column, cells in columns if not column.has_words}
    inputs = [sheet.columns[place] for place in sheet.places("input")]
    for column, cells in zip(sheet.columns, sheet.cells.T, strict=True):
        name = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", column.name)
        if column.use == "target" or inputs == [column]:  # time alone gives a curve to be traced
            continue
        if len(words := column.words):
            if re.fullmatch(LOOKS_DATED, words[len(words) // 2]):
                for days in _days(words.tolist()):
                    yield column.name, by_word(days, cells), IN_ORDER
        elif re.fullmatch(DATE_NAME, name):
            yield column.name, cells, IN_ORDER
            if name.lower() == "year" and "month" in numbers:
                days = (cells * 12 + numbers["month"]) * 31 + numbers.get("day", 0)
                yield column.name, days, IN_ORDER
        elif re.fullmatch(COUNTER_NAME, name):
            yield column.name, cells, 1.0


def _days(words: list[str]) -> Iterator[Array]:
    """The words as days since 1970, in each form that they may have. NaN where they do not."""
    import polars as pl  # only now, because start-up spares it

    texts = pl.Series(words)
    clock = texts.str.extract_groups(CLOCK).struct.unnest()
    hours, minutes, seconds = (each.cast(float, strict=False) for each in clock.get_columns()[:3])
    afternoon = clock.to_series(3).str.to_lowercase() == "pm"
    hours = (hours % 12 + 12 * afternoon.cast(float)).fill_null(hours)
    time_of_day = (hours / 24 + minutes / 1_440 + seconds.fill_null(0) / 86_400).to_numpy()
    days = texts.str.replace(CLOCK, "").str.replace(WEEKDAY, "")
    days = days.str.replace(r"(\d)(st|nd|rd|th)\b", "$1").str.replace(r"(?i)\bsept\b", "Sep")
    days = days.str.replace_all(r"[\W_]+", " ").str.strip_chars()
    if (days == "").all():
        yield time_of_day
    for forms, dated, ending in ((DAY_FORMS, days, ""), (MONTH_FORMS, days + " 1", " %d")):
        for form in forms:
            if dated.head(100).str.to_date(form + ending, strict=False).count():
                dates = dated.str.to_date(form + ending, strict=False).cast(float).to_numpy()
                yield np.where(dates > YEAR_1000, dates, np.nan) + np.nan_to_num(time_of_day)
