"""Where a part would go if it were dropped at a point."""

from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF

from playground.document.adding import PARTS, Site, accepts, loose_ends, site_of
from playground.graph.model import Link, WeightRef
from playground.nn.layers import Input
from playground.ui.editor.frame import Frame
from playground.ui.editor.hits import gap_areas

PART_MIME = "application/x-playground-part"
LINK_REACH = 7.0  # pixels on screen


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
    if wire is None or "->" not in (key := scene.wires.weight(wire).key):
        return otherwise
    links = [
        Link(weight.key.partition("->")[0], weight.node)
        for weight in scene.wires.bundle(WeightRef(key))
    ]
    return Landing(site_of(links), link=WeightRef(key))
