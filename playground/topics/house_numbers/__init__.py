"""Reading a whole number at once, as Street View's network does."""

from playground.topic import Topic

TOPIC = Topic(
    __name__,
    examples=("street-view", "street-view-narrow"),
    sources={"numbers": "signs:Numbers"},
    spellings={"number": "spelling:NumberSpelling"},
)
