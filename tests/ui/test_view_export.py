import csv
from xml.etree import ElementTree

import pytest
from PIL import Image
from PySide6.QtWidgets import QApplication

from playground import load
from playground.cli import main
from playground.ui.files import saving


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    network, path = load("circle"), tmp_path_factory.mktemp("source") / "circle.nnpg"
    network.train(5)
    network.save(path)
    return path


def export(source, out, view):
    assert main(["export", str(source), str(out), "--view", view]) == 0
    return out


@pytest.mark.parametrize("view", ["boundary", "curves", "hidden", "surface"])
def test_a_view_is_saved_as_a_picture_and_as_numbers(source, tmp_path, view):
    with Image.open(export(source, tmp_path / "view.png", view)) as picture:
        assert len(picture.getcolors(10**6)) > 200
    rows = list(csv.reader(export(source, tmp_path / "view.csv", view).read_text().splitlines()))
    assert len(rows) > 5
    assert len(set(map(len, rows))) == 1


@pytest.mark.parametrize(("view", "word"), [("network", "x1"), ("curves", "Epoch")])
def test_drawings_stay_vectors(source, tmp_path, view, word):
    drawing = ElementTree.parse(export(source, tmp_path / "view.svg", view))
    assert word in [text.text for text in drawing.iterfind(".//{*}text")]
    assert all(float(image.get("width")) < 200 for image in drawing.iterfind(".//{*}image"))
    assert b"/FontDescriptor" in export(source, tmp_path / "view.pdf", view).read_bytes()


def test_wrong_calls_are_refused_and_write_nothing(refusal, tmp_path):
    out = tmp_path / "view.png"
    assert "It has network" in refusal("export", "circle", out, "--view", "nothing", status=2)
    assert "no view “hidden”" in refusal("export", "and", out, "--view", "hidden")
    assert ".svg" in refusal("export", "circle", tmp_path / "view.bmp", status=2)
    assert "Cannot save" in refusal("export", "circle", tmp_path / "missing" / "view.png")
    assert not list(tmp_path.glob("view*"))


def test_an_export_never_overwrites_its_source(refusal, tmp_path):
    table, alias = tmp_path / "table.csv", tmp_path / "alias.csv"
    table.write_text(text := "x,y\n1,2\n2,4\n3,6\n")
    alias.hardlink_to(table)
    for words in (
        (table, table),
        (table, alias),
        ("sine", table, "--data", table),
        (tmp_path, table),
    ):
        assert "overwrite the source" in refusal("export", *words, "--view", "curves")
    assert table.read_text() == text


def test_a_panes_button_saves_and_copies_the_view_in_front(open_window, tmp_path, monkeypatch):
    monkeypatch.setattr(saving, "ask_where_to_save", lambda *given: tmp_path / given[-1])
    window = open_window("and")
    for entry in window.desk.panes["main"].save.menu().actions():
        entry.trigger()
    assert sorted(path.suffix for path in tmp_path.glob("boundary.*")) == [
        ".csv",
        ".pdf",
        ".png",
        ".svg",
    ]
    assert QApplication.clipboard().text().startswith("x1\tx2\ty\tclass\n")
    QApplication.clipboard().clear()


def test_a_boundary_with_one_input_can_be_saved(tmp_path):
    rows = export("sine", tmp_path / "sine.csv", "boundary").read_text().splitlines()
    assert (rows[0], len(rows)) == ("x1,y", 257)
