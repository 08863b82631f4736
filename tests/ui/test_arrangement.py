"""The test score waits to be asked for, and a file keeps the pins and how the views were set."""

import json

import pytest
from msgspec.structs import replace

from playground import load
from playground.document.arrangement import Arrangement
from playground.errors import PlaygroundError
from playground.formats import nnpg
from playground.formats.opening import open_source
from playground.training.scores import scores
from tests.ui.driving import click, settle, wait_for_training


def trained(name, epochs=2, **options):
    network = load(name, **options)
    network.train(epochs)
    return network.document


def places_with_a_test_score(window):
    desk = window.desk
    curves, compare, confusion = map(desk.show_view, ("curves", "compare", "confusion"))
    settle(window)
    return {
        "header": desk.transport.figures.scores["test"].isVisible(),
        "curves": "test" in curves.loss.layers[0].curves,
        "compare": any(row[0].startswith("Test") for row in compare.table()),
        "confusion": confusion.set.findData("test") >= 0 or confusion.confusion.set_name == "test",
    }


@pytest.mark.parametrize("tuning_share", [0.2, 0])
def test_the_test_score_is_shown_everywhere_or_nowhere(open_window, tuning_share):
    document = trained("circle", tuning_share=tuning_share)
    window = open_window(document)
    figures = window.desk.transport.figures
    assert not any(places_with_a_test_score(window).values())
    click(figures.reveal)
    assert all(places_with_a_test_score(window).values())
    assert figures.scores["test"].value.text() == f"{scores(document)['test'].accuracy:.1%}"
    choice = window.desk.show_view("confusion").set
    choice.select("test")
    choice.activated.emit(choice.currentIndex())
    click(figures.reveal)
    assert not any(places_with_a_test_score(window).values())
    click(figures.reveal)
    window.bench.open(trained("xor"))
    assert not any(places_with_a_test_score(window).values())


def test_a_view_setting_is_no_edit(open_window, qtbot):
    window = open_window("circle")
    bench, boundary = window.bench, window.desk.show_view("boundary")
    for toggle in (boundary.show_rings, window.desk.transport.figures.reveal):
        click(toggle)
    assert not bench.unsaved and not bench.history.past
    bench.train()
    order = bench.runner.order
    click(boundary.show_sets)
    bench.for_saving(bench.document)
    assert bench.runner.order is order
    bench.pause()
    wait_for_training(qtbot, window)


@pytest.mark.parametrize("name", ["circle", "iris"])
def test_pins_and_view_settings_come_back_from_the_file(open_window, tmp_path, name):
    window, path = open_window(run := trained(name)), tmp_path / "mine.nnpg"
    window.bench.experiments.pin(open_source("moons"), run)
    click(window.desk.transport.reset)
    click(window.desk.show_view("boundary").show_rings)
    click(window.desk.transport.figures.reveal)
    window.desk.show_view("confusion", as_subject=True)
    assert window.files.save_to(path) and not window.bench.unsaved
    assert path.read_text().count('"data":') == 2  # the second pin shares the network's

    other = open_window("xor")
    other.files.open(path)
    for opened in (other, open_window(nnpg.load(path))):
        settle(opened)
        bench = opened.bench
        moons, pinned = (pin.document for pin in bench.experiments.pins)
        assert moons.title == "Moons" and pinned.data is bench.document.data
        assert scores(pinned) == scores(run) and pinned.epoch == 2
        assert opened.desk.stage.subject.front.name == "confusion"
        assert opened.desk.show_view("boundary").chart.rings and bench.test_shown
        assert not bench.unsaved and not bench.document.pins


def test_settings_that_no_control_has_are_ignored(open_window):
    names = {"Measure": 7, "Log scale for the loss": "yes", "Kind of comparison": 99, "0": "x"}
    odd = Arrangement(("gone", "compare"), dict.fromkeys(("curves", "compare", "gone"), names))
    window = open_window(replace(trained("circle"), arrangement=odd))
    assert window.desk.panes["main"].current.tabs.currentIndex() == 0
    assert not window.desk.show_view("curves").log_loss.isChecked()


@pytest.mark.parametrize(
    "spoil",
    [
        lambda pins: pins.update({"8": pins["0"]}),
        lambda pins: pins["0"].update(pins={}),
        lambda pins: pins["0"]["run"]["weights"].popitem(),
    ],
)
def test_a_damaged_pin_is_refused(tmp_path, spoil):
    document, path = trained("circle"), tmp_path / "mine.nnpg"
    nnpg.save(replace(document, pins={0: document}), path)
    record = json.loads(path.read_text())
    spoil(record["pins"])
    path.write_text(json.dumps(record))
    with pytest.raises(PlaygroundError, match=r"mine\.nnpg"):
        nnpg.load(path)
