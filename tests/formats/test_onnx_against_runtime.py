"""Generated and hand-spelled models must answer as onnxruntime does."""

import random

import numpy as np
import onnx
import pytest
from onnx import numpy_helper, parser

import playground
from playground import tensor as T
from playground.errors import PlaygroundError
from playground.nn.activations import ACTIVATIONS

onnxruntime = pytest.importorskip("onnxruntime")
onnxruntime.set_default_logger_severity(4)


class Model:
    """Operators in ONNX's text form. Each method adds some, and knows the shape that results."""

    def __init__(self, shape, seed=0, opset=22):
        self.dice, self.random = random.Random(seed), np.random.default_rng(seed)
        self.inputs = self.random.normal(0, 2, (3, *shape)).astype(np.float32)
        self.lines, self.constants, self.last, self.opset = [], [], "x", opset

    def constant(self, values, dtype=np.float32):
        name = f"c{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.asarray(values, dtype), name))
        return name

    def weights(self, *shape):
        return self.constant(self.random.normal(0, 0.5, shape))

    def add(self, operator, *inputs, **attributes):
        given = ", ".join(f"{name} = {value!r}" for name, value in attributes.items())
        given = f"<{given}>".replace("'", '"') * bool(given)
        names = [each if isinstance(each, str) else self.constant(each) for each in inputs]
        self.last = f"t{len(self.lines)}"
        self.lines.append(f"{self.last} = {operator}{given}({', '.join(names)})")
        return self.last

    def then(self, operator, *inputs, **attributes):
        return self.add(operator, self.last, *inputs, **attributes)

    def proto(self):
        sizes = ", ".join(map(str, self.inputs.shape[1:]))
        model = parser.parse_model(
            f'<ir_version: 10, opset_import: ["": {self.opset}, "ai.onnx.ml": 1]> '
            f"g (float[N, {sizes}] x) => (y) {{ {' '.join(self.lines)} y = Identity({self.last}) }}"
        )
        model.graph.initializer.extend(self.constants)
        return model

    def run(self):
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        session = onnxruntime.InferenceSession(self.proto().SerializeToString(), options)
        return session.run(None, {"x": self.inputs})[0]

    @property
    def shape(self):
        return self.run().shape[1:]

    def check(self, folder):
        onnx.save(self.proto(), path := folder / "model.onnx")
        network, expected = playground.load(path), self.run().reshape(3, -1)
        outputs = network.predict(self.inputs).outputs
        np.testing.assert_allclose(outputs, expected, 1e-4, 1e-4, err_msg="\n".join(self.lines))
        return network


def window(model):
    dice, (channels, *sides) = model.dice, model.shape
    operator = dice.choice(["Conv", "MaxPool", "AveragePool", "AveragePool"])
    sizes = [dice.randint(1, min(3, side)) for side in sides]
    options = {"kernel_shape": sizes, "strides": [dice.randint(1, 3) for _ in sides]}
    if dice.random() < 0.4:
        options["auto_pad"] = dice.choice(["SAME_UPPER", "SAME_LOWER", "VALID"])
        if operator != "Conv":  # onnxruntime cannot pool with SAME and skip cells
            options["strides"] = list(map(min, options["strides"], sizes))
    else:
        options["pads"] = [dice.randrange(size) for size in sizes * 2]
        options["dilations"] = [dice.randint(1, 2) if side > 4 else 1 for side in sides]
    if operator == "Conv":
        groups = dice.choice([1, channels])
        filters = model.weights(2 * groups, channels // groups, *sizes)
        return model.then(operator, filters, model.weights(2 * groups), group=groups, **options)
    if operator == "AveragePool":
        options["count_include_pad"] = dice.randint(0, 1)
    return model.then(operator, ceil_mode=dice.randint(0, 1), **options)


def transpose(model):
    model.then("Transpose", perm=[0, *model.dice.sample(range(1, 4), 3)])


def reshape(model):
    model.then("Reshape", model.constant([0, *model.dice.sample(model.shape, 3)], np.int64))


def pad(model):
    mode, pads = model.dice.choice(["constant", "reflect", "edge", "wrap"]), np.zeros((2, 4))
    for axis in model.dice.sample(range(3), 2):
        pads[:, axis + 1] = model.random.integers(0, min(model.shape[axis], 3), 2)
    model.then("Pad", model.constant(pads.ravel(), np.int64), mode=mode)


def arithmetic(model):
    shape = [model.dice.choice([1, size]) for size in model.shape]
    model.then(model.dice.choice(["Add", "Sub", "Mul", "PRelu"]), model.weights(*shape))


def activation(model):
    model.then(model.dice.choice(["Relu", "Tanh", "Gelu", "Elu", "Selu", "Softplus", "LeakyRelu"]))


def norm(model):
    shape, axis = model.shape, model.dice.randrange(3)
    if model.dice.random() < 0.3:
        held = [model.weights(shape[0]) for _ in range(3)]
        model.then("BatchNormalization", *held, np.full(shape[0], 0.7), epsilon=0.01)
    else:
        held = [model.weights(*shape[axis:]) for _ in range(2)]
        model.then("LayerNormalization", *held, axis=axis + 1, epsilon=0.1)


def dense(model):
    model.then("MatMul", model.weights(model.shape[-1], 3))


def join(model):
    before = model.last
    model.dice.choice([arithmetic, activation, norm])(model)
    if model.dice.random() < 0.5:
        model.then("Concat", before, axis=model.dice.choice([1, 2, -1]))
    else:
        model.then(model.dice.choice(["Add", "Sub", "Mul"]), before)


def reduce(model):
    axes = model.constant(model.dice.sample(range(1, 4), model.dice.randint(1, 2)), np.int64)
    model.then(model.dice.choice(["ReduceMean", "ReduceMax", "ReduceSum"]), axes)


def cut(model):
    span = (
        [model.shape[axis := model.dice.randrange(3)] // 3],
        [99],
        [axis + 1],
        [model.dice.randint(1, 2)],
    )
    model.then("Slice", *(model.constant(each, np.int64) for each in span))


@pytest.mark.parametrize("seed", range(200))
def test_windows_with_any_attributes(seed, tmp_path):
    model = Model([(2, 3, 3), (2, 7, 6), (3, 5, 8), (2, 9)][seed % 4], seed)
    window(model)
    model.check(tmp_path)


@pytest.mark.parametrize("seed", range(200))
def test_random_chains(seed, tmp_path):
    model = Model([(2, 6, 5), (6, 5, 3), (5, 4, 1), (3, 3, 3)][seed % 4], seed)
    steps = [
        window,
        transpose,
        reshape,
        pad,
        arithmetic,
        activation,
        norm,
        dense,
        join,
        reduce,
        cut,
    ]
    for step in model.dice.choices(steps, k=5):
        step(model)
    if seed % 3:
        size = int(np.prod(model.shape))
        model.add("MatMul", model.then("Flatten"), model.weights(size, 2))
    model.check(tmp_path)


def erf_gelu(m, x):
    return m.add(
        "Mul", m.add("Mul", x, m.add("Add", m.add("Erf", m.add("Div", x, 2**0.5)), 1)), 0.5
    )


def tanh_gelu(m, x):
    inner = m.add("Add", x, m.add("Mul", m.add("Pow", x, 3), 0.044715))
    bend = m.add("Add", 1, m.add("Tanh", m.add("Mul", inner, 0.7978846)))
    return m.add("Mul", m.add("Mul", 0.5, x), bend)


SPELLINGS = [
    ("gelu", erf_gelu),
    ("gelu", lambda m, x: m.add("Gelu", x)),
    ("gelu_tanh", tanh_gelu),
    ("gelu_tanh", lambda m, x: m.add("Gelu", x, approximate="tanh")),
    ("silu", lambda m, x: m.add("Mul", m.add("Sigmoid", m.add("Cast", x, to=1)), x)),
    ("elu", lambda m, x: m.add("Elu", x)),
    ("softplus", lambda m, x: m.add("Log", m.add("Add", m.add("Exp", x), 1))),
    ("softplus", lambda m, x: m.add("Where", m.add("Greater", x, 20), x, m.add("Softplus", x))),
    ("relu", lambda m, x: m.add("Mul", x, m.add("Cast", m.add("Greater", x, 0), to=1))),
    ("relu", lambda m, x: m.add("Max", x, 0)),
]


@pytest.mark.parametrize(("name", "spelling"), SPELLINGS)
def test_an_activation_joins_its_layer_however_it_is_spelled(name, spelling, tmp_path):
    model = Model((4,))
    spelling(model, model.then("MatMul", model.weights(4, 3)))
    *inputs, layer = model.check(tmp_path).document.graph.nodes
    assert (len(inputs), layer.activation) == (4, name)


def test_a_limit_far_out_is_not_taken_for_a_relu(tmp_path):
    model = Model((4,))
    model.then("Clip", 0, 5000)
    with pytest.raises(PlaygroundError, match="limits its values"):
        model.check(tmp_path)


def test_a_bias_of_zero_stays_a_bias(tmp_path):
    model = Model((4,))
    model.add("Sigmoid", model.add("Add", model.then("MatMul", model.weights(4, 1)), [0]))
    assert model.check(tmp_path).parameters == 5


def test_a_plugins_activation_is_known_once_it_is_loaded(tmp_path):
    model = Model((4,))
    model.add("Div", "x", model.add("Add", model.add("Abs", "x"), 1.3))
    with pytest.raises(PlaygroundError, match="plugin"):
        model.check(tmp_path)
    playground.activation("squash")(lambda x: x / (1.3 + T.abs(x)))
    try:
        assert model.check(tmp_path).document.graph.outputs[0].activation == "squash"
    finally:
        del ACTIVATIONS["squash"], ACTIVATIONS.definitions["squash"]


@pytest.mark.parametrize("style", ["centred", "moments"])
@pytest.mark.parametrize(
    ("shape", "axes"), [((6,), [-1]), ((4, 5, 3), [3]), ((2, 4, 5), [1, 2, 3])]
)
def test_a_layer_norm_that_is_spelled_out_is_one_node(style, shape, axes, tmp_path):
    m = Model(shape, opset=13)
    scale, shift = (m.weights(*shape[-len(axes) :]) for _ in range(2))
    mean = m.add("ReduceMean", "x", axes=axes)
    if style == "centred":
        apart = m.add("Sub", "x", mean)
        variance = m.add("ReduceMean", m.add("Pow", apart, 2), axes=axes)
        z = m.add("Div", apart, m.add("Sqrt", m.add("Add", variance, 1e-3)))
        m.add("Add", m.add("Mul", z, scale), shift)
    else:
        squares = m.add("ReduceMean", m.add("Mul", "x", "x"), axes=axes)
        variance = m.add("Sub", squares, m.add("Mul", mean, mean))
        factor = m.add(
            "Mul", m.add("Reciprocal", m.add("Sqrt", m.add("Add", variance, 1e-3))), scale
        )
        m.add("Add", m.add("Mul", "x", factor), m.add("Sub", shift, m.add("Mul", mean, factor)))
    kinds = [node.kind for node in m.check(tmp_path).document.graph.nodes]
    assert [kind.epsilon for kind in kinds if hasattr(kind, "epsilon")] == [1e-3]


def test_channels_last_opens_as_an_ordinary_network_for_pictures(tmp_path):
    model = Model((8, 7, 3))
    model.then("Pad", model.constant([0, 1, 0, 0, 0, 2, 1, 0], np.int64))
    model.then("Transpose", perm=[0, 3, 1, 2])
    model.then("Conv", model.weights(4, 3, 3, 2))
    model.then("Transpose", perm=[0, 2, 3, 1])
    model.add("Relu", model.then("Add", model.weights(4)))
    model.add("MatMul", model.then("Flatten"), model.weights(9 * 7 * 4, 2))
    network = model.check(tmp_path)
    assert [layer.kind for layer in network.layers] == ["input", "convolution", "neurons"]
    pictures = model.inputs.transpose(0, 3, 1, 2)
    np.testing.assert_allclose(network.predict(pictures).outputs, model.run(), 1e-4, 1e-4)


def test_scikit_learn_gives_its_class_names_and_both_chances(tmp_path):
    model = Model((4,))
    model.then("ai.onnx.ml.Scaler", offset=[1.0, 2.0, 0.0, 1.0], scale=[0.5, 2.0, 1.0, 1.0])
    model.add("Add", model.then("MatMul", model.weights(4, 1)), [[0.3]])
    yes = model.then("Sigmoid")
    model.add("Concat", model.add("Sub", 1, yes), yes, axis=1)
    chances = model.run()
    model.then("ai.onnx.ml.ZipMap", classlabels_strings=["cat", "dog"])
    onnx.save(model.proto(), path := tmp_path / "model.onnx")
    labels, outputs = playground.load(path).predict(model.inputs)
    np.testing.assert_allclose(outputs, chances, atol=1e-6)
    assert labels == [("cat", "dog")[number] for number in chances.argmax(1)]


@pytest.mark.parametrize("name", list(ACTIVATIONS))
def test_every_activation_is_known_by_its_exported_operators_alone(name, tmp_path):
    playground.load("circle", hidden="3", activation=name).export(path := tmp_path / "m.onnx")
    model = onnx.load(path)
    model.producer_name = "another tool"
    onnx.save(model, path)
    assert playground.load(path).document.graph["h1"].activation == name


@pytest.mark.parametrize("seed", range(30))
def test_an_opened_model_trains_saves_and_exports(seed, tmp_path):
    model = Model((6, 5, 3), seed)
    model.then("Transpose", perm=[0, 3, 1, 2])
    for step in model.dice.choices([window, transpose, pad, arithmetic, activation, norm], k=4):
        step(model)
    size = int(np.prod(model.shape))
    model.add("MatMul", model.then("Flatten"), model.weights(size, 2))
    network = model.check(tmp_path)
    pictures = model.random.random((40, *network.document.data.schema.shape))
    before = network.set_data(pictures, np.arange(40) % 2).evaluate()["train"].loss
    network.set(learning_rate=1e-4).train(3)
    statistics_move = any("BatchNormalization" in line for line in model.lines)
    assert network.evaluate()["train"].loss < before or statistics_move
    network.save(tmp_path / "saved.nnpg")
    playground.load(tmp_path / "saved.nnpg").export(path := tmp_path / "again.onnx")
    (outputs,) = onnxruntime.InferenceSession(path).run(None, {"input": np.float32(pictures)})
    np.testing.assert_allclose(outputs, network.predict(pictures).outputs, 1e-3, 1e-3)
