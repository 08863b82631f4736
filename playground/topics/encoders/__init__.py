"""Encoders: networks that must copy a few one-hot patterns through a narrow layer."""

from typing import Any

from playground.topic import Topic

MOST_PATTERNS = 16


def is_encoder(document: Any) -> bool:
    """Whether each example turns one input on, and asks for the output in the same place."""
    data, size = document.data, document.data.schema.size
    return bool(
        data.tag() == "rows"
        and 2 < size == len(data.answers) == len(data.schema.classes) <= MOST_PATTERNS
        and data.inputs.tolist() == [[n == answer for n in range(size)] for answer in data.answers]
    )


TOPIC = Topic(
    __name__,
    examples=("encoder-838", "lesson-encoder"),
    sheets={"codes": "views.sheet:CodeSheet"},
    concerns=is_encoder,
)
