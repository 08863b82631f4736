"""A student without a window, who follows a lesson's links."""

import time

from msgspec.structs import replace

from playground.course.text import page_of
from playground.formats.opening import open_source
from playground.live.guide import Guide
from playground.live.pace import FLAT_OUT
from playground.live.workbench import Workbench


class Student:
    """Use it in a `with` block. Anything that the playground refuses is raised."""

    def __init__(self, source):
        self.bench = Workbench(open_source(source) if isinstance(source, str) else source)
        self.guide = Guide(self.bench)
        self.asked, self._errors = [], []
        self.guide.asked.connect(self._ask)
        self.bench.failed.connect(self._fail)
        self.bench.evaluations.failed.connect(self._fail)
        self.bench.set_speed(FLAT_OUT)
        self.settle()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.bench.close()

    @property
    def document(self):
        return self.bench.document

    @property
    def links(self):
        return page_of(self.document.lesson).links

    @property
    def met(self):
        return [verdict.met for verdict in self.guide.verdicts]

    def follow(self, *links):
        for link in links:
            self.guide.follow(link)
            self.settle()

    def type(self, answers):
        """Fill in blanks, given as {"1: sum y": "0.4"}."""
        work = self.document.work
        self.bench.set_work(replace(work, answers=work.answers | answers))
        self.settle()

    def settle(self):
        while self.bench.busy:
            time.sleep(0.001)
            self.bench.poll()
        if self._errors:
            raise self._errors.pop()

    def _ask(self, action):
        self.asked.append(action)

    def _fail(self, error):
        self._errors.append(error)
