"""Encoders: networks that must copy a few one-hot patterns through a narrow layer."""

import numpy as np

from playground.data.sources import Rows
from playground.document.document import Document

MOST_PATTERNS = 32


def is_encoder(document: Document) -> bool:
    """Whether each example turns one input on, and asks for the output in the same place."""
    data, size = document.data, document.data.schema.size
    return (
        isinstance(data, Rows)
        and 2 < size == len(data.answers) == len(data.schema.classes) <= MOST_PATTERNS
        and np.array_equal(data.inputs, np.eye(size)[data.answers])
    )
