"""MNIST as a source of examples."""

import numpy as np

from playground.data.dataset import TEST, Dataset, Schema
from playground.data.mnist import TRAINING_DIGITS, read_mnist
from playground.data.sources.base import PictureSource, TuningShare, numbered
from playground.data.splits import split


class Mnist(PictureSource, frozen=True, tag="mnist"):
    """The test set is always the published 10,000; tuning digits come from the other 60,000."""

    label = "MNIST digits"

    tuning_share: TuningShare = 0.05

    @property
    def schema(self) -> Schema:
        return Schema((1, 28, 28), numbered(10), target_names=("digit",))

    def load(self, seed: int) -> Dataset:
        pictures, digits = read_mnist()
        membership = np.full(len(digits), TEST, np.uint8)
        membership[:TRAINING_DIGITS] = split(digits[:TRAINING_DIGITS], self.tuning_share, 0, seed)
        return Dataset(self.schema, pictures, digits, membership)
