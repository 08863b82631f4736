"""File ▸ Export: the network for other tools, and its training as an animation."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QMenu

from playground.document.checks import require_working
from playground.formats.destination import check_export
from playground.formats.exporting import exported, write_together
from playground.live.workbench import Workbench
from playground.training.timeline import updates_of
from playground.ui.shell.desk import Desk
from playground.ui.widgets.controls import action, plain
from playground.ui.widgets.dialogs import ask_where_to_save, file_name, reporting
from playground.ui.widgets.waiting import Progress, in_progress


class ExportMenu(QMenu):
    def __init__(self, bench: Workbench, desk: Desk) -> None:
        super().__init__("E&xport", desk, toolTipsVisible=True)
        self._bench, self._desk = bench, desk
        for text, tip, suffix in (
            ("&ONNX model", "The network and its weights, for other programs to run", ".onnx"),
            ("&PyTorch script", "Python that builds and trains this network on this data", ".py"),
        ):
            entry = action(self, f"{text}…", partial(self._ask, text, suffix, self._write))
            entry.setToolTip(plain(tip))
            self.addAction(entry)
        self._animations = self.addMenu("Training as an animated &GIF")
        self._animations.aboutToShow.connect(self._list_views)

    def _list_views(self) -> None:
        self._animations.clear()
        for kind in (kind for pane in self._desk.panes.values() for kind in pane.offered):
            write = partial(self._animate, kind.name)
            ask = partial(self._ask, "Animated GIF", ".gif", write)
            self._animations.addAction(action(self._animations, f"{kind.title}…", ask))

    def _ask(self, form: str, suffix: str, write: Callable[[Path, Progress], object]) -> None:
        self._bench.pause()
        own, title = self._bench.path, self._bench.document.title
        suggestion = own.with_suffix(suffix) if own else Path(file_name(title, suffix))
        with reporting(self._bench.failed.emit):
            require_working(self._bench.document)
            if path := ask_where_to_save(self._desk, "Export", form.replace("&", ""), suggestion):
                with in_progress(self._desk, f"Exporting {path.name}…") as progress:
                    write(path, progress)

    def _write(self, path: Path, progress: Progress) -> None:
        files = progress.result_of(partial(exported, self._bench.document, path))
        beside = {each: content for each, content in files.items() if each != path}
        check_export(beside, (), force=False)  # the dialogue has not asked about these
        progress.write(partial(write_together, files, progress.checkpoint))
        if names := " and ".join(each.name for each in beside):
            self._desk.notice.say(f"{path.name} needs {names} to stay beside it.")

    def _animate(self, view: str, path: Path, progress: Progress) -> None:
        # Only now, so that the window starts without the imaging library.
        from playground.formats.animation import as_gif, replayed, retrained
        from playground.ui.files.filming import film

        progress.show()  # filming lets events through, so edits must be shut out from the start
        document, timeline = self._bench.document, self._bench.timeline
        if timeline.first.updates < updates_of(document):
            moments = replayed(timeline, document, progress.checkpoint)
        else:
            moments = retrained(document, watch=progress.checkpoint)
        computed = iter(partial(progress.result_of, partial(next, moments, None)), None)
        frames = film(self._bench.for_saving(document), view, computed, progress.advance)
        progress.advance(0)  # encoding cannot say how far it has come
        content = progress.result_of(partial(as_gif, frames))
        progress.write(partial(write_together, {path: content}, progress.checkpoint))
