"""Students' own parts, from a file or a notebook, in the API and in commands."""

import json
import re
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pytest
from msgspec.structs import replace

import playground
from playground import PlaygroundError, plugins
from playground import tensor as T
from playground.cli import COMMANDS, main, parsed
from playground.document.lesson import Accuracy
from playground.document.nodes import with_frozen
from playground.formats import nnpg
from playground.graph.model import WeightRef
from playground.nn.activations import ACTIVATIONS
from playground.nn.layers import LAYERS
from playground.nn.optimisers import OPTIMISERS
from playground.nn.registry import REGISTRIES
from tests.course.exercises import exercise, solved

pytestmark = pytest.mark.usefixtures("homework")
HEAD = "import math, numpy as np, playground\nfrom playground import tensor as T\n"
X = np.random.default_rng(0).normal(size=(60, 3))
Y = X[:, 0] * X[:, 1] + 100


def with_all_four():
    layers = [playground.Neurons(5, "mish"), LAYERS["gated"](units=3)]
    return playground.build(X, Y, layers, loss="quartic", optimizer="adagrad", precision="float64")


def test_the_manual_checks_a_derivative(homework):
    playground.load_plugin(homework)
    manual = (Path(__file__).parents[1] / "docs" / "extending.md").read_text("utf-8")
    exec(manual.split("```python\n")[2].split("```")[0], names := {"playground": playground})
    assert abs(names["slope"]) > 1e-3


def test_gradients_agree_with_differences_of_the_score(homework):
    playground.load_plugin(homework)
    network = with_all_four().set(l2=0.1, keep=0.5)
    inputs, answers = network.data["train"]
    gradients = network.gradients(inputs, answers)
    assert list(gradients) == list(network.weights)
    for name, start in dict(network.weights).items():
        nudge, losses = np.random.default_rng(1).normal(size=np.shape(start)), []
        for size in (1e-6, -1e-6, 0):
            network.weights[name] = start + size * nudge
            losses.append(network.evaluate(inputs, answers).loss)
        slope = (losses[0] - losses[1]) / 2e-6
        assert np.sum(gradients[name] * nudge) == pytest.approx(slope, rel=1e-5, abs=1e-8)


def test_mish_as_students_write_it_survives_large_sums(homework):
    playground.load_plugin(homework)
    sums = np.float32([[-500, 0, 500]])
    np.testing.assert_allclose(ACTIVATIONS["mish"].slope(sums), [[0, 0.6, 1]], atol=1e-6)


@pytest.mark.parametrize("name", ["sine", "circle", "iris", "or", "lenet5"])
def test_a_set_handed_back_gets_its_own_score(name):
    network = playground.load(name)
    which = "test" if len(network.data["test"][0]) else "train"
    inputs, answers = network.data[which]
    if name == "lenet5":
        assert (inputs.min(), inputs.max()) == (0, 1)
        assert network.evaluate(inputs[:50], answers[:50].astype(float)).examples == 50
        return
    given, whole = network.evaluate(inputs, answers), network.evaluate()[which]
    assert given.loss == pytest.approx(whole.loss) and given[1:] == whole[1:]


def test_data_is_in_the_users_units_and_odd_answers_are_refused():
    network = playground.build(X * 50, Y, [3])
    inputs, answers = network.data["train"]
    np.testing.assert_allclose(answers[:, 0], inputs[:, 0] * inputs[:, 1] / 2500 + 100)
    assert network.evaluate(inputs, answers[:, 0]) == network.evaluate(inputs, answers)
    for wrong, cause in ((answers[1:], "shaped"), (answers * np.nan, "finite"), (None, "answers")):
        with pytest.raises(PlaygroundError, match=cause):
            network.gradients(inputs, wrong)
    with pytest.raises(PlaygroundError, match="“cat” is not one"):
        playground.load("circle").evaluate([[0, 0]], ["cat"])


def test_a_loss_may_ask_which_targets_equal_a_number():
    playground.loss("ones")(lambda outputs, targets: T.where(targets == 1, 5, 0) + (targets != 1))
    network = playground.load("or", loss="ones")
    assert network.evaluate()["train"].loss == (5 + 5 + 5 + 1) / 4


def test_history_holds_the_curves():
    network = playground.load("circle")
    assert not len(network.history["epoch"])
    network.train(epochs=5)
    assert network.history["epoch"][-1] == 5
    assert network.history["train loss"][-1] == pytest.approx(network.evaluate()["train"].loss)


MISTAKES = [
    ("def f(x:\n    pass", r"bad.py, line 3: SyntaxError"),
    ("import nothing_like_it", r"bad.py, line 3: ModuleNotFoundError"),
    ("raise SystemExit", r"bad.py, line 3: SystemExit"),
    ("@playground.activation('a')\ndef f(x):\n return np.exp(x)", r"“a” \(bad.py, line 5\).*T.exp"),
    ("@playground.activation('a')\ndef f(x):\n return math.exp(x)", r"line 5\).*T.exp"),
    ("@playground.activation('a')\ndef f(x):\n return x if x > 0 else 0", r"line 5\).*where"),
    ("@playground.activation('a')\ndef f(x):\n return T.sum(x)", r"line 3\).*keep the shape"),
    ("@playground.activation('a')\ndef f(x):\n x * 2", r"line 3\).*returns nothing"),
    ("@playground.activation('a')\ndef f(x):\n return x + np.ones(5)", r"line 5\).*broadcast"),
    ("@playground.activation\ndef f(x):\n return x", r"“f” \(bad.py, line 3\).*needs a name"),
    ("@playground.loss()\ndef f(o, t):\n return o", r"line 3\).*needs a name"),
    ("@playground.activation('relu')\ndef f(x):\n return x", r"“relu” is built in"),
    ("playground.activation('LeakyReLU')(T.relu)", r"“leaky_relu” is built in"),
    ("@playground.loss('auto')\ndef f(o, t):\n return o", r"“auto” is built in"),
    ("@playground.loss('l')\ndef f(o, t):\n return T.mean(o - t)", r"each output or example"),
    ("@playground.loss('l')\ndef f(o):\n return o", r"“l” \(bad.py, line 3\).*argument"),
    ("@playground.optimiser('o')\ndef f(g, v, rate):\n return rate * g", r"`return step, v`"),
    ("@playground.optimiser('o')\ndef f(g, lr):\n return lr * g", r"any of rate, t"),
    ("@playground.layer('l')\nclass L(playground.Neurons): ...", r"not from Neurons"),
    ("@playground.layer('l')\nclass L:\n pass", r"derived from playground.Layer"),
    ("@playground.layer('l')\nclass L(playground.Layer):\n def forward(self, x): ...", r"own, x"),
    (
        "@playground.layer('l')\nclass L(playground.Layer):\n n: int\n"
        " def forward(self, own, x): return x",
        r"“l” \(bad.py, line 3\): Its setting “n” needs a default",
    ),
    (
        "@playground.layer('l')\nclass L(playground.Layer):\n"
        " def forward(self, own, x): return np.tanh(x)",
        r"“l” \(bad.py, line 5\).*T.exp",
    ),
    (
        "@playground.activation('mish')\ndef f(x): return x\n"
        "@playground.activation('new')\ndef f(x): return x\n1 / 0",
        r"line 7: ZeroDivisionError",
    ),
]


@pytest.mark.parametrize(("code", "message"), MISTAKES)
def test_a_mistake_is_pointed_at_and_changes_nothing(homework, refusal, code, message):
    playground.load_plugin(homework)
    before = plugins.own_parts()
    (bad := homework.with_name("bad.py")).write_text(HEAD + code)
    assert re.search(message, refusal("info", "xor", "--plugin", bad))
    assert plugins.own_parts() == before


def test_a_layer_that_does_not_fit_names_its_line():
    @playground.layer("square")
    class Square(playground.Layer):
        def forward(self, own, x):
            return x @ own.weights("w", (5, 5))

    assert playground.build(X, Y, [5, Square()]).train(1).epochs == 1
    with pytest.raises(
        PlaygroundError, match=r"work on 4: .*test_plugins.py, line \d+.*multiplied"
    ):
        playground.build(X, Y, [4, Square()])


def test_a_layer_may_learn_one_number_count_batches_and_add_a_loss():
    @playground.layer("prelu")
    class Leaky(playground.Layer):
        def forward(self, own, x):
            batches, leak = own.statistic("batches", 1), own.scale("leak", (), 0.25)
            own.update(batches, batches + 1)
            own.add_loss(T.sum(x**2) / 1000)
            return T.maximum(x, leak * x)

    network = playground.build(
        X, Y, [playground.Neurons(3), Leaky()], batch_size=0, precision="float64"
    )
    network.train(2)
    assert network.weights["prelu1.leak"] != 0.25
    before = network.evaluate(X, Y).loss
    slope = network.gradients(X, Y)["bias->h1[1]"]
    assert network.weights["prelu1.batches"] == 2
    network.weights["bias->h1[1]"] += 1e-7
    assert (network.evaluate(X, Y).loss - before) / 1e-7 == pytest.approx(slope, abs=1e-5)


def test_a_new_definition_takes_effect_at_once_and_keeps_the_weights(homework):
    playground.load_plugin(homework)
    (network := with_all_four()).train(3)
    weights, sums = dict(network.weights), network.read("h1", X)
    gated = network.read("gated1", X)
    homework.write_text(homework.read_text().replace("return gates *", "return 2 * gates *"))
    playground.load_plugin(homework)
    np.testing.assert_allclose(network.read("gated1", X), 2 * gated)
    playground.activation("mish")(lambda x: T.softmax(x))
    assert not np.allclose(sums.sum(1), 1) and np.allclose(network.read("h1", X).sum(1), 1)
    np.testing.assert_equal(dict(network.weights), weights)
    assert network.train(1).epochs == 1


@pytest.mark.parametrize(
    ("formula", "low", "rectifier", "threshold"),
    [
        (lambda x: x * T.tanh(T.softplus(x)), 0, True, False),
        (lambda x: x / (1 + abs(x)), -1, False, False),
        (lambda x: T.clip(x, 0, 6), 0, True, False),
        (lambda x: T.exp(-(x**2)), 0, False, False),
        (lambda x: T.sin(x), -1, False, False),
        (lambda x: x > 1, 0, False, True),
    ],
)
def test_what_an_activation_is_like_follows_from_its_formula(formula, low, rectifier, threshold):
    playground.activation("mine")(formula)
    mine = ACTIVATIONS["mine"]
    assert (mine.low, mine.rectifier, mine.threshold) == (low, rectifier, threshold)


def test_the_built_in_activations_are_what_saved_seeds_rely_on():
    names = ("step", "sign", "identity", "sigmoid", "tanh", "hard_tanh", "relu", "leaky_relu",
             "elu", "gelu", "silu", "softplus", "softmax", "log_softmax")  # fmt: skip

    def those(fact):
        return {name for name in names if getattr(ACTIVATIONS[name], fact)}

    assert those("low") == {"sign", "identity", "tanh", "hard_tanh", "elu"}
    assert those("rectifier") == {"relu", "leaky_relu", "elu", "gelu", "silu", "softplus"}
    assert those("flat_slope") == {"sigmoid", "tanh", "hard_tanh"}
    assert (those("threshold"), those("dies")) == ({"step", "sign"}, {"relu"})


@pytest.mark.parametrize("name", [*OPTIMISERS, "drift", "signs"])
def test_no_optimiser_moves_what_is_not_learned(name, tmp_path):
    playground.optimiser("drift")(lambda g, rate: rate * (g + 1))
    playground.optimiser("signs")(lambda g, last, rate: (rate * g / abs(g), g / abs(g)))
    layers = [playground.Neurons(4, bias=False), playground.BatchNorm(fixed=True)]
    network = playground.build(X, Y, layers, optimizer=name, learning_rate=0.001)
    network.document = with_frozen(network.document, [WeightRef("x1->h1")], True)
    before, learned = network.document.weights.vector, network.document.plan.trainable
    before_statistics = network.weights["norm1.mean"]
    assert network.train(2).stopped == "epochs"
    after = network.document.weights.vector
    assert (after == before)[~learned].all() and (after != before)[learned].any()
    np.testing.assert_equal(network.weights["norm1.mean"], before_statistics)
    network.save(tmp_path / "kept.nnpg")
    assert playground.load(tmp_path / "kept.nnpg").document.epoch == 2


def test_an_optimiser_sees_the_whole_gradient_of_a_large_network():
    playground.optimiser("unit")(lambda g, rate: rate * g / T.sqrt(T.sum(g**2)))
    network = playground.build(X, Y, [400, 400], optimizer="unit", batch_size=0, learning_rate=0.5)
    before = network.document.weights.vector
    network.train(1)
    assert np.linalg.norm(network.document.weights.vector - before) == pytest.approx(0.5, 1e-4)


def test_a_file_names_every_missing_part_and_holds_no_code(homework, command, refusal):
    playground.load_plugin(homework)
    (network := with_all_four()).train(2)
    network.save(path := homework.with_suffix(".nnpg"))
    assert b"homework" not in path.read_bytes() and b"return" not in path.read_bytes()
    plugins.go_back_to({})
    missing = "layer “gated”, the activation “mish”, the loss “quartic”, the optimiser “adagrad”"
    with pytest.raises(PlaygroundError, match=missing):
        playground.load(path)
    assert re.search(f"{missing}.*--plugin", refusal("evaluate", path))
    assert missing in command("check", path, status=1)[0]["reason"]
    assert main(["--plugin", str(homework), "info", str(path)]) == 0
    assert playground.load(path).evaluate() == network.evaluate()


@pytest.mark.parametrize("key", ["activation", "loss", "optimizer"])
@pytest.mark.parametrize("name", ["", "tanh\n", "<b>", 7, None])
def test_a_name_that_no_part_could_have_is_damage(tmp_path, key, name):
    playground.load("circle").save(path := tmp_path / "circle.nnpg")
    record = json.loads(path.read_text("utf-8"))
    (record["graph"]["nodes"][-1]["kind"] if key == "activation" else record["settings"])[key] = (
        name
    )
    path.write_text(json.dumps(record))
    with pytest.raises(PlaygroundError, match="is damaged"):
        playground.load(path)


def test_a_hand_in_with_own_parts_is_marked(homework, command):
    playground.load_plugin(homework)
    task = exercise("circle", Accuracy(least=0.8, on="test", most_epochs=60))
    done = solved(task, 60, activation="mish", optimizer="adagrad", learning_rate=0.3)
    nnpg.save(replace(done), path := homework.with_suffix(".nnpg"))
    plugins.go_back_to({})
    homework.write_text(homework.read_text() + "print('not part of the output')")
    assert command("check", path, "--plugin", homework)[0]["passed"]


def test_every_command_takes_plugins_and_help_needs_no_numpy():
    for name in COMMANDS:
        with pytest.raises(SystemExit):
            parsed([name, "--plugin"])
    assert parsed(["examples", "--plugin", "a.py", "--plugin", "b.py"])[1].plugin == [
        "a.py",
        "b.py",
    ]
    code = "import sys, playground.cli as c; c.main(['--help']); assert 'numpy' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True, capture_output=True)


def test_a_notebooks_parts_reach_other_processes(homework):
    further = """
from typing import Literal
from playground.nn.layers import LAYERS
@playground.layer("twice")
class Twice(Gated):
    way: Literal["up", "down"] = "up"
    activation: str = "mish"
    def forward(self, own, x):
        return 2 * super().forward(own, x)
"""
    exec(homework.read_text() + further, names := {"__name__": "__main__"})
    network = playground.build(X, Y, [4, names["Twice"]()], loss="quartic", optimizer="adagrad")

    def losses(executor):
        found = network.sweep({"twice1.units": [2, 3]}, epochs=3, executor=executor)
        return [each.train.loss for choice in found.candidates for each in choice.outcomes]

    with ThreadPoolExecutor(1) as threads, ProcessPoolExecutor(1, get_context("spawn")) as others:
        assert losses(None) == losses(threads) == losses(others)


def test_every_built_in_part_shows_its_lines():
    for table in REGISTRIES.values():
        for name in table:
            assert table.definitions[name].source.startswith("def "), name
    assert "x @ weights + bias" in LAYERS.definitions["neurons"].source
