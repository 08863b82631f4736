"""A student who works through a bundled lesson from top to bottom."""

import re
from contextlib import contextmanager

import numpy as np
from msgspec.structs import replace

from playground.course.actions import EDITS, Action
from playground.formats.opening import open_source
from playground.training.scores import score_rows
from tests.course.following import Student


class Reader(Student):
    def __init__(self, name, seed=None):
        document = open_source(f"lesson-{name}")
        super().__init__(document if seed is None else replace(document, seed=seed))
        words = re.findall(r"(?<!!)\[([^\[\]]+)\]\(", document.lesson.markdown)
        self.unread = list(zip(words, self.links, strict=True))

    def click(self, *labels):
        """Follow the links with these words, which must be the next ones in the text."""
        for label in labels:
            words, link = self.unread.pop(0)
            assert words.split() == label.split()  # some spaces do not break
            self.follow(link)

    def edit(self, edit):
        """Do something that the text asks to be done by hand."""
        self.bench.apply("By hand", edit)
        self.settle()

    def type_weights(self, pairs):
        self.edit(lambda document: EDITS["weight"][1](document, Action("weight", pairs)))

    def score(self, name="train", document=None):
        document = document or self.document
        return score_rows(document.model(), document.dataset, document.dataset.rows[name])

    def weights(self, *keys):
        return np.concatenate([self.document.weights[key].ravel() for key in keys])

    def read(self, node, inputs=None, quantity="outputs"):
        """A node's values for some inputs, or for the one that a link has fed in."""
        inputs = [self.bench.selection.focus.probe] if inputs is None else inputs
        return self.document.model().read(np.array(inputs, float), [node], quantity)[node].squeeze()


@contextmanager
def reading(name, seed=None):
    """No goal is met at the start. By the end every link was followed, and every goal is met."""
    with Reader(name, seed) as reader:
        assert reader.met and not any(reader.met)
        yield reader
        assert not reader.unread
        assert all(reader.met), reader.guide.verdicts
