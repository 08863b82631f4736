"""Driving in closed loop: what the network steers decides what it sees next."""

from collections import deque
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from playground.arrays import Array
from playground.document.document import Document
from playground.engine.model import Model
from playground.explain.pictures.detectors import picture_link
from playground.nn.layers import Neurons
from playground.topics.driving.roads import (
    HALF_WIDTH,
    MOST_FRAMES,
    Pose,
    Roads,
    road_of,
    steering_of,
)

LANE = HALF_WIDTH - 0.75  # further from the middle than this, a wheel is on the verge
LOST = HALF_WIDTH + 1.5
PUSH = 1.0
KEY_TURN, WHEEL_SECONDS = 1 / 40, 0.35
TRAIL = 600  # steps


class Glance(NamedTuple):
    """What the network makes of one frame."""

    retina: Array  # (1, 30, 32) bytes
    outputs: Array  # (30,)
    steering: float


class Car:
    """One car on one road."""

    def __init__(self, road: int) -> None:
        self.road = road_of(road)
        self.pose = Pose(*np.zeros((3, 1)))
        self.trail: deque[tuple[float, float]] = deque(maxlen=TRAIL)  # distances and offsets

    @property
    def distance(self) -> float:
        return float(self.pose.distance[0])

    @property
    def offset(self) -> float:
        return float(self.pose.offset[0])

    @property
    def lost(self) -> bool:
        return not abs(self.offset) < LOST

    def glance(self, model: Model) -> Glance:
        retinas = self.road.retinas(self.pose)
        outputs = np.nan_to_num(model.predict(retinas).outputs)
        return Glance(retinas[0], outputs[0], float(steering_of(outputs)[0]))

    def frame(self, steering: float) -> Array:
        """This moment as an example to learn from."""
        return np.concatenate([[self.road.number], *self.pose, [steering]])

    def advance(self, steering: float, metres: float) -> None:
        self.pose = self.road.moved(self.pose, np.array([steering]), metres)
        self.trail.append((self.distance, self.offset))

    def push(self, metres: float) -> None:
        self.pose = self.pose._replace(offset=self.pose.offset + metres)

    def put_back(self) -> None:
        self.pose = Pose(self.pose.distance, np.zeros(1), np.zeros(1))
        self.trail.clear()

    def map(self, behind: int, ahead: int) -> tuple[Array, Array]:
        """The middle of the road and the trail, each (N, 2) metres east and north of the car."""
        first = int(self.distance) - behind
        course = self.road.course(first, first + behind + ahead)
        distances, offsets = np.array([*self.trail, (self.distance, self.offset)]).T
        distances, offsets = distances[distances >= first], offsets[distances >= first]
        metres, directions = first + np.arange(len(course)), self.road.direction(distances)
        trail = np.column_stack([np.interp(distances, metres, axis) for axis in course.T])
        trail += offsets[:, None] * np.column_stack([np.cos(directions), -np.sin(directions)])
        return course - trail[-1], trail - trail[-1]

    @property
    def bearing(self) -> float:
        """Clockwise from north."""
        return float((self.road.direction(self.pose.distance) + self.pose.heading)[0])


def turned_wheel(steering: float, direction: int, seconds: float) -> float:
    """Keys are all or nothing, so the wheel eases towards where they point: −1, 0 or +1."""
    return steering + (direction * KEY_TURN - steering) * min(seconds / WHEEL_SECONDS, 1)


def watchers(document: Document) -> str | None:
    """The first layer of hidden units that look straight at the retina, if there is one."""
    hidden = (node for node in document.graph.hidden if isinstance(node.kind, Neurons))
    return next((node.id for node in hidden if picture_link(document.plan, node)), None)


def with_frames(document: Document, frames: list[Array]) -> Document:
    """Make the user the teacher, and add to what they have shown. The oldest frames give way."""
    data = document.data
    assert isinstance(data, Roads)
    shown = np.vstack([data.shown, *frames])[-MOST_FRAMES:]
    return replace(document, data=replace(data, teacher="you", shown=shown))
