"""ALVINN, the face detector, radial basis units and the Kohonen map."""

import numpy as np

from playground.bundled import RESOURCES
from playground.data.dataset import TEST
from playground.data.pictures import read_picture
from playground.document.options import with_options
from playground.formats.opening import open_source
from playground.topics.driving.car import PUSH, Car
from playground.topics.driving.roads import FIRST_UNSEEN_ROAD
from playground.topics.faces.scan import find_faces
from playground.topics.faces.scenery import SCENES, scene
from playground.topics.prototypes.maps import quality
from playground.training.scores import scores
from playground.training.trainer import Trainer
from tests.benchmarks.measuring import Row, median_seconds, within
from tests.topics.driving.laps import drive
from tests.topics.faces.portraits import faces_found

ROADS = range(FIRST_UNSEEN_ROAD, FIRST_UNSEEN_ROAD + 10)


def trained(name, **options):
    return Trainer(with_options(open_source(name), options)).finish()


def recoveries(model):
    """Of a push to each side on each road: in lane for 200 m, and back near the middle."""
    recovered = 0
    for road in ROADS:
        for side in (-1, 1):
            car = Car(road)
            car.push(side * PUSH)
            recovered += len(drive(car, model, 200)) == 200 and abs(car.offset) < 0.3
    return recovered


def driving():
    model = trained("alvinn").model()
    runs = [drive(Car(road), model, 10_000) for road in ROADS]
    whole, worst = sum(len(run) == 10_000 for run in runs), max(abs(run).max() for run in runs)
    measured = f"{whole} of 10, at most {worst:.2f} m from the middle"
    yield Row("ALVINN: unseen roads driven for 10 km", measured, "all", whole == 10)
    recovered = recoveries(model)
    yield Row("ALVINN: recoveries from a 1 m push", f"{recovered} of 20", "all", recovered == 20)
    recovered = recoveries(trained("alvinn", shifted=False).model())
    yield Row("The same without shifted views", f"{recovered} of 20", "fewer", recovered < 20)
    steerings = np.linspace(-0.01, 0.01, 41).tolist()
    far = max(len(drive(Car(road), each, 1_000)) for road in ROADS for each in steerings)
    yield Row("The furthest that constant steering gets", f"{far} m", "under 200 m", far < 200)


def faces():
    detector = open_source("face-detector")
    found = faces_found(detector, TEST)
    measured = f"{sum(found)} of {len(found)}"
    yield Row("Test faces found, at 30 to 150 pixels", measured, "90%", np.mean(found) >= 0.9)
    false = np.mean([len(find_faces(detector, scene(number))) for number in SCENES[TEST]])
    yield Row("False boxes in a test photo", f"{false:.1f}", "at most 1", false <= 1)
    photo = read_picture(RESOURCES / "data" / "photos" / "astronaut.jpg")
    yield within("Scanning 512×512 pixels", median_seconds(lambda: find_faces(detector, photo)), 1)


def prototypes():
    for pattern in ("circle", "moons"):
        accuracy = scores(trained("rbf", pattern=pattern))["test"].accuracy
        yield Row(f"Radial basis units on {pattern}", f"{accuracy:.1%}", "97%", accuracy >= 0.97)
    document = trained("kohonen-digits")
    digits = document.dataset.inputs[document.dataset.rows["test"]]
    distance, torn = quality(document, document.graph["map1"], digits)
    yield Row("Kohonen: topographic error on test digits", f"{torn:.1%}", "under 5%", torn < 0.05)
    yield Row("Kohonen: mean distance to the winner", f"{distance:.2f}", "under 6", distance < 6)


def rows():
    yield from driving()
    yield from faces()
    yield from prototypes()
