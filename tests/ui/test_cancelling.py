"""Cancel, at the worst moments."""

import os
import threading
from pathlib import Path

import pytest
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QDialog

from playground.formats.exporting import write_together
from playground.live.evaluations import Abandoned
from playground.ui.files import export_menu
from playground.ui.importing import flows
from playground.ui.widgets.waiting import Progress, waited_for


@pytest.fixture
def cancel_during(monkeypatch):
    """Holds the job's thread in a function until Cancel has been pressed."""

    def arrange(window, owner, name):
        reached, cancelled, real = threading.Event(), threading.Event(), getattr(owner, name)

        def held(*arguments):
            reached.set()
            assert cancelled.wait(30)
            return real(*arguments)

        def cancel():
            if reached.is_set() and not cancelled.is_set():
                window.findChild(Progress).reject()
                cancelled.set()

        monkeypatch.setattr(owner, name, held)
        QTimer(window, interval=1, timeout=cancel).start()

    return arrange


@pytest.mark.parametrize("suffix", [".nnpg", ".csv", ".onnx"])
def test_cancel_while_flushing_keeps_the_old_file(
    open_window, cancel_during, monkeypatch, tmp_path, suffix
):
    window = open_window("xor")
    (path := tmp_path / f"old{suffix}").write_text("old")
    for module in (flows, export_menu):
        monkeypatch.setattr(module, "ask_where_to_save", lambda *_: path)
    cancel_during(window, os, "fsync")
    if suffix == ".nnpg":
        assert not window.files.save_to(path)
    elif suffix == ".csv":
        window.files.export_data()
    else:
        window.findChild(export_menu.ExportMenu).actions()[0].trigger()
    assert (path.read_text(), list(tmp_path.glob(".*.part"))) == ("old", [])


def test_a_save_that_cancel_came_too_late_for_counts(open_window, cancel_during, tmp_path):
    window = open_window("xor")
    window.bench.mark_unsaved()
    cancel_during(window, Path, "replace")
    assert window.files.save_to(path := tmp_path / "work.nnpg")
    assert (path.exists(), window.bench.path, window.bench.unsaved) == (True, path, False)


def test_files_that_belong_together_are_never_half_replaced(tmp_path):
    def cancelled_after_the_first():
        if list(tmp_path.glob("[ab]")):
            raise Abandoned

    write_together({tmp_path / "a": b"1", tmp_path / "b": b"2"}, cancelled_after_the_first)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a", "b"]


def test_closing_the_window_ends_the_job_of_one_of_its_dialogues(open_window):
    window, over = open_window("xor"), threading.Event()
    (dialogue := QDialog(window)).show()
    QTimer.singleShot(0, window.close)
    assert waited_for(dialogue, "Waiting…", lambda _: over.wait(30) or "too late") is None
    over.set()
