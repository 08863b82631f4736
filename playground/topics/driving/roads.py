"""A simulated road, what a camera on a car sees of it, and how a good driver would steer.

Lengths are metres and angles radians. Offsets, headings and bends are positive to the right.
Steering is the bend of the car's path: 1 / the radius of its turn.
"""

from functools import cached_property, lru_cache
from typing import Annotated, NamedTuple

import numpy as np
from msgspec import field

from playground.arrays import Array
from playground.data.dataset import TEST, TRAIN, TUNING, Dataset, Schema
from playground.data.sources import Source
from playground.fields import Need, setting
from playground.randomness import stream

RETINA = (30, 32)
DIRECTIONS = 30  # output units, from the hardest left to the hardest right
HARDEST_TURN = 1 / 20
HALF_WIDTH = 2.0  # of the road
LAP = 12_000  # after this, a road's bends repeat
BEND_LENGTH = 40
LOOK_AHEAD = 10.0  # the driver aims for the middle of the road this far on
HORIZON = 0.12  # the share of the picture that is sky
NEAREST = 3.2  # the distance of the ground at the bottom of the picture
VIEW_WIDTH = 1.5  # the width of what is in view, over its distance
SHIFTED_VIEWS, MOST_SHIFT, MOST_TURN = 14, 1.25, np.radians(6)
FIRST_UNSEEN_ROAD = 1_000  # the built-in driver only shows roads with lower numbers

# What the driver did in one frame: the road's number, a pose, and the steering.
FRAME_COLUMNS = 5
MOST_FRAMES = 2_000
SCHEMA = Schema((1, *RETINA), target_names=tuple(f"direction {n + 1}" for n in range(DIRECTIONS)))


class Pose(NamedTuple):
    """Where a car is, measured from the middle of its road. Each part may be an array."""

    distance: Array
    offset: Array
    heading: Array


class Road:
    def __init__(self, number: int) -> None:
        random, knots = stream(number, "road"), LAP // BEND_LENGTH
        self.number = number
        # It winds left and right about one general direction, so it never crosses itself.
        sides = np.resize([1, -1], knots // 2) * random.choice([1, -1])
        directions = (sides * random.uniform(0.04, 0.22, knots // 2)).repeat(2)
        directions += random.uniform(-0.05, 0.05, knots)
        passed, share = np.divmod(np.arange(LAP + 1), BEND_LENGTH)
        eased = (1 - np.cos(np.pi * share / BEND_LENGTH)) / 2
        before, after = directions[passed % knots], directions[(passed + 1) % knots]
        self._directions = before + eased * (after - before)  # at every metre

    def direction(self, distance: Array) -> Array:
        metre, share = np.divmod(distance, 1)
        metre = metre.astype(int) % LAP
        between: Array = self._directions[metre] * (1 - share) + self._directions[metre + 1] * share
        return between

    def middle_ahead(self, pose: Pose, ahead: Array) -> Array:
        """(N, D): how far to the car's right the middle of the road is, at D distances ahead."""
        distance, offset, heading = (np.reshape(part, (-1, 1)) for part in pose)
        along = distance[..., None] + ahead[:, None] * np.linspace(0.1, 0.9, 5)
        angles = self.direction(along).mean(axis=2) - self.direction(distance) - heading
        middles: Array = ahead * np.tan(angles.clip(-1.4, 1.4)) - offset
        return middles

    def good_steering(self, pose: Pose) -> Array:
        """Pure pursuit: the arc that reaches the middle of the road a little way ahead."""
        aside = self.middle_ahead(pose, np.array([LOOK_AHEAD]))[:, 0]
        steering: Array = 2 * aside / (LOOK_AHEAD**2 + aside**2)
        return steering

    def moved(self, pose: Pose, steering: Array, metres: float) -> Pose:
        distance = pose.distance + metres * np.cos(pose.heading)
        bend = self.direction(distance) - self.direction(pose.distance)
        heading = pose.heading + steering * metres - bend
        return Pose(distance, pose.offset + metres * np.sin((pose.heading + heading) / 2), heading)

    def retinas(self, pose: Pose) -> Array:
        """(N, 1, 30, 32) bytes: a bright road between dark, patchy verges, under a black sky."""
        height, width = RETINA
        below = ((np.arange(height) + 0.5) / height - HORIZON) / (1 - HORIZON)
        ahead = NEAREST / below[below > 0].clip(0.06)  # each row of pixels shows one distance
        pixel = (ahead * VIEW_WIDTH / width)[:, None]  # how many metres a pixel is wide there
        aside = pixel * (np.arange(width) - (width - 1) / 2)
        aside = aside - self.middle_ahead(pose, ahead)[..., None]
        on_road = ((HALF_WIDTH - np.abs(aside)) / pixel + 0.5).clip(0, 1)
        along = (np.reshape(pose.distance, (-1, 1)) + ahead)[..., None]
        patches = self._patches[(along / 1.5).astype(int) % 64, (aside + 999).astype(int) % 64]
        retinas = np.zeros((len(aside), 1, height, width), np.uint8)
        retinas[:, 0, -len(ahead) :] = 40 + 180 * on_road + patches * (30 - 20 * on_road)
        return retinas

    def course(self, first: float, last: float) -> Array:
        """(metres, 2): the middle of the road on a map, east and north of its first point."""
        directions = self.direction(np.arange(first, last) + 0.5)
        steps = np.column_stack([np.sin(directions), np.cos(directions)])
        return np.vstack([np.zeros(2), steps.cumsum(axis=0)])

    @cached_property
    def _patches(self) -> Array:
        return stream(self.number, "patches").uniform(-1, 1, (64, 64))


road_of = lru_cache(maxsize=16)(Road)


def in_picture(aside: Array, ahead: Array) -> Array:
    """(N, 2): where points of the ground appear, from 0 to 1 across and down the picture."""
    across, down = 0.5 + aside / (VIEW_WIDTH * ahead), HORIZON + (1 - HORIZON) * NEAREST / ahead
    return np.column_stack([across, down])


def bumps(steering: Array) -> Array:
    """(N, 30) targets: a hill around the right direction, so that near misses count."""
    peaks = ((steering / HARDEST_TURN).clip(-1, 1) + 1) * (DIRECTIONS - 1) / 2
    hills: Array = np.exp(-np.square(np.arange(DIRECTIONS) - peaks[:, None]) / 10)
    return hills


def steering_of(outputs: Array) -> Array:
    """(N,) from (N, 30): the centre of mass of the hill around the most active unit."""
    units = np.arange(DIRECTIONS)
    hills = outputs.clip(1e-9) * (np.abs(units - outputs.argmax(axis=1)[:, None]) <= 4)
    steering: Array = (hills @ units / hills.sum(axis=1) * 2 / (DIRECTIONS - 1) - 1) * HARDEST_TURN
    return steering


def demonstration(number: int, frames: int) -> Array:
    """The built-in driver's frames, 7 m apart. It never leaves the middle, nor points askew."""
    road, distance = road_of(number), np.arange(frames) * 7.0
    pose = Pose(distance, np.zeros(frames), np.zeros(frames))
    return np.column_stack([np.full(frames, number), *pose, road.good_steering(pose)])


def with_shifted_views(frames: Array, random: np.random.Generator) -> Array:
    """Each frame, and 14 more as if the car stood aside and askew, steering for the same spot."""
    views = frames.repeat(1 + SHIFTED_VIEWS, axis=0)
    shifts, turns = random.uniform(-1, 1, (2, len(views))) * [[MOST_SHIFT], [MOST_TURN]]
    shifts[:: 1 + SHIFTED_VIEWS] = turns[:: 1 + SHIFTED_VIEWS] = 0
    views[:, 2] += shifts
    views[:, 3] += turns
    views[:, 4] -= 2 * (shifts + turns * LOOK_AHEAD) / LOOK_AHEAD**2
    return views


def examples(shown: Array, shifted: bool, seed: int) -> tuple[Array, Array, Array]:
    """Retinas, targets and sets. Tuning and test views are of other roads, and always shifted."""
    random = stream(seed, "shifted views")
    held_out = [with_shifted_views(demonstration(number, 30), random) for number in (1, 2)]
    parts = [with_shifted_views(shown, random) if shifted else shown, *held_out]
    frames = np.concatenate(parts)
    retinas = np.empty((len(frames), 1, *RETINA), np.uint8)
    for number in np.unique(frames[:, 0]):
        rows = np.flatnonzero(frames[:, 0] == number)
        for piece in np.array_split(rows, len(rows) // 200 + 1):
            retinas[piece] = road_of(int(number)).retinas(Pose(*frames[piece, 1:4].T))
    membership = np.repeat([TRAIN, TUNING, TEST], list(map(len, parts))).astype(np.uint8)
    return retinas, bumps(frames[:, 4]), membership


class Roads(Source, frozen=True, eq=False, kw_only=True, tag="roads"):
    """What a driver saw and how they steered."""

    label = "Road views"
    fixed_sets = True
    drawable = False

    teacher: Annotated[
        str, setting("Teacher", "Whose driving the network learns from.",
                     choices={"driver": "The built-in driver", "you": "Your arrow keys"})
    ] = "driver"  # fmt: skip
    shifted: Annotated[
        bool, setting("Shifted views", "Add 14 views to each frame, as if the car stood aside "
                      "and askew, with the steering that would bring it back.")
    ] = True  # fmt: skip
    frames: Annotated[
        int, setting("Frames", "How many the built-in driver shows.", 1, MOST_FRAMES,
                     needs=Need(lambda document: document.data.teacher == "driver",
                                "you are the teacher"))
    ] = 200  # fmt: skip
    shown: np.ndarray = field(default_factory=lambda: np.empty((0, FRAME_COLUMNS)))

    def __post_init__(self) -> None:
        frames = self.shown
        fits = frames.shape[1:] == (FRAME_COLUMNS,) and len(frames) <= MOST_FRAMES
        if not (fits and (np.abs(frames) < 1e9).all() and (frames[:, 0] >= 0).all()):
            raise ValueError("the recorded driving is not a list of frames")

    @property
    def schema(self) -> Schema:
        return SCHEMA

    def load(self, seed: int) -> Dataset:
        shown = self.shown if self.teacher == "you" else demonstration(0, self.frames)
        return Dataset(self.schema, *examples(shown, self.shifted, seed))
