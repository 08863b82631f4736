"""All that one painting of the canvas reads."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from playground.arrays import Array
from playground.document.blocks import blocks_around
from playground.document.document import Document
from playground.engine.weights import Weights
from playground.explain.spaces.responses import Responses, has_weights_at_hand
from playground.live.selection import Focus
from playground.ui.editor.bodies import Body
from playground.ui.editor.paint_wires import MOST_NUMBERS
from playground.ui.editor.scene import Scene
from playground.ui.editor.thumbnails import Thumbnails
from playground.ui.editor.wires import NO_WEIGHT

CROWD = 80  # tiles and cards
NUMBERED_ZOOM = 0.75  # further out, legible numbers on all the links would cover each other
CLOSE_ZOOM = 1.7  # further in, there is room for the numbers of a larger network


@dataclass(frozen=True)
class Frame:
    document: Document
    scene: Scene
    responses: Responses
    thumbnails: Thumbnails
    focus: Focus
    zoom: float

    @cached_property
    def legible(self) -> bool:
        """Further out, lettering and badges are left off; sooner so in a crowded network."""
        pieces = sum(body.units or 1 for body in self.scene.bodies.values())
        return self.zoom >= (0.3 if pieces <= CROWD else 0.6)

    @cached_property
    def numbered(self) -> bool:
        """Whether every weight and bias is written out."""
        links = (self.scene.wires.sources < len(self.scene.bodies)).sum()
        few = links <= MOST_NUMBERS and not self.scene.folding.hidden  # they crowd at a box
        roomy = few or (self.zoom >= CLOSE_ZOOM and self.scene.curved)
        return self.zoom >= NUMBERED_ZOOM and bool(roomy)

    @cached_property
    def weights(self) -> Weights | None:
        return self.document.weights if has_weights_at_hand(self.document) else None

    @cached_property
    def wire_weights(self) -> Array:
        positions = self.scene.wires.positions
        if self.weights is None or not len(self.weights.vector):
            return np.zeros(len(positions))
        return np.where(positions == NO_WEIGHT, 0, self.weights.vector[positions]).astype(float)

    @property
    def winner(self) -> int | None:
        """The strongest output, for the input on show."""
        outputs = self.scene.plan.outputs
        values = self.values(outputs[0].id) if len(outputs) == 1 else None
        return None if values is None else int(values.argmax())

    @property
    def shows_example(self) -> bool:
        """Whether the network is shown at work on a picture that the user did not choose."""
        return self.focus.probe is None and bool(self.responses.values)

    def shared_from(self, body: Body) -> str:
        """The name of the node, or of the block, whose parameters a body uses."""
        graph = self.scene.graph
        if not (body.block or graph[body.node.id].shares):
            return ""
        nodes = self.scene.folding.members([body.node.id])
        originals = [graph[node].shares for node in nodes if self.scene.has_weights(node)]
        if not originals or not all(originals) or not set(nodes).isdisjoint(originals):
            return ""
        blocks = blocks_around(self.document, originals) if body.block else []
        return blocks[0].name if blocks else graph[originals[0]].name

    def parameter(self, key: str) -> Array | None:
        return (
            self.weights[key] if self.weights is not None and key in self.scene.plan.slots else None
        )

    def values(self, node: str) -> Array | None:
        """What a node sends on for the input on show. Answers may lag an edit by a frame."""
        values = self.responses.values.get(node)
        return (
            values
            if values is not None and values.shape == self.scene.plan.shapes.get(node)
            else None
        )
