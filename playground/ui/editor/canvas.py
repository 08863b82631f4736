"""The surface on which the network is drawn. It paints, and keeps the network in view."""

from functools import partial

from PySide6.QtCore import QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QWidget

from playground.analysis.responses import NO_RESPONSES, Responses
from playground.document.checks import problems
from playground.document.document import Document
from playground.graph.checks import Problem
from playground.graph.names import weight_name
from playground.live.workbench import Workbench
from playground.numerals import on_screen
from playground.ui.chart.strokes import Cached
from playground.ui.editor import paint_notes as notes
from playground.ui.editor.camera import Camera
from playground.ui.editor.commands import Commands
from playground.ui.editor.frame import Frame
from playground.ui.editor.hits import Hit, hit_at
from playground.ui.editor.overlays import OVERLAYS
from playground.ui.editor.paint_handles import paint_handles, paint_marked, paint_slot
from playground.ui.editor.paint_network import NetworkPainter
from playground.ui.editor.pointer import Pointer
from playground.ui.editor.scene import Scene
from playground.ui.editor.thumbnails import Thumbnails
from playground.ui.theme import theme

ZOOM_STEP = 1.25


class Canvas(QWidget):
    def __init__(self, bench: Workbench) -> None:
        super().__init__()
        self.setAccessibleName("Network canvas")
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.bench, self.commands, self.camera = bench, Commands(bench), Camera()
        self.bias_links = False
        self.formula = ""  # of the unit under the pointer
        self._responses, self._thumbnails = NO_RESPONSES, Thumbnails(NO_RESPONSES)
        self._network, self._legend = NetworkPainter(self.camera), Cached()
        self._scene = Scene(bench.document)
        self.pointer = Pointer(self)
        self.overlays = [make(self) for make in OVERLAYS]

    @property
    def scene(self) -> Scene:
        """Always that of the newest document, even between two frames."""
        document, old = self.bench.document, self._scene
        if not old.shows(document, self.bias_links):
            self._scene = Scene(document, self.bias_links)
            if old.wires is not self._scene.wires:
                self.pointer.hit = Hit()
            if not self.pointer.gesture:
                self._keep_in_view(document, old)
        return self._scene

    @property
    def frame(self) -> Frame:
        scene, focus = self.scene, self.bench.selection.focus
        return Frame(
            self.bench.document, scene, self._responses, self._thumbnails, focus, self.camera.zoom
        )

    def show_responses(self, responses: Responses) -> None:
        self._responses, self._thumbnails = responses, Thumbnails(responses)
        self.update()

    def show_formula(self, formula: str) -> None:
        if formula != self.formula:
            self.formula = formula
            self.update()

    def hit_at(self, point: QPointF) -> Hit:
        return hit_at(self.frame, self.camera.to_scene(point))

    def on_screen(self, rect: QRectF) -> QRectF:
        return self.camera.transform.mapRect(rect)

    def fit(self) -> None:
        self.camera.fit(self.scene.bounds, self._room)
        self.update()

    def zoom(self, steps: float, about: QPointF | None = None) -> None:
        self.camera.zoom_by(ZOOM_STEP**steps, self._room.center() if about is None else about)
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        if not self.camera.steered:
            self.fit()

    def paintEvent(self, event: QPaintEvent) -> None:
        frame, screen = self.frame, QRectF(self.rect())
        with QPainter(self) as painter:
            painter.fillRect(screen, QColor(theme().card))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            pointed = filter(None, (self.pointer.hit.weight, self.pointer.landing.link))
            self._network.paint(painter, self.rect(), frame, pointed, self.bench.training)
            with self.camera.looking(painter):
                self._paint_marks(painter, frame)
            if frame.scene.bodies:
                self._paint_notes(painter, frame, screen)
            else:
                notes.paint_invitation(painter, screen)

    @property
    def _room(self) -> QRectF:
        return QRectF(self.rect()).adjusted(4, 0, -4, -14)  # clear of the legend

    def _keep_in_view(self, document: Document, old: Scene) -> None:
        """Follow the automatic layout. A layout by hand stands still while new nodes fit."""
        scene, camera = self._scene, self.camera
        new = [node for node in scene.bodies if node not in old.bodies]
        seen = camera.visible(self._room)
        wanted = new if camera.steered else scene.bodies
        automatic = not camera.steered and not document.positions
        if automatic or (wanted and not seen.contains(scene.box_around(wanted))):
            camera.fit(scene.bounds, self._room)

    def _paint_marks(self, painter: QPainter, frame: Frame) -> None:
        pointer, landing = self.pointer, self.pointer.landing
        for overlay in self.overlays:
            painter.save()
            overlay.paint(painter, frame.scene, frame.document)
            painter.restore()
        paint_marked(painter, frame.scene, self.commands.link_sources)
        if landing.area:
            paint_slot(painter, landing.area)
        if pointer.gesture and pointer.dragging:
            pointer.gesture.paint(painter)
        elif pointer.at is not None:
            paint_handles(painter, frame, pointer.hit)

    def _paint_notes(self, painter: QPainter, frame: Frame, screen: QRectF) -> None:
        found, at = problems(frame.document), self.pointer.at
        notes.paint_badges(painter, frame, self.camera, found)
        hint, at_top = self._hint(frame), at is not None and at.y() > screen.center().y()
        if frame.scene.graph.links and (at_top or not hint):  # a hint would half cover it
            corner = QRect(0, self.height() - 24, 170, 24)
            self._legend.paint(painter, corner, None, partial(notes.paint_legend, screen=screen))
        if not self.pointer.dragging and (problem := self._most_pressing(found)):
            if problem.node:
                node = self.on_screen(frame.scene.node_rect(problem.node))
                if block := frame.scene.folding.hidden.get(problem.node):
                    problem = problem._replace(message=f"In {block.name}: {problem.message}")
                notes.paint_callout(painter, screen, node, problem)
            elif not hint:
                notes.paint_note(painter, screen, problem.message, theme().line, at_top=True)
        if hint:
            notes.paint_note(painter, screen, hint, theme().accent, at_top)

    def _most_pressing(self, found: list[Problem]) -> Problem | None:
        """That of the node under the pointer, else of the selected one, else the first fatal."""
        folding = self.scene.folding
        selected = folding.members(folding.shown(self.bench.selection.focus.nodes[:1]))
        for nodes in (self.pointer.hit.nodes, selected):
            if own := next((problem for problem in found if problem.node in nodes), None):
                return own
        return next((problem for problem in found if problem.fatal), None)

    def _hint(self, frame: Frame) -> str:
        hit = self.pointer.hit
        if self.commands.link_sources:
            return "Now select the nodes to link them to, and press L again. Esc cancels."
        if hit.button:
            return hit.button.tip
        if hit.block and not self.pointer.dragging:
            return f"Double-click to {'open' if hit.block.folded else 'fold'} {hit.block.name}."
        if hit.weight is None:
            return self.formula if frame.focus.hovered and not self.pointer.dragging else ""
        name = weight_name(frame.scene.graph, hit.weight).replace("->", " → ")
        weights = frame.parameter(hit.weight.key)
        if weights is None:
            return name
        if not hit.weight.cell:
            return f"{name}: a few of its {frame.scene.plan.slots[hit.weight.key].size:,} weights"
        value = on_screen(float(weights[hit.weight.cell]), 4)
        return f"{name} = {value}    Drag, scroll or double-click to change it."
