import json

import numpy as np
import onnx
import pytest
from onnx import parser

from playground.api import Network
from playground.cli import main
from playground.data.dataset import Schema
from playground.data.sources import Rows
from playground.document.building import with_data
from playground.errors import PlaygroundError
from playground.formats.onnx.reading import load

MAPS = "float[N, 2, 5, 5] x"
FILTERS = "w = Constant<value = float[1, 2, 1, 1] {1, 2}>()"


@pytest.fixture
def written(tmp_path):
    """A file from operators in ONNX's own text form."""

    def write(body, inputs="float[N, 2] x", opset=17):
        text = (
            f'<ir_version: 8, opset_import: ["": {opset}]> g ({inputs}) => (float y) {{ {body} }}'
        )
        onnx.save(parser.parse_model(text), path := tmp_path / "model.onnx")
        return path

    return write


@pytest.fixture
def models():
    pytest.importorskip("torch")
    from tests.formats import torch_models

    return torch_models


def check_agreement(path, model, inputs):
    network = Network(load(path))
    expected = model(inputs).detach().numpy().reshape(len(inputs), -1)
    np.testing.assert_allclose(network.predict(inputs.numpy()).outputs, expected, atol=1e-4)
    return network


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("family", ["mlp", "cnn", "residual"])
def test_random_models_from_the_torchscript_exporter(family, seed, models, tmp_path):
    model, inputs = models.random_model(getattr(models, family), seed)
    options = {"any_batch": seed % 2, "opset_version": [11, 13, 17, 20][seed]}
    path = models.export(model, inputs[:1], tmp_path / "m.onnx", dynamo=False, **options)
    check_agreement(path, model, inputs)


def test_the_dynamo_exporter_with_weights_beside_the_file(models, tmp_path):
    pytest.importorskip("onnxscript")
    model, inputs = models.random_model(models.residual, 0)
    path = models.export(model, inputs, tmp_path / "m.onnx", dynamo=True, external_data=True)
    check_agreement(path, model, inputs)
    (tmp_path / "m.onnx.data").unlink()
    with pytest.raises(PlaygroundError, match="beside it is missing"):
        load(path)


@pytest.mark.parametrize("window", [(2, 2, 0), (3, 2, 0), (3, 2, 1), (2, 2, 1), (3, 3, 1)])
def test_max_pools_that_round_up(window, models, tmp_path):
    model, inputs = models.nn.MaxPool2d(*window, ceil_mode=True), models.torch.randn(2, 1, 7, 8)
    check_agreement(models.export(model, inputs, tmp_path / "m.onnx", dynamo=False), model, inputs)


def test_bare_logits_stay_bare_and_learn_as_in_pytorch(models, tmp_path):
    torch, nn = models.torch, models.nn
    torch.manual_seed(0)
    model, inputs = nn.Sequential(nn.Linear(2, 5), nn.ReLU(), nn.Linear(5, 3)), torch.randn(60, 2)
    path = models.export(model, inputs, tmp_path / "m.onnx", dynamo=False)
    network = check_agreement(path, model, inputs)
    assert [layer.name for layer in network.layers] == ["x1", "x2", "h1", "y"]
    answers = (inputs > 0).sum(1)
    schema = Schema((2,), ("a", "b", "c"), ("x1", "x2"))
    rows = Rows(schema, inputs.numpy(), answers.numpy(), np.zeros(60, np.uint8))
    network.document = with_data(network.document, rows)
    before = network.evaluate()["train"].loss
    assert before == pytest.approx(models.F.cross_entropy(model(inputs), answers).item(), abs=1e-5)
    network.train(300)
    assert network.evaluate()["train"].loss < 0.8 * before


@pytest.mark.parametrize(
    ("body", "inputs", "expected"),
    [
        ("y = Add(x, x)", "float[N, 2] x", [2, -4]),
        ("y = Neg(x)", "float[N, 2] x", [-1, 2]),
        (f"{FILTERS} m = GlobalAveragePool(x) y = Conv(m, w)", "float[N, 2, 1, 1] x", [-3]),
        ("y = Identity(x)", "float[2] x", [1, -2]),
        ("r = Relu(x) y = Concat<axis = 1>(r, x, r)", "double[1, 2] x", [1, 0, 1, -2, 1, 0]),
        # The sum is read twice, so the ReLU must not become its activation.
        ("s = Add(x, x) r = Relu(s) y = Sub(s, r)", "float[N, 2] x", [0, -4]),
        ("s = Add(x, x) i = Identity(s) r = Relu(i) y = Mul(s, r)", "float[N, 2] x", [4, 0]),
        (
            "w = Constant<value = float[2, 1] {3, 1}>() b = Constant<value = float {4}>()"
            "y = Gemm<alpha = 2.0, beta = 0.5>(x, w, b)",
            "float[N, 2] x",
            [4],
        ),
        ("c = Constant<value = float[2] {5, 7}>() y = Sub(c, x)", "float[N, 1, 2] x", [4, 9]),
    ],
)
def test_small_graphs(body, inputs, expected, written):
    outputs = Network(load(written(body, inputs))).predict([[1, -2]]).outputs
    np.testing.assert_allclose(outputs[0], expected, atol=1e-6)


@pytest.mark.parametrize(
    ("body", "inputs", "reason"),
    [
        ("e = Det(x) y = Round(e)", MAPS, "unsupported operators Det, Round"),
        ("y = Erf(x)", MAPS, "Erf .* plugin"),
        ("y = my.Relu(x)", MAPS, "unsupported operator my.Relu"),
        ("y = Transpose(x)", MAPS, "Transpose .* across the examples"),
        ("y = Flatten<novelty = 1>(x)", MAPS, "unsupported attribute novelty"),
        (f"{FILTERS} y = Conv<strides = [99, 99]>(x, w)", MAPS, "Stride must be at most"),
        ("y = Softmax<axis = 1>(x)", MAPS, "Softmax .* only a part"),
        ("y = Softmax<axis = 0>(x)", "float[N, 2] x", "across the examples"),
        ("y = ReduceMean(x)", MAPS, "across the examples"),
        ("m = GlobalAveragePool(x) y = Add(x, m)", MAPS, "broadcasting"),
        ("s = Constant<value = int64[2] {-1, 25}>() y = Reshape(x, s)", MAPS, "mixes the examples"),
        ("s = Shape<end = 1>(x) n = Cast<to = 1>(s) y = Div(x, n)", MAPS, "should be a constant"),
        ("z = Constant<value = float {0}>() y = Div(x, z)", MAPS, "not numbers"),
        (
            "s = Constant<value = int64[2] {99999, 99999}>() z = ConstantOfShape(s) y = Add(x, z)",
            MAPS,
            "makes more than",
        ),
        ("y = Relu(nothing)", MAPS, "Relu .* reads “nothing”"),
        ("y = Relu(x)", "float[N, 3, H, W] x", "only N free"),
        ("y = Relu(x)", "int64[N, 3] x", "neither float32"),
        ("y = Add(x, z)", "float[N, 2] x, float[N, 2] z", "2 inputs"),
    ],
)
def test_what_would_compute_differently_is_refused(body, inputs, reason, written):
    with pytest.raises(PlaygroundError, match=reason) as refusal:
        load(written(body, inputs))
    assert type(refusal.value) is PlaygroundError


def test_damaged_files_are_refused_or_open(written, tmp_path):
    whole = written(f"{FILTERS} c = Conv(x, w) y = Relu(c)", MAPS).read_bytes()
    random, refused = np.random.default_rng(0), 0
    flipped = (whole[:at] + random.bytes(1) + whole[at + 1 :] for at in range(len(whole)))
    for content in (b"", b"not a model", whole[:40], *flipped):
        (path := tmp_path / "damaged.onnx").write_bytes(content)
        try:
            load(path)
        except PlaygroundError:
            refused += 1
    assert refused > len(whole) / 2


LINE = "w = Constant<value = float[2, 1] {3, -1}>() y = MatMul(x, w)"


@pytest.mark.parametrize("names", [(0, 1), ("no", "yes")])
def test_one_bare_output_is_a_logit_for_data_with_two_classes(names, written):
    inputs = np.random.default_rng(0).normal(size=(80, 2))
    logits = inputs @ [3, -1]
    answers = np.take(names, (logits > 0).astype(int))
    network = Network(load(written(LINE))).set_data(inputs, answers)
    assert network.predict(inputs).labels == list(map(str, answers))
    np.testing.assert_allclose(network.predict(inputs).outputs[:, 0], logits, atol=1e-5)
    dataset = network.document.data.load(0)
    margins = np.abs(logits[dataset.rows["train"]])
    assert network.evaluate()["train"].loss == pytest.approx(
        np.log1p(np.exp(-margins)).mean(), 1e-4
    )
    assert not Network(load(written(LINE))).set_data(inputs, logits).classes


def test_a_logit_is_scored_as_two_classes_without_training(written, tmp_path, capsys):
    (table := tmp_path / "new.csv").write_text("a,b,kind\n1,0,yes\n0,1,no\n2,1,yes\n-1,0,yes\n")
    assert not main(["evaluate", str(written(LINE)), "--data", str(table), "--json"])
    assert json.loads(capsys.readouterr().out)["test"]["accuracy"] == 0.75
