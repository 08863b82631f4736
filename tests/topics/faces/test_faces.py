import json
import shutil
from functools import cache

import numpy as np
import pytest
from PIL import Image

import playground
from playground.bundled import RESOURCES
from playground.cli import main
from playground.data.dataset import TEST, TRAIN
from playground.data.photos import PHOTOS
from playground.data.pictures import fitted, read_picture
from playground.data.reading.files import Hints, read_data
from playground.formats.opening import open_source
from playground.topics.faces import bootstrap
from playground.topics.faces.scan import face_outputs, find_faces, merged
from playground.topics.faces.scenery import SCENES
from playground.topics.faces.windows import pyramid, standardised, unlit
from tests.topics.faces.portraits import faces_found

ASTRONAUT = RESOURCES / "data" / "photos" / "astronaut.jpg"


@cache
def detector():
    return open_source("face-detector")


def test_it_has_rowleys_number_of_weights():
    assert sum(detector().plan.parameters.values()) == 2_905


def test_lighting_is_taken_out_and_the_histogram_is_flat():
    windows = np.random.default_rng(0).uniform(0, 100, (3, 20, 20))
    lit = windows + 30 + 2 * np.arange(20) + 3 * np.arange(20)[:, None]
    np.testing.assert_allclose(unlit(lit), unlit(windows), atol=1e-3)
    quartiles = np.quantile(standardised(lit), [0.25, 0.5, 0.75])
    np.testing.assert_allclose(quartiles, [64, 128, 191], atol=6)


def test_the_pyramid_shrinks_until_no_window_fits():
    shapes = [level.shape for level in pyramid(Image.new("RGB", (60, 30)))]
    assert shapes == [(30, 60), (25, 50), (21, 42)]


def test_crowded_hits_merge_and_a_lone_one_is_dropped():
    hits = np.array([[10, 10, 40, 1], [12, 10, 40, 1], [11, 13, 46, 1], [200, 10, 40, 1]])
    assert [box.rectangle() for box in merged(hits, 2)] == [[11, 11, 42, 42]]
    assert len(merged(hits, 1)) == 2


@pytest.mark.parametrize("scale", [1, 5])
def test_predict_boxes_the_astronaut_in_the_files_own_pixels(scale, tmp_path, capsys):
    with Image.open(ASTRONAUT) as photo:
        strip = photo.crop((0, 40, 512, 200))
    strip.resize((512 * scale, 160 * scale)).save(tmp_path / "photo.bmp")
    assert main(["predict", "face-detector", str(tmp_path / "photo.bmp"), "--json"]) == 0
    (result,) = json.loads(capsys.readouterr().out)
    x, y, width, height = np.divide(result["boxes"][0], scale)
    assert result["label"] == "face"
    assert (x + width / 2, y + height / 2, width) == pytest.approx((224, 82, 88), abs=16)


@pytest.mark.parametrize("size", [(1, 1), (19, 300), (20, 20), (90, 60)])
def test_tiny_and_blank_photos_have_no_faces(size):
    assert find_faces(detector(), Image.new("L", size, 128)) == []


def test_it_finds_people_that_it_never_saw():
    assert np.mean(faces_found(detector(), TEST, every=4)) >= 0.85


def test_bootstrapping_adds_the_very_windows_that_fooled_it(monkeypatch):
    assert set(detector().data.false_alarms[:, 0]) <= set(SCENES[TRAIN])
    monkeypatch.setattr(bootstrap, "WANTED", 20)
    untrained = bootstrap.afresh(detector())
    alarms, _ = bootstrap.false_alarms(untrained)
    dataset = bootstrap.with_false_alarms(untrained, alarms).dataset
    added = slice(len(alarms))
    assert len(alarms) >= 20 and not dataset.answers[added].any()
    assert (face_outputs(untrained.model(), dataset.inputs[added]) > bootstrap.ALARM - 0.02).all()


def test_only_a_detector_can_be_bootstrapped(tmp_path, capsys):
    assert main(["bootstrap", "circle", "--out", str(tmp_path / "out.nnpg")]) == 1
    assert "needs a face detector" in capsys.readouterr().err


def test_windows_for_the_face_detector_are_equalised(tmp_path):
    (tmp_path / "all" / "face").mkdir(parents=True)
    shutil.copy(PHOTOS["Cameraman"], tmp_path / "all" / "face")
    found = read_data(tmp_path / "all", Hints(like=playground.load("face-detector").document.data))
    assert np.array_equal(
        found.inputs[0], standardised(fitted(read_picture(PHOTOS["Cameraman"]), (1, 20, 20)))
    )
