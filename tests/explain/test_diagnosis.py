import numpy as np
import pytest
from msgspec.structs import replace

from playground.data.sources import Curve, Rows
from playground.document.building import with_data
from playground.document.document import Document
from playground.document.edits import with_weights
from playground.document.options import with_options
from playground.explain.scores.diagnosis import why_diverged, why_stuck
from playground.explain.scores.health import health_of
from playground.explain.steps.convergence import verdict_on
from playground.formats.opening import open_source
from playground.graph.model import Graph, Link, Node, WeightRef
from playground.nn.layers import Feature, Input, Neurons
from playground.training.scores import scores
from playground.training.timeline import Timeline
from playground.training.trainer import Trainer

SIX_SIGMOIDS = {"hidden": "8x8x8x8x8x8", "activation": "sigmoid"}


def example(name, **options):
    return with_options(open_source(name), options)


def squares():
    kinds = {"x1": Input(), "x1²": Feature("square"), "y": Neurons(1, "identity")}
    nodes = tuple(Node(f"n{n}", name, kind) for n, (name, kind) in enumerate(kinds.items()))
    graph = Graph(nodes, (Link("n0", "n1"), Link("n1", "n2")))
    return Document(graph=graph, data=Curve(function="parabola", extent=6))


def outcome(document, epochs=12):
    trainer = Trainer(document, epochs)
    trained = trainer.finish()
    assert np.isfinite(trained.weights.vector).all()
    assert np.isfinite(scores(trained)["train"].loss)
    return trained, why_diverged(trained) if trainer.stopped == "diverged" else why_stuck(trained)


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        (squares(), "unscaled input"),
        (example("spiral", learning_rate=0.3, l2=10, optimizer="sgd"), "penalty × rate above 2"),
        (example("spiral", learning_rate=0.3, l2=10), "penalty too strong"),
        (example("spiral", learning_rate=10, **SIX_SIGMOIDS), "saturated units"),
        (example("circle", learning_rate=10, **SIX_SIGMOIDS), "learning rate too high"),
        (example("circle", **SIX_SIGMOIDS), "vanishing gradients"),
        (
            example("sine", optimizer="sgd", activation="relu", learning_rate=30),
            "learning rate too high",
        ),
        (example("circle", activation="step"), "hidden step units"),
        (example("circle", initialisation="zeros"), "equal first weights"),
        (example("circle", learning_rate=0), "learning rate of 0"),
        (example("wine", scale=False, learning_rate=1), "unscaled input"),
    ],
)
def test_a_failure_has_a_named_cause_and_its_remedy_removes_that_cause(document, cause):
    trained, diagnosis = outcome(document)
    assert diagnosis.cause.startswith(cause)
    _, afterwards = outcome(diagnosis.remedy.applied_to(trained))
    assert afterwards is None or afterwards.cause != diagnosis.cause


def test_a_network_that_learns_gets_no_diagnosis():
    assert outcome(example("circle"), 40)[1] is None


def test_a_loss_that_explodes_on_finite_weights_is_divergence():
    document = example(
        "sine", optimizer="sgd", hidden=0, batch_size=0, learning_rate=0.7, precision="float64"
    )
    trainer = Trainer(document, 100)
    trained = trainer.finish()
    assert trainer.stopped == "diverged"
    assert np.abs(trainer.learner.weights).max() < 1e4
    assert scores(trained)["train"].loss <= 2 * scores(document)["train"].loss + 1


def test_a_huge_weight_set_by_hand_is_not_divergence():
    trained = Trainer(example("sine", optimizer="sgd", hidden=0, learning_rate=0.01), 3).finish()
    trainer = Trainer(with_weights(trained, {WeightRef("x1->y"): 1e6}), 20)
    trainer.finish()
    assert trainer.stopped == "epochs"


def test_dead_and_saturated_units_are_found():
    biases = {WeightRef("h1.bias", (2,)): -50}
    for activation, state in (("relu", "dead"), ("tanh", "saturated")):
        health = health_of(with_weights(example("circle", activation=activation), biases))
        assert getattr(health, state)["h1"].tolist() == [2]


def test_gradients_shrink_towards_the_input_of_deep_sigmoids():
    sizes = [layer.gradient for layer in health_of(example("circle", **SIX_SIGMOIDS)).layers]
    assert len(sizes) == 7
    assert sizes[0] < sizes[3] / 10 < sizes[-1] / 100


def verdict_after(document, epochs):
    trained = Trainer(document, epochs).finish()
    return verdict_on(trained, Timeline.starting_at(document).reached(trained, epochs), lambda: 0)


@pytest.mark.parametrize("convention", [{}, {"signed": True, "y.activation": "sign"}])
def test_a_perceptron_converges_on_or_and_cycles_on_xor(convention):
    assert verdict_after(example("or-learning", **convention), 1) is None
    assert verdict_after(example("or-learning", **convention), 9).converged
    assert verdict_after(example("or-learning", gate="xor", **convention), 20).text.startswith(
        "Cyc"
    )


@pytest.mark.parametrize("rate", [0.03, 3])
def test_inputs_that_never_vary_are_named_whatever_the_rate(rate):
    document = example("circle", learning_rate=rate)
    rows = Rows.of(document.dataset)
    _, diagnosis = outcome(with_data(document, replace(rows, inputs=np.ones_like(rows.inputs))))
    assert (diagnosis.cause, diagnosis.remedy) == ("constant inputs", None)


@pytest.mark.parametrize(("bend", "cause"), [(-3, "inputs beyond the training range"), (0, None)])
def test_a_trend_that_turns_after_the_training_rows_is_named(bend, cause, tmp_path, command):
    sets = ["train"] * 60 + ["tuning"] * 20 + ["test"] * 20
    rows = (f"{x / 2},{x + bend * max(x - 60, 0) + 0.5},{name}" for x, name in enumerate(sets))
    (path := tmp_path / "trend.csv").write_text("\n".join(["age,price,set", *rows]))
    assert command("train", path, "--set", "hidden=0")["cause"] == cause
