"""ALVINN: a network that steers a car by what its camera sees."""

from playground.topic import Topic

TOPIC = Topic(
    __name__,
    examples=("alvinn",),
    sources={"roads": "roads:Roads"},
    views={"drive": "views.view:Drive"},
    concerns=lambda document: document.data.tag() == "roads",
)
