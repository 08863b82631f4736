"""The shape of the package: no import circles, and topics that stay out of the way."""

import ast
import json
import subprocess
import sys
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

from playground import topic
from playground.formats.examples import example_paths

ROOT = Path(__file__).parents[1]
MODULES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for path in (ROOT / "playground").rglob("*.py")
}
TOPICS = {each.package.rpartition(".")[2]: each for each in topic.topics()}


def imported_by(path):
    """Also within functions, and for type checking only."""
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            parts = (f"{node.module}.{alias.name}" for alias in node.names)
            yield from (part if part in MODULES else node.module for part in parts)


def test_no_modules_import_each_other_in_a_circle():
    graph = {name: set(imported_by(path)) & MODULES.keys() for name, path in MODULES.items()}
    assert "playground.engine.plan" in graph["playground.document.document"]
    TopologicalSorter(graph).prepare()  # which raises, and names the circle


@pytest.mark.parametrize("name", TOPICS)
def test_all_that_a_topic_names_is_there(name):
    own = TOPICS[name]
    assert set(own.examples) <= example_paths().keys()
    assert all(own.load(f"{command}_command").run for command in own.commands)
    for door in topic.Door.__args__:
        assert all(own.load(place) for place in getattr(own, door).values())
    assert all(own.load(place).name == view for view, place in own.views.items())


def test_a_window_on_points_loads_nothing_of_a_topic_but_its_layers():
    script = """
import sys, playground
from playground.ui.startup import application
from playground.ui.window import MainWindow
app, window = application(offscreen=True), MainWindow(playground.load("circle").document)
window.desk.show_view("boundary").draw(window.bench.document)
print(*(name for name in sys.modules if name.startswith("playground.topics.")), flush=True)
window.close()
"""
    run = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, text=True)
    layers = {f"{t.package}.{place}" for t in TOPICS.values() for place in t.layers.values()}
    assert set(run.stdout.split()) == layers | {t.package for t in TOPICS.values()}, run.stderr


@pytest.mark.parametrize("word", ["--help", "examples"])
def test_listing_does_not_wait_for_numpy(word):
    command = [sys.executable, "-X", "importtime", "-m", "playground", word]
    run = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=True)
    assert "playground.cli" in run.stderr and "numpy" not in run.stderr


def test_a_file_whose_topic_is_gone_says_which_part_it_needs(tmp_path, refusal):
    path = tmp_path / "gone.nnpg"
    record = {"format": "nn-playground", "version": 1, "data": {"kind": "whale_songs"}}
    path.write_text(json.dumps(record))
    assert "needs the source “whale_songs”, which no installed topic has" in refusal("info", path)
