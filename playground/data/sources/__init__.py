"""Where a document's examples come from: a recipe, or rows that the document carries."""

from dataclasses import replace
from functools import lru_cache

from msgspec import structs

from playground import topic
from playground.arrays import Array
from playground.data.dataset import Dataset
from playground.data.drawings import with_drawings
from playground.data.identity import Identities, of_dataset
from playground.data.sources.base import Deal, PictureSource, Source
from playground.data.sources.made_up import Curve, Gate, Points
from playground.data.sources.mnist import Mnist
from playground.data.sources.own import Pictures, Rows
from playground.data.sources.table import Tabular
from playground.data.splits import limit_training

__all__ = [
    "Curve", "Gate", "Mnist", "PictureSource", "Pictures", "Points", "Rows", "Source", "Tabular",
    "dataset_of", "identities_of", "source_type", "with_membership",
]  # fmt: skip


def source_type(tag: str) -> type[Source]:
    general = {kind.tag(): kind for kind in (Points, Curve, Gate, Mnist, Rows, Pictures, Tabular)}
    return general.get(tag) or topic.part("sources", tag)


@lru_cache(maxsize=4)
def dataset_of(source: Source, seed: int) -> Dataset:
    dataset = source.load(seed)
    limited = limit_training(dataset.membership, dataset.answers, source.train_size, seed)
    dataset = replace(dataset, membership=limited)
    if isinstance(source, PictureSource) and source.drawings:
        return with_drawings(dataset, source.drawings)
    return dataset


@lru_cache(maxsize=4)
def identities_of(source: Source, seed: int) -> Identities:
    """Of the rows of `dataset_of`. A table's can be had before it is settled."""
    drawn_on = isinstance(source, PictureSource) and source.drawings
    return of_dataset(dataset_of(source, seed)) if drawn_on else source.identities(seed)


def with_membership(source: Source, membership: Array, seed: int) -> Source:
    """The same examples in other sets."""
    if not isinstance(source, Tabular):
        return Rows.of(replace(dataset_of(source, seed), membership=membership))
    deal = Deal(source.tuning_share, source.test_share)
    return structs.replace(source, membership=membership, deal=deal, train_size=0)
