"""What was made of the user's data, in the words that the preview and the commands share."""

from typing import NamedTuple

import numpy as np

from playground.data.dataset import Dataset, Schema
from playground.data.guessing import CONSTANT
from playground.data.reading.found import listed
from playground.data.sheet import Sheet
from playground.data.sources import Pictures, Source, Tabular
from playground.numerals import count, format_number

USES = {"input": "input", "target": "target", "unused": "left out"}


class ColumnSummary(NamedTuple):
    column: str
    use: str
    type: str
    details: str


def headline(dataset: Dataset) -> str:
    """The examples, the task and the sets."""
    schema, examples = dataset.schema, len(dataset.answers)
    if schema.pictures:
        channels, height, width = schema.shape
        look = "grey" if channels == 1 else "colour"
        what = f"{count(examples, 'picture')} of {width}×{height}, {look}"
    else:
        what = f"{count(examples, 'row')}, giving {count(schema.size, 'input')}"
    targets = listed([f"“{name}”" for name in schema.target_names])
    task = schema.spelling.task if schema.spelling else f"Regression: predict {targets}"
    if schema.classes:
        into = f"{count(len(schema.classes), 'class', 'classes')} ({listed(schema.classes, 10)})"
        task = f"Classification{'' if schema.pictures else ' of ' + targets} into {into}"
    sets = ", ".join(f"{len(rows):,} {name}" for name, rows in dataset.rows.items())
    return f"{what}: {sets}.\n{task}."


def notes_of(source: Source) -> tuple[str, ...]:
    notes = source.notes if isinstance(source, Tabular | Pictures) else ()
    if isinstance(source, Tabular) and (last := source.sheet.columns[-1]).reason == CONSTANT:
        notes += (f"The last column, “{last.name}”, has one value only, so it cannot be learned.",)
    if isinstance(source, Tabular) and source.dated_by and source.test_share:
        order = f"The rows are a series in the order of “{source.dated_by}”"
        return (*notes, f"{order}, so the earliest train and the latest test.")
    return notes


def column_summaries(sheet: Sheet, schema: Schema | None) -> list[ColumnSummary]:
    """`schema` is what was fitted to the sheet, if anything could be."""
    fitted = {each.name: each for each in (schema.features + schema.targets if schema else ())}
    blanks = np.isnan(sheet.cells).sum(axis=0)
    summaries = []
    for place, column in enumerate(sheet.columns):
        feature, details = fitted.get(column.name), ""
        if column.use == "unused":
            details = column.reason
        elif column.categorical:
            names = sheet.categories(place)[0]
            details = listed(names, 4)
            if feature and (rest := len(set(names) - set(feature.categories))):
                details += f"; {rest:,} too rare to get an input"
        elif feature:
            mean, deviation = (format_number(x, 4) for x in (feature.mean, feature.deviation))
            details = f"mean {mean}, deviation {deviation}"
        if blanks[place] and column.use == "input":
            filling = "as no category" if column.categorical else "filled with the mean"
            details += f"; {count(int(blanks[place]), 'blank')} {filling}"
        kind = "category" if column.categorical else "number"
        summaries.append(
            ColumnSummary(column.name, USES[column.use], kind, details.removeprefix("; "))
        )
    return summaries
