"""The arithmetic on show is read back as text, and worked out by Python."""

import math
from itertools import product

import numpy as np
import pytest
from msgspec.structs import replace

from playground.data.dataset import Schema
from playground.data.sources import Rows
from playground.document.document import Document
from playground.document.edits import with_graph, with_weights
from playground.document.options import with_options
from playground.document.settings import Settings
from playground.explain.steps.phases import Moment
from playground.explain.steps.update import next_update, updates_from
from playground.explain.worked.backward import delta_lines, loss_lines
from playground.explain.worked.change import change_lines, result_lines
from playground.explain.worked.forward import forward_lines
from playground.explain.worked.quantities import Quantities
from playground.explain.worked.story import Subject, story_of
from playground.explain.worked.terms import as_plain_text, known, written
from playground.formats.opening import open_source
from playground.graph.model import Graph, Link, Node, WeightRef
from playground.nn import layers as kinds
from playground.nn.activations import ACTIVATIONS
from playground.nn.losses import LOSSES
from playground.nn.optimisers import OPTIMISERS
from tests.random_graphs import random_document

SPELLINGS = {
    "−": "-", "×": "*", "²": "**2", "^": "**", "√": "sqrt", "≤": "<=",
    "[|": "(abs(", "| ": ") ", "[": "(", "]": ")",
}  # fmt: skip
FUNCTIONS = vars(math) | {
    "ln": math.log,
    "step": lambda s: int(s >= 0),
    "sign": lambda s: 1 if s >= 0 else -1,
    "sgn": np.sign,
}


def worked_out(line, digits=12):
    text = as_plain_text(line.term.numbers(digits))
    for written_so, in_python in SPELLINGS.items():
        text = text.replace(written_so, in_python)
    return eval(text, dict(FUNCTIONS))


def weights_of(plan):
    return [
        WeightRef(key, cell)
        for key, slot in plan.slots.items()
        for cell in np.ndindex(slot.shape)
        if slot.parameter.role != "statistic" and (slot.exists is None or slot.exists[cell])
    ]


def check_all(document, after_updates=0):
    """Each line equals its value, and the weights' lines are the update that was made."""
    updates = updates_from(document)
    for _ in range(after_updates + 1):
        update = next(updates)
    q = Quantities(update, update.size - 1)
    lines = list(loss_lines(q))
    for unit in [unit for node in update.plan.places for unit in q.units(node)]:
        if unit.node not in {node.id for node in q.graph.inputs}:
            lines += [*forward_lines(q, unit), *delta_lines(q, unit)]
    for key, cell in weights_of(update.plan):
        weight = WeightRef(key, cell)
        changes, results = list(change_lines(q, weight)), list(result_lines(q, weight))
        made = update.after.weights[key][cell] - update.before.weights[key][cell]
        assert worked_out(changes[-1]) == pytest.approx(made, rel=1e-8, abs=1e-10)
        lines += changes + results
    for line in lines:
        assert worked_out(line) == pytest.approx(line.value, rel=1e-8, abs=1e-9), line


@pytest.mark.parametrize("seed", range(32))
def test_on_random_graphs_the_arithmetic_as_written_equals_the_update_made(seed):
    random = np.random.default_rng(seed)
    document = random_document(
        seed,
        list(ACTIVATIONS),
        optimizer=list(OPTIMISERS)[seed % len(OPTIMISERS)],
        batch_size=int(random.choice([1, 3, 5, 0])),
        l1=float(random.choice([0, 0.01])),
        l2=float(random.choice([0, 0.1])),
        schedule=str(random.choice(["constant", "cosine"])),
        average=bool(seed % 5 == 0),
        learning_rate=0.01,
    )
    if document.graph.hidden and seed % 3:
        document = with_options(document, {"keep": 0.7})
    if seed % 4 == 0:
        frozen = (WeightRef(document.graph.links[0].key),)
        document = with_graph(document, replace(document.graph, frozen=frozen))
    check_all(document, after_updates=2)


@pytest.mark.parametrize(("loss", "classes"), list(product(LOSSES, (2, 4))))
def test_every_loss_is_written_out(loss, classes):
    for activation in (
        [LOSSES[loss].activation] if LOSSES[loss].activation else ["identity", "sign"]
    ):
        options = {"classes": classes, "precision": "float64", "hidden": 3}
        document = with_options(open_source("blobs"), options)
        units = classes if classes > 2 or activation == "softmax" else 1
        options = {"y.units": units, "y.activation": activation, "loss": loss, "batch_size": 4}
        for seed in range(3):
            check_all(with_options(document, options | {"seed": seed}))


def test_every_kind_of_node_is_written_out():
    layers = {
        "picture": (kinds.Input((2, 6, 6)), []),
        "conv": (kinds.Convolution(4, 3, 2, 1, groups=2), ["picture"]),
        "norm": (kinds.BatchNorm("tanh"), ["conv"]),
        "add": (kinds.Add("relu"), ["norm", "conv"]),
        "most": (kinds.Pooling("max", 2, 2, 1), ["add"]),
        "mean": (kinds.Pooling("average", 2, 2, 1), ["add"]),
        "join": (kinds.Concatenate(), ["most", "mean"]),
        "drop": (kinds.Dropout(0.5, rescale=True), ["join"]),
        "whole": (kinds.GlobalPooling(), ["norm"]),
        "square": (kinds.Feature("square"), ["whole"]),
        "sine": (kinds.Feature("sine"), ["whole"]),
        "times": (kinds.Feature("product"), ["square", "sine"]),
        "damp": (kinds.ResponseNorm(3, 0.5), ["conv"]),
        "local": (kinds.LocallyConnected(2, 2, 2, 1), ["damp"]),
        "bumps": (kinds.RadialBasis(2, spread=3), ["whole", "local"]),
        "map": (kinds.KohonenMap(2, 2), ["whole", "mean"]),
        "y": (kinds.Neurons(3, "softmax"), ["drop", "times", "local", "bumps", "map"]),
    }
    assert {type(kind) for kind, _ in layers.values()} == set(kinds.LAYERS.values())
    nodes = tuple(Node(name, name, kind) for name, (kind, _) in layers.items())
    links = tuple(Link(source, name) for name, (_, sources) in layers.items() for source in sources)
    pictures = np.random.default_rng(0).normal(size=(3, 2, 6, 6))
    data = Rows(Schema((2, 6, 6), ("a", "b", "c")), pictures, np.arange(3), np.zeros(3, np.uint8))
    document = Document(
        graph=Graph(nodes, links), data=data, settings=Settings(precision="float64")
    )
    check_all(document)
    check_all(with_options(document, {"batch_size": 1}))
    q = Quantities(next_update(document), 0)
    for name, telling in (("conv", "mean(Δ·z)"), ("add", "m_most"), ("norm", "Δ_whole")):
        (line,) = delta_lines(q, q.units(name)[4])
        assert "e_" not in (symbols := as_plain_text(line.term.symbols)) and telling in symbols
    moment = Moment(next_update(document), 0, 0)
    for number in range(len(moment.phases)):
        assert story_of(moment._replace(phase_number=number), Subject(), 4).lines
    for name in layers:
        assert story_of(moment, Subject(unit=(name, 1)), 4, check=True).lines


@pytest.mark.parametrize("seed", range(6))
def test_the_numerical_gradient_agrees_with_the_analytic_one(seed):
    document = random_document(seed, ["tanh", "sigmoid", "softmax"], batch_size=4, l2=0.1, l1=0.01)
    if document.graph.hidden:
        document = with_options(document, {"keep": 0.7})
    q = Quantities(next_update(document), 0)
    for weight in weights_of(q.plan):
        analytic, numerical, *_ = change_lines(q, weight, check=True)
        assert numerical.value == pytest.approx(analytic.value, abs=1e-7)
        assert worked_out(numerical) == pytest.approx(numerical.value, abs=1e-6)


@pytest.mark.parametrize("precision", ["float32", "float64"])
def test_a_sum_that_is_zero_on_paper_is_shown_and_counted_as_zero(precision):
    document = with_options(open_source("and"), {"precision": precision, "batch_size": 0})
    weights = {"x1->y": -0.1, "x2->y": -0.2, "y.bias": 0.3}
    document = with_weights(document, {WeightRef(key): value for key, value in weights.items()})
    summed, output, *_ = story_of(Moment(next_update(document), 3, 1), Subject(), 6).lines
    assert summed.term.numbers(6) == "−0.1 × 1 + (−0.2) × 1 + 0.3"
    assert (summed.value, output.term.numbers(6), output.value) == (0, "step(0)", 1)


def test_a_name_is_text_and_never_markup():
    assert as_plain_text(known("w", "<b>&", 1).symbols) == "w_<b>&"
    assert "<b>" not in known("<b>", "<b>", 1).symbols


def test_numbers_are_written_as_on_paper():
    assert [written(x, 9) for x in (0.1 + 0.2, -0.0, -1.5e-7, 1e20)] == [
        "0.3",
        "0",
        "−1.5e−7",
        "1e20",
    ]
