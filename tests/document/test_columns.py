"""Each input belongs to its column."""

import numpy as np
import pytest
from msgspec.structs import replace

import playground
from playground import Dropout
from playground.api import Network
from playground.data import editing
from playground.data.importing import imported, with_sheet
from playground.data.reading.files import read_text
from playground.document.building import with_data
from playground.document.default_network import default_document
from playground.document.edits import with_graph
from playground.document.features import Extra, with_extra_toggled
from playground.document.new_data import refitted_data
from playground.graph.model import WeightRef
from playground.nn.layers import LAYERS

RANDOM = np.random.default_rng(0)


def trained(width, layers=(4,), targets=1):
    inputs = RANDOM.normal(5, 2, (40, width))
    network = playground.build(inputs, inputs[:, :targets] * 3.1, layers, precision="float64")
    network.train(2)
    return network, inputs


def edited(network, change, *arguments):
    return Network(with_data(network.document, change(network.document.data, *arguments)))


def left_out(table, place):
    return with_sheet(table, table.sheet.with_column(place, use="unused"))


@pytest.mark.parametrize("change", [editing.without_column, left_out])
@pytest.mark.parametrize("layers", [(), (4,), (Dropout(), 4)])
@pytest.mark.parametrize(("width", "place"), [(3, 0), (3, 1), (3, 2), (9, 0), (12, 5)])
def test_the_other_columns_keep_their_weights(width, place, layers, change):
    network, inputs = trained(width, layers)
    inputs[:, place] = np.nan  # the mean, which reaches the network as 0
    after = edited(network, change, place).predict(np.delete(inputs, place, axis=1))
    np.testing.assert_allclose(after.outputs, network.predict(inputs).outputs)


def test_the_node_of_the_deleted_column_goes_with_its_features():
    network, _ = trained(3, ())
    network.document = with_extra_toggled(network.document, Extra("product", (0, 1)))
    after = edited(network, editing.without_column, 0)
    assert dict(after.weights) == {
        name: network.weights[name] for name in ("x2->y", "x3->y", "bias->y")
    }


@pytest.mark.parametrize(
    ("layer", "block"),
    [
        ("batch_norm", "norm1.mean"),
        pytest.param("radial_basis", "rbf1.centres", marks=pytest.mark.topic("prototypes")),
    ],
)
@pytest.mark.parametrize("width", [3, 12])
def test_what_other_layers_hold_for_a_column_goes_too(layer, block, width):
    network, _ = trained(width, (LAYERS[layer](),))
    after = edited(network, editing.without_column, 1)
    assert np.array_equal(after.weights[block], np.delete(network.weights[block], 1, axis=-1))


@pytest.mark.parametrize("width", [3, 8, 12])
def test_a_column_that_comes_back_changes_no_answer_until_it_is_learned(width):
    network, inputs = trained(width)
    fewer = edited(network, left_out, 1)
    more = edited(fewer, lambda table: with_sheet(table, table.sheet.with_column(1, use="input")))
    before = fewer.predict(np.delete(inputs, 1, axis=1)).outputs
    np.testing.assert_allclose(more.predict(inputs).outputs, before)
    more.train(1)
    assert not np.allclose(
        more.predict(inputs).outputs, more.predict(inputs + np.eye(width)[1]).outputs
    )


@pytest.mark.parametrize("width", [3, 12])
def test_renaming_a_column_changes_no_answer(width):
    network, inputs = trained(width)
    after = edited(network, editing.with_column_name, 0, "first")
    assert np.array_equal(after.predict(inputs).outputs, network.predict(inputs).outputs)


def test_cut_and_frozen_weights_move_with_their_column():
    network, _ = trained(12)
    graph = network.document.graph
    links = (replace(graph.links[0], absent=((0, 0), (5, 1))), *graph.links[1:])
    graph = replace(graph, links=links, frozen=(WeightRef("x->h1", (7, 2)),))
    after = edited(
        Network(with_graph(network.document, graph)), editing.without_column, 0
    ).document.graph
    assert (after.links[0].absent, after.frozen) == (((4, 1),), (WeightRef("x->h1", (6, 2)),))


def test_each_output_belongs_to_its_target():
    network, inputs = trained(3, targets=3)
    after = edited(network, editing.without_column, 3)
    np.testing.assert_allclose(
        after.predict(inputs).outputs, network.predict(inputs).outputs[:, 1:]
    )


def test_scaling_and_classes_stand_still_when_another_column_goes():
    (network := playground.load("iris")).train(1)
    row = network.document.dataset.rows["train"][0]
    network = edited(network, editing.with_cells, row, 3, [["50", "alba"]])
    before, after = (
        network.document.data.schema,
        edited(network, editing.without_column, 0).document.data.schema,
    )
    assert (after.features, after.classes) == (before.features[1:], before.classes)
    assert refitted_data(network.document).data.schema.classes == before.classes


def test_fitting_again_follows_columns_that_came_in_another_order(tmp_path):
    rows = [(n % 2, n // 2 % 2, "ab"[n % 2]) for n in range(8)]
    (tmp_path / "ab.csv").write_text("a,b,y\n" + "".join(f"{a},{b},{y}\n" for a, b, y in rows))
    (tmp_path / "ba.csv").write_text("b,a,y\n" + "".join(f"{b},{a},{y}\n" for a, b, y in rows))
    (network := playground.load(tmp_path / "ab.csv")).train(100)
    network.save(tmp_path / "ab.nnpg")
    document = playground.load(tmp_path / "ab.nnpg", data=tmp_path / "ba.csv").document
    assert Network(refitted_data(document)).evaluate()["train"].accuracy == 1


def test_typed_cells_are_read_as_the_file_was():
    text = "weight;rate;y\n" + "".join(f"1.{n}50;{n}0,5%;{n % 2}\n" for n in range(10))
    table = default_document(imported(read_text(text)), "German").data
    typed = editing.with_cells(table, 0, 0, [["2.400", "84%"], ["950", "1/2"]])
    assert typed.sheet.cells[:2, :2].tolist() == [[2400, 84], [950, 0.5]]


def test_a_third_class_leaves_the_answers_for_the_first_two():
    inputs = RANDOM.normal(size=(40, 2))
    (network := playground.build(inputs, np.where(inputs[:, 0] > 0, "b", "a"), [4])).train(20)
    after = edited(network, editing.with_cells, 0, 2, [["c"]])
    assert after.classes == ("a", "b", "c")
    assert after.predict(inputs).labels == network.predict(inputs).labels
