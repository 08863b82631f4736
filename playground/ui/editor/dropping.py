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
CHAIN_REACH = 110.0  # how far above or below a chain a layer still joins it


class Landing(NamedTuple):
    """An empty site leaves the part unwired, just where it was dropped."""

    site: Site = Site()
    area: QRectF | None = None  # the gap, or the end of the chain, to light up
    link: WeightRef | None = None  # or else the link


def landing(frame: Frame, tag: str, point: QPointF) -> Landing:
    """A layer takes a whole gap or the end of the chain. A unit only splits one link."""
    scene, part = frame.scene, PARTS[tag]
    node = part.make(frame.document)
    if isinstance(node.kind, Input):
        return Landing()
    ends = loose_ends(scene.graph)
    if part.joins_chain and ends and accepts(node.kind, Site(ends)):
        last = scene.box_around(ends)
        level = last.top() - CHAIN_REACH < point.y() < last.bottom() + CHAIN_REACH
        if node.output or (level and point.x() > last.center().x()):
            return Landing(Site(ends), QRectF(last.right(), last.top(), 40, last.height()))
    if node.output:
        return Landing()
    for site, area in gap_areas(scene) if part.joins_chain else ():
        if accepts(node.kind, site) and area.adjusted(-24, -44, 24, 30).contains(point):
            return Landing(site, area)
    wire = scene.wire_near(point, LINK_REACH / frame.zoom)
    if wire is None or "->" not in (key := scene.wires.weight(wire).key):
        return Landing()
    links = [
        Link(weight.key.partition("->")[0], weight.node)
        for weight in scene.wires.bundle(WeightRef(key))
    ]
    return Landing(site_of(links), link=WeightRef(key))
