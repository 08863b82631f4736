import json
import os
import zipfile

import numpy as np
import pytest

import playground
from playground.errors import PlaygroundError
from playground.formats import nnpg
from playground.formats.examples import example_paths, examples


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    network = playground.load("circle", optimizer="adam", patience=5)
    network.train(2)
    network.save(path := tmp_path_factory.mktemp("saved") / "small.nnpg")
    return path.read_bytes()


@pytest.fixture(scope="module")
def zipped(tmp_path_factory):
    network = playground.load("circle", hidden="110x110")
    network.train(1)
    network.save(path := tmp_path_factory.mktemp("saved") / "large.nnpg")
    assert zipfile.is_zipfile(path)
    return path.read_bytes()


@pytest.fixture
def opened(tmp_path):
    def load(content):
        (tmp_path / "file.nnpg").write_bytes(content)
        return nnpg.load(tmp_path / "file.nnpg")

    return load


def test_saving_what_was_loaded_gives_the_same_bytes(small, zipped, opened, tmp_path):
    for content in (small, zipped):
        nnpg.save(opened(content), tmp_path / "again.nnpg")
        assert (tmp_path / "again.nnpg").read_bytes() == content


@pytest.mark.parametrize("name", example_paths())
def test_every_example_opens_and_is_listed_in_a_section(name):
    (listed,) = (example for example in examples() if example.name == name)
    assert nnpg.load(example_paths()[name]).title == listed.title
    assert listed.section != "More"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_again_by_a_windows_editor_opens(small, opened, encoding):
    edited = opened(small.decode().replace("\n", "\r\n").encode(encoding))
    assert np.array_equal(edited.weights.vector, opened(small).weights.vector)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"x,y\n1,2\n", "not a network file"),
        (b"\x89PNG\r\n\x1a\n\xff\xfe", "not a network file"),
        (b'{"cells": []}', "not a network file"),
        (b"PK\x03\x04 and then nothing", "cut short"),
        (b"[" * 100_000, "damaged"),
    ],
    ids=range(6),
)
def test_a_foreign_file_is_named_as_one(opened, content, cause):
    with pytest.raises(PlaygroundError, match=cause):
        opened(content)


@pytest.mark.parametrize(
    ("place", "value", "cause"),
    [
        ("version", 2, "newer version"),
        ("settings/learning_rate", "fast", r"Expected `float`.*learning_rate"),
        ("settings/optimiser", "adam", "unknown field `optimiser`"),
        ("graph/nodes/2/kind/kind", "transformer", "transformer"),
        ("graph/nodes/2/kind/units", 10**9, "units"),
        ("graph/nodes/2/kind/units", 5, r"x1->h1 have the shape \(1, 4\), not \(1, 5\)"),
        ("graph/links/0/source", "ghost", "“ghost”, which is not a node"),
        ("graph/nodes/1/id", "x1", "same id"),
        ("run/weights/y.bias", [None], "bias->y hold something that is not a finite number"),
        ("run/weights/y.bias", "3.npy", "neither a number nor an array"),
        ("run/weights", {}, "missing"),
    ],
)
def test_damage_is_named(small, opened, place, value, cause):
    record = part = json.loads(small)
    *parents, last = (int(key) if key.isdigit() else key for key in place.split("/"))
    for key in parents:
        part = part[key]
    part[last] = value
    with pytest.raises(PlaygroundError, match=cause):
        opened(json.dumps(record).encode())


def test_an_array_that_claims_to_be_huge_is_refused(zipped, opened, tmp_path):
    (tmp_path / "in.zip").write_bytes(zipped)
    with (
        zipfile.ZipFile(tmp_path / "in.zip") as old,
        zipfile.ZipFile(tmp_path / "out.zip", "w") as new,
    ):
        for name in old.namelist():
            new.writestr(
                name, old.read(name).replace(b"(110, 110), }        ", b"(999999, 9999999), } ")
            )
    with pytest.raises(PlaygroundError, match="claims more values than it holds"):
        opened((tmp_path / "out.zip").read_bytes())


def test_random_damage_gives_a_message_or_a_usable_document(small, zipped, opened):
    random, refused = np.random.default_rng(0), 0
    for content in [small] * 200 + [zipped] * 60:
        damaged = bytearray(content)
        place = int(random.integers(min(len(content), 4000))) * int(random.choice([1, -1]))
        if random.random() < 0.2:
            del damaged[place:]
        else:
            damaged[place] = random.choice(list(b'019-e."[]{},x\xff'))
        try:
            playground.Network(opened(bytes(damaged))).evaluate()
        except PlaygroundError:
            refused += 1
    assert 100 < refused < 260


@pytest.mark.parametrize("fault", [OSError(28, "No space left on device"), KeyboardInterrupt()])
def test_a_failed_save_leaves_the_old_file_whole(small, tmp_path, monkeypatch, fault):
    def fail(_):
        raise fault

    (path := tmp_path / "work.nnpg").write_bytes(small)
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises((PlaygroundError, KeyboardInterrupt), match=r"No space left|^$"):
        playground.load("xor").save(path)
    assert path.read_bytes() == small
    assert list(tmp_path.iterdir()) == [path]
