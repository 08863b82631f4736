from functools import cache

import numpy as np
import pytest

from playground.document.options import with_options
from playground.errors import PlaygroundError
from playground.formats.opening import open_source
from playground.topics.driving.car import PUSH, Car
from playground.topics.driving.roads import FIRST_UNSEEN_ROAD, Roads, bumps, steering_of
from playground.training.trainer import Trainer
from tests.topics.driving.laps import drive

ROADS = range(FIRST_UNSEEN_ROAD, FIRST_UNSEEN_ROAD + 4)


@cache
def alvinn(shifted):
    return Trainer(with_options(open_source("alvinn"), {"shifted": shifted}), 30).finish().model()


def recovers(model, road):
    car = Car(road)
    car.push(PUSH * (-1) ** road)
    return len(drive(car, model, 150)) == 150 and abs(car.offset) < 0.3


def test_it_has_pomerleaus_number_of_weights():
    assert sum(open_source("alvinn").plan.parameters.values()) == 3_994


def test_a_bump_is_read_back_as_its_steering():
    steering = np.linspace(-0.03, 0.03, 13)
    np.testing.assert_allclose(steering_of(bumps(steering)), steering, atol=5e-4)


def test_it_recovers_from_a_push_only_if_it_saw_shifted_views():
    assert all(recovers(alvinn(True), road) for road in ROADS)
    assert not all(recovers(alvinn(False), road) for road in ROADS)


@pytest.mark.parametrize("steering", [-0.003, 0.0, 0.003])
def test_constant_steering_leaves_the_road(steering):
    assert all(len(drive(Car(road), steering, 200)) < 200 for road in ROADS)


def test_a_teacher_who_has_not_driven_has_nothing_to_teach():
    with pytest.raises(PlaygroundError, match="no training examples"):
        Trainer(with_options(open_source("alvinn"), {"teacher": "you"}))


def test_damaged_frames_are_refused():
    with pytest.raises(ValueError, match="not a list of frames"):
        Roads(shown=np.full((2, 5), np.nan))
