import threading
import time
import weakref

import pytest

from playground.live import evaluations as module
from playground.live.evaluations import Evaluations
from playground.live.frames import Frames


@pytest.fixture
def frames():
    return Frames()


@pytest.fixture
def evaluations(frames):
    made = Evaluations(frames)
    yield made
    made.close()


def work():
    """Long enough for a coarse clock to see."""
    began = time.thread_time()
    while time.thread_time() == began:
        pass
    return "first"


@pytest.fixture
def resting(evaluations, monkeypatch):
    """What a task has delivered, once it has had a result during training and been asked again."""
    monkeypatch.setattr(module, "REST", 1e12)
    monkeypatch.setattr(module, "MOST_REST_SECONDS", 1e6)
    results = []
    evaluations.request("task", work, results.append)
    while not results:
        evaluations.poll(training=True)
    evaluations.request("task", lambda: "second", results.append)
    return results


def test_during_training_a_task_rests_but_others_do_not(evaluations, resting):
    evaluations.request("other", lambda: "other", resting.append)
    while "other" not in resting:
        evaluations.poll(training=True)
    assert resting == ["first", "other"]
    assert evaluations.busy
    evaluations.finish()
    assert resting[-1] == "second"


def test_cancelling_a_task_ends_its_rest(evaluations, resting):
    evaluations.cancel("task")
    evaluations.request("task", lambda: "third", resting.append)
    while evaluations.busy:
        evaluations.poll(training=True)
    assert resting == ["first", "third"]


def test_work_waits_for_a_frame_unless_the_frame_waits_for_it(evaluations, frames, monkeypatch):
    monkeypatch.setattr("playground.live.frames.MOST_FRAME_SECONDS", 60)
    begun, results = threading.Event(), []
    with frames.drawing():
        evaluations.request("task", begun.set, results.append)
        assert not begun.wait(0.05)
        evaluations.finish()
        assert results == [None]


def test_an_idle_thread_keeps_nothing_of_its_last_request(evaluations):
    inputs, gone = {"a large document"}, threading.Event()
    weakref.finalize(inputs, gone.set)
    evaluations.request("task", inputs.copy, lambda _: None)
    del inputs
    evaluations.finish()
    assert gone.wait(30)
