import numpy as np

from playground.engine.model import Model
from playground.topics.driving.car import LANE


def drive(car, driver, metres):
    """The offset after each metre, up to the first that is out of lane. A number steers fixedly."""
    offsets = []
    while len(offsets) < metres and abs(car.offset) <= LANE:
        car.advance(car.glance(driver).steering if isinstance(driver, Model) else driver, 1)
        offsets.append(car.offset)
    return np.array(offsets)
