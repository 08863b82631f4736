"""A table in a document: its preprocessing, its edits and its files."""

import numpy as np
import pytest
from msgspec.structs import replace

from playground.api import Network, load
from playground.data import editing
from playground.data.dataset import TEST, TRAIN
from playground.data.importing import imported
from playground.data.reading.files import read_text
from playground.data.sheet import Sheet
from playground.data.sources import Curve, Gate, Points
from playground.document.building import with_data
from playground.document.default_network import default_document
from playground.document.new_data import refitted_data, with_other_data
from playground.errors import PlaygroundError
from playground.formats import nnpg
from playground.formats.data_export import write_csv, write_npz
from playground.formats.opening import open_source


def trained(document, epochs=None):
    network = Network(document)
    network.train(epochs)
    return network.document


def edited(document, row, place, *block):
    table = editing.as_table(document.data, document.seed)
    return with_data(document, editing.with_cells(table, row, place, block))


@pytest.mark.parametrize("target", ["species", "body_mass_g"])
def test_changing_test_rows_changes_no_trained_weight(target):
    document = load("penguins", target=target, epochs=15, patience=3).document

    def weights_with_spoilt(code):
        table, rows = document.data, np.flatnonzero(document.data.membership == code)
        cells = table.sheet.cells.copy()
        cells[rows] = cells[rows[::-1]]  # other answers too
        cells[rows, 2:6] *= 1_000
        cells[rows[::2], 3] = np.nan
        table = replace(table, sheet=Sheet(table.sheet.columns, cells))
        table = editing.with_cells(table, rows[0], 1, [["Atlantis"]])
        return trained(with_data(document, table)).weights.vector

    plain = trained(document).weights.vector
    assert np.array_equal(weights_with_spoilt(TEST), plain)
    assert not np.array_equal(weights_with_spoilt(TRAIN), plain)


@pytest.mark.parametrize("options", [{}, {"seed": 4}, {"train_size": 30}, {"test_share": 0.5}])
def test_numbers_are_standardised_on_the_training_rows_alone(options):
    dataset = load("wine", **options).document.dataset
    training = dataset.inputs[dataset.rows["train"]]
    assert np.allclose(training.mean(axis=0), 0) and np.allclose(training.std(axis=0), 1)
    assert not np.allclose(dataset.inputs.mean(axis=0), 0)


def test_preprocessing_stands_still_under_trained_weights_until_asked():
    fresh = open_source("iris")
    row = fresh.dataset.rows["train"][0]
    assert edited(fresh, row, 0, ["50"]).data.schema != fresh.data.schema
    changed = edited(trained(fresh, 1), row, 0, ["50"])
    assert changed.data.schema == fresh.data.schema
    assert np.array_equal(changed.dataset.membership, fresh.dataset.membership)
    assert refitted_data(changed).data.schema != fresh.data.schema


def test_a_new_class_goes_after_those_that_were_learned():
    changed = edited(trained(open_source("iris"), 1), 0, 4, ["alba"])
    assert changed.data.schema.classes == ("setosa", "versicolor", "virginica", "alba")


@pytest.mark.parametrize("source", [Points(classes=3), Curve(), Gate(signed=True)])
def test_made_up_data_as_a_table_gives_the_same_examples(source):
    before, after = source.load(2), editing.as_table(source, 2).settled(2, refit=True).load(2)
    assert after.schema.classes == before.schema.classes
    for part in ("inputs", "answers", "membership"):
        assert np.array_equal(getattr(after, part), getattr(before, part))


def test_a_typed_truth_table_is_learned_whole_and_unscaled():
    document = default_document(imported(read_text("a b out\n0 0 0\n0 1 1\n1 0 1\n1 1 0")), "XOR")
    assert document.dataset.inputs.tolist() == [[0, 0], [0, 1], [1, 0], [1, 1]]
    assert Network(trained(document)).evaluate()["train"].accuracy == 1


def test_typing_rows_columns_and_words():
    document = edited(open_source("and"), 4, 0, ["1/2", "0,25"], ["2", "2", "maybe", "test"])
    assert document.data.schema.classes == ("0", "1", "maybe")
    assert document.dataset.inputs[4:].tolist() == [[0.5, 0.25], [2, 2]]
    assert document.dataset.membership[4:].tolist() == [3, TEST]  # no answer yet, so unused
    table = editing.with_column_name(editing.with_new_input(document.data), 2, "extra")
    document = with_data(document, editing.without_rows(table, [0, 4]))
    assert document.data.schema.input_names == ("x1", "x2", "extra")
    assert document.dataset.answers.tolist() == [0, 0, 1, 2]
    with pytest.raises(PlaygroundError, match="“x1” holds numbers, and “ten” is none"):
        edited(document, 0, 0, ["ten"])
    with pytest.raises(PlaygroundError, match="Choose a column as the target"):
        with_data(document, editing.without_column(document.data, 3))


def test_a_network_that_cannot_take_other_data_makes_way():
    iris = open_source("iris").data
    assert len(with_other_data(open_source("circle"), iris).graph.hidden) == 2
    assert Network(with_other_data(open_source("lenet5"), iris)).evaluate()["test"].examples == 30


def test_a_saved_document_carries_its_words_compactly(tmp_path):
    rows = (f"Grüße from visitor {n} to you all,{n % 7 / 2},{'ab'[n % 2]}" for n in range(12_000))
    text = "\n".join(["said,x,kind", *rows])
    document = default_document(imported(read_text(text)), "Visitors")
    nnpg.save(document, path := tmp_path / "visitors.nnpg")
    opened = nnpg.load(path)
    assert opened.data.sheet.row(11_999) == ["Grüße from visitor 11999 to you all", 0.5, "b"]
    assert np.array_equal(opened.dataset.inputs, document.dataset.inputs)
    assert path.stat().st_size < len(text) / 3


@pytest.mark.parametrize(("write", "name"), [(write_csv, "out.csv"), (write_npz, "out.npz")])
def test_exported_data_opens_again_in_the_same_sets(write, name, tmp_path):
    before = load("wine", seed=3).document
    write(before, tmp_path / name)
    after = open_source(tmp_path / name).dataset
    assert after.schema.classes == before.data.schema.classes
    for each, rows in before.dataset.rows.items():
        assert np.allclose(after.inputs[after.rows[each]], before.dataset.inputs[rows])
