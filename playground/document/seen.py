"""Weights remember the examples that shaped them, so that none of those is held back for a score.

An example may move from the test set to the tuning set and on to the training set, but never
back while the weights last. Nothing is noted during training: the sets say what is being learned,
and are only written down when they are about to change.
"""

import logging

import numpy as np
from msgspec.structs import replace

from playground.arrays import Array
from playground.data.dataset import TEST
from playground.data.identity import combined, fingerprints_by, occurrences
from playground.data.preprocessing import without_rare_categories
from playground.data.sources import Curve, Points, Rows, Source, Tabular, dataset_of, identities_of
from playground.data.splits import leaks
from playground.document.document import Document
from playground.document.run import Run, Seen
from playground.errors import PlaygroundError
from playground.numerals import count

_NOTHING = Seen(np.empty(0, np.uint64), np.empty(0, np.uint8), np.empty(0, np.uint8))


def from_seed(document: Document) -> Document:
    """With no weights but those that follow from the seed."""
    return replace(document, start=None, start_seen=None, hand_set=False, run=None)


def with_fair_sets(document: Document, data: Source) -> Document:
    """Settle the data in sets that respect what the weights have seen, or else start afresh."""
    seed, run = document.seed, document.run
    if not (run or document.start_seen) or (data.fixed_sets and type(data) is type(document.data)):
        return replace(document, data=data.settled(seed, refit=document.pristine))
    seen = _seen_among(document, data, seed)
    settled = data.settled(seed, False, seen.rows)
    if leaked := leaks(dataset_of(settled, seed).membership, seen.rows):
        afresh = with_fair_sets(replace(document, run=None) if run else from_seed(document), data)
        if afresh.start_seen or not (run and document.start_seen):  # or it was said already
            logging.getLogger("playground").warning(_afresh_because(leaked))
        return afresh
    changed = replace(document, data=settled)
    if document.start_seen:
        changed = replace(changed, start_seen=_seen_among(replace(document, run=None), data, seed))
    if run:
        # A scaling that was fitted anew has learned from the training rows without any update.
        old, new = (each.schema.tabulated().features for each in (document.data, settled))
        seen = replace(seen, updates=run.updates if old == new else 0)
        changed = replace(changed, run=replace(run, seen=seen))
    return changed


def why_afresh(before: Document, after: Document) -> str:
    """What to tell the user, if `with_fair_sets` gave up the weights between two documents."""
    lost = (before.run and not after.run) or (before.start_seen and not after.start_seen)
    if not lost or before.data is after.data or after.data.fixed_sets:
        return ""
    leaked = leaks(after.dataset.membership, _seen_among(before, after.data, after.seed).rows)
    return _afresh_because(leaked) if leaked else ""


def with_seen_from(document: Document, source: Document) -> Document:
    """Some of the document's weights were taken from `source`, and bring along what they saw."""
    run, same_sets = document.run, (source.data, source.seed) == (document.data, document.seed)
    if not (source.run or source.start_seen) or (run and same_sets and _follows(run, source.run)):
        return document
    seen = _seen_among(source, document.data, document.seed)
    if not same_sets and (leaked := leaks(document.dataset.membership, seen.rows)):
        raise PlaygroundError(
            f"The frozen or copied weights have learned from {count(leaked, 'example')} that "
            "would now be held back to score them. Unfreeze them, or keep the sets as they were."
        )
    own = _seen_by(document)
    seen = _joined(own, replace(seen, rows=np.minimum(own.rows, seen.rows)))
    if run:
        return replace(document, run=replace(run, seen=replace(seen, updates=run.updates)))
    return replace(document, start_seen=seen)


def sets_for_scoring(document: Document, data: Source, seed: int) -> Array:
    """TEST for each example that is new to the weights; for the others, the set that they had."""
    if not (document.run or document.start_seen):
        return np.full(len(identities_of(data, seed).groups), TEST, np.uint8)
    return _seen_among(document, data, seed, scoring=True).rows


def _afresh_because(leaked: int) -> str:
    return (
        f"Training starts afresh: the weights had learned from {count(leaked, 'example')} that "
        "the test or tuning set now holds."
    )


def _follows(run: Run, earlier: Run | None) -> bool:
    return earlier is not None and run.seen is earlier.seen and run.updates >= earlier.updates


def _seen_by(document: Document) -> Seen:
    """Brought up to date with today's examples."""
    run, identities = document.run, identities_of(document.data, document.seed)
    seen = (run and run.seen) or document.start_seen or _NOTHING
    rows = np.full(len(identities.groups), TEST, np.uint8)
    rows[: len(seen.rows)] = seen.rows[: len(rows)]  # drawings may have been added at the end
    if run and run.updates != seen.updates:
        rows = np.minimum(rows, document.dataset.membership)
    noted = identities.recognisable & (rows < TEST)
    readings, data = [identities.fingerprints], document.data
    if isinstance(data, Tabular):  # an exported array has lost the rare categories
        sheet = without_rare_categories(data.sheet, data.schema)
        readings += [] if sheet is data.sheet else [fingerprints_by(sheet, _inputs(data))]
    for fingerprints in readings:
        seen = _joined(seen, Seen(fingerprints[noted], rows[noted], rows, 0, (_inputs(data),)))
    return seen


def _joined(old: Seen, new: Seen) -> Seen:
    sets = np.append(old.sets, new.sets)
    order = np.argsort(sets, kind="stable")
    fingerprints = np.append(old.fingerprints, new.fingerprints)[order]
    distinct, first = np.unique(fingerprints, return_index=True)
    columns = tuple(dict.fromkeys(filter(None, old.columns + new.columns)))
    return Seen(distinct, sets[order][first], new.rows, 0, columns)


def _inputs(data: Source) -> tuple[str, ...]:
    return tuple(sorted(data.sheet.names_of("input"))) if isinstance(data, Tabular) else ()


def _seen_among(document: Document, data: Source, seed: int, scoring: bool = False) -> Seen:
    """What the document's weights have seen, with its `rows` for other data."""
    seen, readings = _seen_by(document), [identities_of(data, seed).fingerprints]
    if isinstance(data, Tabular):  # a row that was learned by other columns is still that row
        earlier = (each for each in seen.columns if set(each) <= set(data.sheet.names))
        readings += [fingerprints_by(data.sheet, each) for each in earlier if each != _inputs(data)]
    sets = np.append(seen.sets, np.uint8(TEST))
    rows = np.min([sets[_places(each, seen.fingerprints)] for each in readings], axis=0)
    if not (data.schema.pictures or document.data.schema.pictures):
        origins = _origins(document, data, seed, scoring)
        rows = np.minimum(rows, np.append(seen.rows, np.uint8(TEST))[origins])
    return replace(seen, rows=rows)


def _origins(document: Document, data: Source, seed: int, scoring: bool) -> Array:
    """For each row of the data, the document's row that it is or was edited from; −1 for none."""
    old = document.data
    if isinstance(data, Rows) and not isinstance(old, Rows) and data.schema == old.schema:
        old = Rows.of(document.dataset)  # as painting made it
    before, after = identities_of(old, document.seed), identities_of(data, seed)
    old_keys, keys = before.with_answers, after.with_answers
    both = slice(min(len(old_keys), len(keys)))
    in_place = (
        isinstance(data, Points | Curve) and type(data) is type(old) and seed == document.seed
    )
    if isinstance(data, Tabular) and isinstance(old, Tabular):
        in_place = data.sheet.cells is old.sheet.cells
    if not scoring and (isinstance(data, Rows) or (isinstance(data, Tabular) and data.deal)):
        old_sets = old.membership if type(old) is type(data) else document.dataset.membership
        old_keys, keys = combined(old_keys, old_sets), combined(keys, data.membership)
        in_place |= np.array_equal(old_sets[both], data.membership[both])
    unmoved = np.flatnonzero(old_keys[both] == keys[both])
    origins = _places(_with_occurrences(keys, unmoved), _with_occurrences(old_keys, unmoved))
    if scoring:  # where repeats are natural, only much the same table is not a new sample
        found = np.count_nonzero(origins >= 0)
        same_table = found == both.stop and abs(len(keys) - len(old_keys)) <= 1 + found / 100
        return origins if same_table or not before.natural_repeats else np.full(len(keys), -1)
    if in_place or len(unmoved) > both.stop / 2:
        places = np.arange(both.stop)
        edited = places[(origins[both] < 0) & ~np.isin(places, origins)]
        origins[edited] = edited
    return origins


def _with_occurrences(keys: Array, unmoved: Array) -> Array:
    """Distinct keys: the third of some equal rows can then be paired with the third of others."""
    keys = keys.copy()
    keys[unmoved] = unmoved  # these are paired already
    return combined(keys, occurrences(keys))


def _places(keys: Array, among: Array) -> Array:
    """Where each key stands among some distinct ones, or −1."""
    if not len(among):
        return np.full(len(keys), -1)
    order = np.argsort(among)
    places = order[among[order].searchsorted(keys).clip(max=len(among) - 1)]
    return np.where(among[places] == keys, places, -1)
