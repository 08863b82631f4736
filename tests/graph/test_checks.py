import random
from itertools import permutations

import pytest

import playground
from playground.document.checks import problems
from playground.document.edits import redrawn
from playground.document.nodes import with_node_settings
from playground.document.wiring import with_links, without_weights
from playground.formats.opening import open_source
from playground.graph.checks import graph_problems
from playground.graph.model import Graph, Link, Node, WeightRef
from playground.graph.shapes import flow_of
from playground.nn.layers import LAYERS


@pytest.mark.parametrize(
    ("name", "edit", "node", "words", "fatal"),
    [
        ("circle", lambda d: with_links(d, ["h2"], ["h1"]), "h1", "part of a loop", True),
        ("circle", lambda d: without_weights(d, [WeightRef("x1->h1")]), "x1", "no output", False),
        ("lenet5", lambda d: with_node_settings(d, ["conv2"], size=15), "conv2", "larger", True),
        ("circle", lambda d: with_node_settings(d, ["y"], units=3), "y", "has 2 classes", True),
        ("xor-by-hand", redrawn, "or", "back-propagation cannot pass", False),
        (
            "circle",
            lambda d: with_node_settings(d, ["h1"], activation="identity"),
            "h1",
            "it and h2 collapse to one linear map",
            False,
        ),
    ],
)
def test_a_mistake_is_explained_at_its_node(name, edit, node, words, fatal):
    first = problems(edit(open_source(name)))[0]
    assert (first.node, first.fatal) == (node, fatal)
    assert words in first.message


def test_hidden_steps_that_were_set_by_hand_are_no_mistake_until_they_are_trained():
    network = playground.load("xor-by-hand")
    assert problems(network.document) == []
    network.train(1)
    assert [problem.node for problem in problems(network.document)] == ["or", "and"]


def test_whatever_keeps_an_output_from_computing_is_fatal_and_has_words():
    chance, broken = random.Random(0), 0
    for _ in range(500):
        kinds = [LAYERS["input"], *chance.choices([*LAYERS.values()], k=4)]
        nodes = [
            Node(f"n{n}", f"n{n}", kind(), chance.random() < 0.2) for n, kind in enumerate(kinds)
        ]
        pairs = chance.sample([*permutations(nodes, 2)], chance.randint(0, 6))
        graph = Graph(tuple(nodes), tuple(Link(a.id, b.id) for a, b in pairs))
        needed = graph.upstream(node.id for node in graph.outputs)
        if not needed or needed & flow_of(graph).failures.keys():
            broken += 1
            assert graph_problems(graph)[0].fatal
        assert all(len(problem.message.split()) > 2 for problem in graph_problems(graph))
    assert broken > 100
