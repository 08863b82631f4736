from types import SimpleNamespace

from playground.live import frames


def test_a_worker_pauses_only_while_a_frame_is_overdue(monkeypatch):
    now, pauses = 0.0, []
    clock = SimpleNamespace(perf_counter=lambda: now, sleep=lambda _: pauses.append(now))
    monkeypatch.setattr(frames, "time", clock)
    turns = frames.Frames()
    for now in (0, 0.01, 0.017, 0.0171, 0.019, 0.02, 0.03):
        if now in (0, 0.02):
            with turns.drawing():
                pass
        turns.give_way()
    assert pauses == [0.017, 0.019]
