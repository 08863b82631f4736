"""Keeps a draft of unsaved work, and offers it back after a crash.

Each window holds a lock on its own draft. A draft whose lock can be taken has lost its window.
"""

import os
import secrets
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QLockFile, QObject, QTimer
from PySide6.QtWidgets import QMenu, QWidget

from playground.document.document import Document
from playground.errors import PlaygroundError
from playground.formats import nnpg
from playground.formats.container import opened
from playground.live.evaluations import Abandoned
from playground.live.workbench import Workbench
from playground.numerals import count
from playground.training.timeline import large_arrays
from playground.ui.files.documents import loaded
from playground.ui.preferences import own_folder
from playground.ui.shell.plugins import with_plugins
from playground.ui.widgets.controls import action
from playground.ui.widgets.dialogs import ask, reporting
from playground.ui.widgets.waiting import waited_for

ORIGIN = ".origin"  # beside a draft, names the file that it belongs to, and that file's fingerprint
AUTOSAVE_MILLISECONDS = 10_000
MOST_BYTES_A_SECOND = 1_000_000  # on average, so a large draft is rewritten seldom


class Draft(NamedTuple):
    path: Path
    label: str

    def origin(self) -> tuple[Path | None, str]:
        """Where Save was writing to, and what the file held then."""
        with suppress(OSError):
            name, _, known = self.path.with_suffix(ORIGIN).read_bytes().partition(b"\0")
            if (file := Path(os.fsdecode(name))).is_file():
                return file, os.fsdecode(known)
        return None, ""


class Recovery(QObject):
    def __init__(self, bench: Workbench, may_discard: Callable[[], bool], window: QWidget) -> None:
        super().__init__(window)
        self._bench, self._may_discard, self._window = bench, may_discard, window
        self._path = own_folder("recovery") / f"{secrets.token_hex(8)}{nnpg.SUFFIX}"
        self._lock = _lock_for(self._path)
        self._wanted: Document | None = None  # what the draft should hold
        self._unapplied: Document | None = None
        self._outdated = False
        self._writer = ThreadPoolExecutor(1, thread_name_prefix="autosave")
        self._writing: Future[None] | None = None
        self._complained = self._closing = False
        self._resting_until = 0.0
        bench.changed.connect(self._follow)
        bench.opened.connect(self._stop_resting)
        self.menu = QMenu("Reco&ver", window)
        self.menu.aboutToShow.connect(self._list)
        self.timer = QTimer(self, interval=AUTOSAVE_MILLISECONDS)
        self.timer.timeout.connect(self.autosave)
        self.timer.start()

    def autosave(self) -> None:
        """Bring the draft up to date, on another thread. Saved work needs none."""
        if self._writing and not self._writing.done():
            return
        error = self._writing and self._writing.exception()
        if error and not self._complained:
            self._complained = True
            self._bench.failed.emit(PlaygroundError(f"Autosave is not working. {error}"))
        wanted = self._wanted
        if (error or self._outdated) and (wanted is None or self._may_write(wanted)):
            self._outdated, draft = False, wanted and self._bench.for_saving(wanted)
            self._writing = self._writer.submit(self._write, draft, self._origin)

    def keep_unapplied(self, document: Document | None) -> None:
        """A dialogue holds work that is not in the open document yet."""
        self._unapplied = document
        self._follow()

    def orphans(self) -> list[Draft]:
        """The drafts of windows that are gone, newest first."""
        found = []
        for path in self._path.parent.glob(f"*{nnpg.SUFFIX}"):
            if path != self._path and (lock := _lock_for(path)).tryLock(0):
                with suppress(PlaygroundError, OSError), opened(path) as (record, _):
                    saved = path.stat().st_mtime
                    when = time.strftime("%d %b, %H:%M", time.localtime(saved))
                    found.append((saved, Draft(path, f"“{record.get('title')}” ({when})")))
                lock.unlock()
        return [draft for _, draft in sorted(found, reverse=True)]

    def restore(self, draft: Draft) -> None:
        """Open a draft as unsaved work, and adopt its file as this window's own draft."""
        with reporting(self._bench.failed.emit):
            opening = partial(waited_for, self._window, "Recovering…", partial(loaded, draft.path))
            document = with_plugins(self._window, opening)
            if document and self._may_discard():
                self._bench.open(document, *draft.origin())
                self._bench.mark_unsaved()
                self._outdated = False
                self._writing = self._writer.submit(self._adopt, draft.path, self._origin)

    def close(self) -> None:
        self.timer.stop()
        self._closing = True
        self._writer.shutdown()
        with suppress(OSError):
            self._write(None)
        self._lock.unlock()

    @property
    def _origin(self) -> bytes:
        path, known = self._bench.path, self._bench.fingerprint
        return os.fsencode(f"{path.absolute()}\0{known}") if path else b""

    def _follow(self) -> None:
        """Notes that there is news, so that an old document need not be kept to compare with."""
        wanted = self._unapplied or (self._bench.document if self._bench.unsaved else None)
        if wanted is not self._wanted:
            self._wanted, self._outdated = wanted, True

    def _may_write(self, document: Document) -> bool:
        """If so, the next draft must wait the longer, the larger this one is."""
        if (now := time.monotonic()) < self._resting_until:
            return False
        held = large_arrays([document, *(pin.document for pin in self._bench.experiments.pins)])
        self._resting_until = now + sum(held.values()) / MOST_BYTES_A_SECOND
        return True

    def _stop_resting(self) -> None:
        self._resting_until = 0.0

    def _checkpoint(self) -> None:
        if self._closing:
            raise Abandoned

    def _write(self, document: Document | None, origin: bytes = b"") -> None:
        if document is None:
            _remove(self._path)
            return
        self._claim()
        # A crash in between must never pair one network with another's file.
        self._path.with_suffix(ORIGIN).unlink(missing_ok=True)
        nnpg.save(document, self._path, self._checkpoint)
        self._note_origin(origin)

    def _adopt(self, path: Path, origin: bytes) -> None:
        self._claim()
        _remove(self._path)
        path.replace(self._path)
        _remove(path)
        self._note_origin(origin)

    def _note_origin(self, origin: bytes) -> None:
        if origin:
            self._path.with_suffix(ORIGIN).write_bytes(origin)

    def _claim(self) -> None:
        if not self._lock.isLocked():
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._lock.tryLock(0)

    def _list(self) -> None:
        self.menu.clear()
        drafts = self.orphans()
        for draft in drafts:
            text = draft.label.replace("&", "&&")
            self.menu.addAction(action(self.menu, text, partial(self.restore, draft)))
        if drafts:
            self.menu.addSeparator()
            delete = partial(self._delete, drafts)
            self.menu.addAction(action(self.menu, "Delete these drafts…", delete))
        else:
            self.menu.addAction("Nothing was lost").setEnabled(False)

    def _delete(self, drafts: list[Draft]) -> None:
        question = f"Delete {count(len(drafts), 'draft')}?", "This cannot be undone."
        if ask(self._window, *question, "&Delete", risky=True):
            for draft in drafts:
                _remove(draft.path)


def _remove(draft: Path) -> None:
    for path in (draft.with_suffix(ORIGIN), draft):
        path.unlink(missing_ok=True)


def _lock_for(path: Path) -> QLockFile:
    lock = QLockFile(str(path.with_suffix(".lock")))
    lock.setStaleLockTime(0)  # only the death of its process frees a lock, never its age
    return lock
