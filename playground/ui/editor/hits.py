"""What lies under the pointer, and where a part would go if it were dropped there."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

from PySide6.QtCore import QLineF, QPointF, QRectF

from playground.document.adding import PARTS, Site, accepts, gaps, loose_ends, site_of
from playground.document.nodes import size_setting
from playground.graph.blocks import Block
from playground.graph.model import WeightRef
from playground.live.selection import UnitRef
from playground.nn.layers import Input
from playground.ui.editor import ink
from playground.ui.editor.bodies import BADGE_RADIUS
from playground.ui.editor.frame import Frame
from playground.ui.editor.paint_blocks import title_area
from playground.ui.editor.scene import Scene

BUTTON_RADIUS = 8.0
PORT_REACH, WIRE_REACH = 9.0, 5.0  # in pixels on screen
PART_MIME = "application/x-playground-part"
LINK_REACH = 7.0  # pixels on screen


class Button(NamedTuple):
    """Resizes a node, opens or folds a block, or in a gap adds a layer or removes the last."""

    centre: QPointF
    step: int
    subject: str | Site | Block
    tip: str


class Hit(NamedTuple):
    what: Literal["nothing", "button", "badge", "port", "node", "weight"] = "nothing"
    node: str = ""
    unit: int | None = None
    weight: WeightRef | None = None
    button: Button | None = None
    block: Block | None = None  # if it is on a box, or on the title of a frame

    @property
    def nodes(self) -> tuple[str, ...]:
        return self.block.nodes if self.block else (self.node,) * bool(self.node)

    @property
    def unit_ref(self) -> UnitRef | None:
        return None if self.unit is None else UnitRef(self.node, self.unit)


def hit_at(frame: Frame, point: QPointF) -> Hit:
    """The foremost thing at a point of the scene."""
    for button in buttons(frame):
        if QLineF(button.centre, point).length() <= BUTTON_RADIUS + 1:
            return Hit("button", button=button)
    for node in reversed(frame.scene.nodes_in(ink.around(point, 40, 40))):
        if hit := _hit_on_node(frame, node, point):
            return hit
    for block in frame.scene.frames:
        if title_area(frame.scene, block).contains(point):
            return Hit("node", block.box, block=block)
    wire = frame.scene.wire_near(point, WIRE_REACH / frame.zoom)
    return Hit() if wire is None else Hit("weight", weight=frame.scene.wires.weights[wire])


def _hit_on_node(frame: Frame, node: str, point: QPointF) -> Hit | None:
    scene, body = frame.scene, frame.scene.bodies[node]
    inside = point - QPointF(*scene.places[node])
    reach = PORT_REACH / frame.zoom
    if inside.x() < body.reach:  # most of a tile must remain for grabbing it
        reach = min(reach, body.side / 3)
    for badge in body.badges if frame.legible else ():
        if QLineF(badge, inside).length() <= BADGE_RADIUS + 1:
            return Hit("badge", node)
    bias = body.node.key("bias")
    away = {unit: QLineF(scene.port(node, unit), point).length() for unit in body.ports}
    if away[nearest := min(away, key=away.__getitem__)] <= reach:
        return Hit("port", node, nearest, block=body.block)
    if frame.legible and bias in scene.plan.slots and not scene.bias_links:
        width = 10 if body.compact else 40 if frame.numbered else 22
        for unit in range(body.units):
            if ink.around(body.bias_place(unit), width, 13).contains(inside):
                return Hit("weight", weight=WeightRef(bias, (unit,)))
    if not body.rect.contains(inside):
        return None
    tile = next((n for n, tile in enumerate(body.tiles) if tile.contains(inside)), None)
    return Hit("node", node, tile, block=body.block)


def buttons(frame: Frame) -> Iterator[Button]:
    if not frame.legible:
        return
    scene, hidden = frame.scene, {node.id for node in frame.scene.graph.hidden}
    hidden -= scene.folding.hidden.keys()
    for block in scene.frames:
        corner = title_area(scene, block).topRight() + QPointF(-15, 14)
        yield Button(corner, -1, block, "Fold this block into a box (G)")
    for node, body in scene.bodies.items():
        if body.block:
            corner = scene.node_rect(node).topRight() + QPointF(-3, 3)
            yield Button(corner, 1, body.block, "Open this block (G)")
            continue
        setting = size_setting(body.node.kind)
        offered = frame.focus.nodes == (node,) or (node in hidden and body.units != 1)
        if setting and offered:
            rect, noun = scene.node_rect(node), setting.removesuffix("s")
            below = QPointF(rect.center().x(), rect.bottom() + (13 if body.units > 1 else 28))
            yield Button(below - QPointF(10, 0), -1, node, f"Take a {noun} away (−)")
            yield Button(below + QPointF(10, 0), 1, node, f"Add a {noun} (+)")
    for site, area in gap_areas(scene):
        above = QPointF(area.center().x(), area.top() - 34)
        if hidden.issuperset(site.sources):
            tip = "Take out the layer on the left"
            yield Button(above - QPointF(10, 0), -1, site, tip)
            above += QPointF(10, 0)
        yield Button(above, 1, site, "Put a layer in here")


_gaps = lru_cache(maxsize=2)(gaps)


@lru_cache(maxsize=1)
def gap_areas(scene: Scene) -> list[tuple[Site, QRectF]]:
    """Each gap with the room between its two columns, where they stand side by side."""
    areas = []
    for site in _gaps(scene.folding.graph):
        left, right = scene.box_around(site.sources), scene.box_around(site.targets)
        if left.right() < right.left():
            area = left.united(right)
            area.setLeft(left.right())
            area.setRight(right.left())
            areas.append((_unfolded(scene, site) if scene.folding.hidden else site, area))
    return areas


def _unfolded(scene: Scene, site: Site) -> Site:
    """The ends of the very links that cross a gap between boxes."""
    sources, targets = (scene.folding.members(side) for side in site)
    links = [k for node in sources for k in scene.graph.links_from[node] if k.target in targets]
    return site_of(links)


class Landing(NamedTuple):
    """An empty site leaves the part unwired, just where it was dropped."""

    site: Site = Site()
    area: QRectF | None = None  # the gap, or the end of the chain, to light up
    link: WeightRef | None = None  # or else the link


def landing(frame: Frame, tag: str, point: QPointF) -> Landing:
    """A layer takes a whole gap, or else the end of an unfinished chain. A unit splits a link."""
    scene, part = frame.scene, PARTS[tag]
    node = part.make(frame.document)
    if isinstance(node.kind, Input):
        return Landing()
    ends, otherwise = loose_ends(scene.graph), Landing()
    if part.joins_chain and ends and accepts(node.kind, Site(ends)):
        last = scene.box_around(ends)
        otherwise = Landing(Site(ends), QRectF(last.right(), last.top(), 40, last.height()))
    if node.output or (otherwise.area and point.x() > last.center().x()):
        return otherwise
    for site, area in gap_areas(scene) if part.joins_chain else ():
        if accepts(node.kind, site) and area.adjusted(-24, -44, 24, 30).contains(point):
            return Landing(site, area)
    wire = scene.wire_near(point, LINK_REACH / frame.zoom)
    if wire is None or "->" not in (key := scene.wires.weights[wire].key):
        return otherwise
    keys = {weight.key for weight in scene.wires.bundle(WeightRef(key))}
    links = [link for link in scene.graph.links if link.key in keys]
    return Landing(site_of(links), link=WeightRef(key))
