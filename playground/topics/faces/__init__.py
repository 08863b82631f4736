"""Rowley, Baluja and Kanade's face detector: its windows, its scan and its bootstrap."""

from playground.topic import Topic

TOPIC = Topic(
    __name__,
    examples=("face-detector",),
    sources={"faces": "examples:Faces"},
    preparations={"equalise": "examples:EQUALISE"},
    predictors={"faces": "scan:answer_for"},
    commands={"bootstrap": "train a face detector on its own false alarms"},
    views={"scan": "views.view:Scan"},
    concerns=lambda document: document.data.tag() == "faces",
)
