"""Other data, put into the terms of a network that already has its inputs and classes."""

import dataclasses

import numpy as np
from msgspec.structs import replace

from playground.data.dataset import TEST, Dataset, Schema
from playground.data.guessing import find_column, plain_name
from playground.data.importing import rows_as_pictures
from playground.data.preprocessing import answers_of, codes_among, inputs_of, raw_inputs
from playground.data.reading.arrays import as_pictures
from playground.data.reading.found import FoundTable, listed, quoted, rows_named
from playground.data.sheet import TEXT, Column, Sheet
from playground.data.sources import Pictures
from playground.errors import PlaygroundError, SettingError
from playground.graph.kinds import shape_text
from playground.nn.arrays import Array
from playground.numerals import count


def _input_places(found: FoundTable, schema: Schema, target: int | None) -> list[int]:
    """The place of each input column: by name or, if the names say nothing, by order."""
    names = found.sheet.names
    wanted = [feature.name for feature in schema.tabulated().features]
    places = [_place(names, name) for name in wanted] if found.named else []
    if places and None not in places:
        if target is not None and target in places:
            raise SettingError(
                f"{quoted(names[target])} cannot be the target: it is one of the network's inputs."
            )
        return [place for place in places if place is not None]
    missing = [quoted(name) for name, place in zip(wanted, places, strict=False) if place is None]
    made_up = all(plain_name(name).rstrip("0123456789 ") in ("x", "column") for name in wanted)
    if missing and not made_up:
        raise PlaygroundError(
            f"The table lacks the column{'s' * (len(missing) > 1)} {listed(missing)}. "
            f"It has {listed(list(map(quoted, names)), 12)}."
        )
    if len(names) == len(wanted):
        return list(range(len(names)))
    # Without a header, a file laid out like the one that was trained on has the same names.
    alike = not found.named and all(name in names for name in (*wanted, *schema.target_names))
    if alike and (target is None or names[target] not in wanted):
        return [names.index(name) for name in wanted]
    if len(names) != len(wanted) + len(schema.target_names):
        raise PlaygroundError(
            f"The network takes {count(len(wanted), 'column')}, but the table has {len(names):,}, "
            "and no names that say which to use."
        )
    if target is None:
        target = _likely_answers(found.sheet, schema)
    return [place for place in range(len(names)) if place != target][: len(wanted)]


def raw_examples(
    found: FoundTable, schema: Schema, target: str | None = None
) -> tuple[Array, list[str]]:
    """A table's rows as raw inputs, and remarks on what had to be filled in.

    `target` is the column of answers to pass over, if the table has one.
    """
    if schema.pictures:
        return _pixel_rows(found, schema, target)[0], []
    names, fitted, schema = found.sheet.names, bool(schema.features), schema.tabulated()
    spare = len(names) > len(schema.features) and target not in schema.target_names
    given = find_column(names, target) if target and spare else None
    sheet = _renamed(found.sheet, schema, _input_places(found, schema, given), [])
    raw = raw_inputs(sheet, schema)
    return (raw if fitted else np.nan_to_num(raw)), _input_notes(found, sheet, schema)


def matched_table(
    found: FoundTable, schema: Schema, target: str | None
) -> tuple[FoundTable, Schema]:
    """The table with the network's column names and uses, and the schema that prepares it."""
    names, schema = found.sheet.names, schema.tabulated()
    given = None if target is None else find_column(names, target)
    inputs = _input_places(found, schema, given)
    others = [place for place in range(len(names)) if place not in inputs]
    targets = [given] if given is not None else [_place(names, n) for n in schema.target_names]
    if len(others) == len(schema.target_names) and not set(targets) <= set(others):
        targets = list(others)
    if not set(targets) <= set(others) or len(targets) != len(schema.target_names):
        wanted = listed(list(map(quoted, schema.target_names)))
        raise PlaygroundError(f"The table has no column {wanted} with the right answers.")
    places = [place for place in targets if place is not None]
    sheet = _renamed(found.sheet, schema, inputs, places)
    notes = _input_notes(found, sheet, schema)
    schema = _with_class_names(schema, sheet, places[0], notes)
    answered = answers_of(sheet, schema)[1]
    if not answered.any():
        known = listed(schema.classes) or "numbers"
        raise PlaygroundError(f"None of the table's answers is one of the network's: {known}.")
    if not answered.all():
        rows = rows_named(found.row_numbers[~answered])
        notes.append(f"Left out, as the answer is blank or a class that the network lacks: {rows}.")
        sheet = Sheet(sheet.columns, sheet.cells[answered])
        sets = None if found.membership is None else found.membership[answered]
        found = dataclasses.replace(found, row_numbers=found.row_numbers[answered], membership=sets)
    return dataclasses.replace(found, sheet=sheet, notes=(*found.notes, *notes)), schema


def matched_pictures(found: FoundTable | Pictures, schema: Schema, target: str | None) -> Pictures:
    if isinstance(found, Pictures):
        column = Column("class", words=np.array(found.classes, TEXT))
        pictures, labels = found, Sheet((column,), found.answers[:, None].astype(float))
    else:
        inputs, label = _pixel_rows(found, schema, target)
        if label is None:
            raise PlaygroundError("The table has no column with the right answers.")
        labels = Sheet((found.sheet.columns[label],), found.sheet.cells[:, [label]])
        blank = np.zeros(len(inputs), int)
        pictures = Pictures(classes=schema.classes, inputs=inputs, answers=blank, notes=found.notes)
    if pictures.inputs.shape[1:] != schema.shape:
        raise PlaygroundError(
            f"The network takes inputs shaped {shape_text(schema.shape)}, but these pictures are "
            f"{shape_text(pictures.inputs.shape[1:])}."
        )
    notes = list(pictures.notes)
    schema = _with_class_names(schema, labels, 0, notes)
    answers = codes_among(schema.classes, labels, 0)
    if (answers < 0).any():
        unknown = quoted(str(labels.value(int(answers.argmin()), 0)))
        raise PlaygroundError(
            f"The network has no class {unknown}, but {listed(schema.classes, 12)}."
        )
    return replace(pictures, classes=schema.classes, answers=answers, notes=tuple(notes))


def as_test_set(
    found: FoundTable | Pictures, schema: Schema, target: str | None
) -> tuple[Dataset, tuple[str, ...]]:
    """All of the data as test examples, prepared as the network's own were, and notes on it."""
    if schema.pictures or isinstance(found, Pictures):
        pictures = matched_pictures(found, schema, target)
        membership = np.full(len(pictures.answers), TEST, np.uint8)
        return Dataset(
            pictures.schema, pictures.inputs, pictures.answers, membership
        ), pictures.notes
    found, schema = matched_table(found, schema, target)
    answers, _ = answers_of(found.sheet, schema)
    membership = np.full(len(answers), TEST, np.uint8)
    return Dataset(schema, inputs_of(found.sheet, schema), answers, membership), found.notes


def _place(names: list[str], name: str) -> int | None:
    if name in names:
        return names.index(name)
    squeezed = [plain_name(each).replace(" ", "") for each in (name, *names)]
    return squeezed.index(squeezed[0], 1) - 1 if squeezed[0] in squeezed[1:] else None


def _likely_answers(sheet: Sheet, schema: Schema) -> int:
    """Of the last column and the first, the one that holds more of the network's classes."""
    ends = (len(sheet.columns) - 1, 0)

    def classes_held(place: int) -> tuple[int, int]:
        codes = codes_among(schema.classes, sheet, place)
        return len(np.unique(codes[codes >= 0])), int((codes >= 0).sum())

    return max(ends, key=classes_held)


def _pixel_rows(found: FoundTable, schema: Schema, target: str | None) -> tuple[Array, int | None]:
    """Each row as a picture, and the place of the label if there is one."""
    sheet, label = found.sheet, None
    if len(sheet.columns) == schema.size + 1:
        label = find_column(sheet.names, target) if target else _likely_answers(sheet, schema)
    elif len(sheet.columns) != schema.size:
        raise PlaygroundError(
            f"The network takes pictures of {schema.size:,} values, but the table has "
            f"{count(len(sheet.columns), 'column')}."
        )
    pixels = np.column_stack([sheet.numbers(p) for p in range(len(sheet.columns)) if p != label])
    if (blank := np.isnan(pixels).any(axis=1)).any():
        raise PlaygroundError(f"A pixel is missing in {rows_named(found.row_numbers[blank])}.")
    return as_pictures(rows_as_pictures(pixels, schema.shape)), label


def _renamed(sheet: Sheet, schema: Schema, inputs: list[int], targets: list[int]) -> Sheet:
    taken = {*(feature.name for feature in schema.features), *schema.target_names}
    columns = [
        replace(
            c,
            name=c.name + " (unused)" * (c.name in taken),
            use="unused",
            reason="the network does not take it",
        )
        for c in sheet.columns
    ]
    for place, feature in zip(inputs, schema.features, strict=True):
        columns[place] = Column(
            feature.name, "input", bool(feature.categories), words=columns[place].words
        )
    for place, name in zip(targets, schema.target_names, strict=False):
        columns[place] = Column(name, "target", bool(schema.classes), words=columns[place].words)
    return Sheet(tuple(columns), sheet.cells)


def _with_class_names(schema: Schema, sheet: Sheet, place: int, notes: list[str]) -> Schema:
    """Classes that the network knows only by number stand for the data's, in their order."""
    if not schema.classes:
        return schema
    names, codes = sheet.categories(place)
    numbered = schema.classes == tuple(map(str, range(len(names))))
    if not numbered or (codes_among(schema.classes, sheet, place)[codes >= 0] >= 0).all():
        return schema
    notes.append(f"The network's classes {listed(schema.classes)} stand for {listed(names)}.")
    return replace(schema, classes=tuple(names))


def _input_notes(found: FoundTable, sheet: Sheet, schema: Schema) -> list[str]:
    notes, places = [], {name: place for place, name in enumerate(sheet.names)}
    for feature in schema.features:
        place, name = places[feature.name], quoted(feature.name)
        blank = np.isnan(sheet.cells[:, place])
        if feature.categories:
            odd = ~blank & (codes_among(feature.categories, sheet, place) < 0)
            fault, filling = "a category that training never saw", "none of the categories"
        else:
            odd = ~blank & np.isnan(sheet.numbers(place))
            fault, filling = "not a number", f"the mean, {feature.mean:.4g}"
        if odd.any():
            value = quoted(str(sheet.value(int(odd.argmax()), place)))
            rows = rows_named(found.row_numbers[odd])
            notes.append(f"In {name}, {value} is {fault} ({rows}). It counts as {filling}.")
        if blank.any():
            rows = rows_named(found.row_numbers[blank])
            notes.append(f"{name} is blank in {rows}. It counts as {filling}.")
    return notes
