"""Truth tables, matrices, formulas and what each unit responds to."""

import numpy as np
import pytest

from playground.document.edits import with_settings, with_weights
from playground.document.nodes import switched, with_node_settings
from playground.document.splitting import split
from playground.explain.spaces.matrices import layers_of, linear_runs, product
from playground.explain.spaces.responses import responses
from playground.explain.steps.formula import formula_of
from playground.explain.steps.truth import truth_table, truth_values
from playground.explain.worked.terms import written
from playground.formats.opening import open_source
from playground.graph.model import WeightRef


@pytest.mark.parametrize(
    ("name", "bits"), [("and", "0001"), ("or", "0111"), ("xor-by-hand", "0110")]
)
def test_the_gates_give_their_truth_tables(name, bits):
    table = truth_table(open_source(name))
    assert table.inputs.tolist() == [[0, 0], [0, 1], [1, 0], [1, 1]]
    assert table.answers == table.targets == [*bits]


def test_a_table_of_bits_has_a_truth_table_in_its_own_units(tmp_path):
    rows = [f"{a},{b},{'yes' if a else 'no'}" for a, b in [(0, 0), (0, 1), (1, 1)] * 9]
    (tmp_path / "bits.csv").write_text("\n".join(["a,b,answer", *rows]))
    assert truth_table(open_source(tmp_path / "bits.csv")).targets == ["no", "no", None, "yes"]
    assert truth_values(open_source("circle").data, 0) is None


def test_linear_layers_compute_the_sums_of_their_product():
    document = with_settings(open_source("circle"), precision="float64")
    document = with_node_settings(document, ["h1", "h2"], activation="identity", keep=0.5)
    document = with_weights(document, {WeightRef("h1.bias"): [1, 2, 3, 4], WeightRef("y.bias"): 5})
    document = split(switched(document, {"h1": [1]}, off=True), "h2")
    (run,) = linear_runs(layers_of(document.plan))
    matrix, points = product(run, document.weights), document.dataset.inputs
    sums = document.model().read(points, ["y"], "sums")["y"]
    assert matrix.shape == (1, 3)
    np.testing.assert_allclose(points @ matrix[:, :2].T + matrix[:, 2], sums)


def test_the_formula_of_a_unit_with_many_links_gives_the_largest_terms():
    document = open_source("digits-mlp")
    formula = formula_of(document, "h1", 2, np.eye(28)[None])
    products = document.weights["picture->h1"][0, :, :, 2].diagonal()
    general, filled, _ = formula.lines()
    assert general.count("·picture[") == 4 and " + 780 more" in general
    assert f"({written(products[np.abs(products).argmax()], 3)}×1 " in filled
    assert formula.steps[0].value == pytest.approx(products.sum(), abs=1e-6)


@pytest.mark.topic("encoders")
def test_units_respond_with_a_map_a_curve_or_bars_as_the_data_allow():
    assert responses(open_source("circle"), None).maps["h1"].shape[0] == 4
    assert (np.diff(responses(open_source("sine"), None).curves["x1"]) > 0).all()
    assert np.allclose(responses(open_source("encoder-838"), None).class_means["x"], np.eye(8))
