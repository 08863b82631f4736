from itertools import pairwise, product

import pytest

import playground
from playground.engine.plan import plan_of
from playground.graph.model import Graph, Link, Node
from playground.nn.layers import Convolution, Input, Neurons


def wired(*sizes):
    columns = [[f"u{depth}_{n}" for n in range(size)] for depth, size in enumerate(sizes)]
    nodes = [Node(name, name, Input(column=n + 1)) for n, name in enumerate(columns[0])]
    nodes += [Node(name, name, Neurons()) for column in columns[1:] for name in column]
    links = [Link(*ends) for left, right in pairwise(columns) for ends in product(left, right)]
    return Graph(tuple(nodes), tuple(links))


def test_units_drawn_one_by_one_become_one_product_a_layer():
    assert [stage.size for stage in plan_of(wired(2, 8, 8, 1)).stages] == [2, 8, 8, 1]


def test_large_layers_that_share_no_source_are_not_padded_into_one_matrix():
    nodes = [Node(f"x{n}", f"x{n}", Input((500,), 1 + 500 * n)) for n in range(4)]
    nodes += [Node(f"h{n}", f"h{n}", Neurons(100)) for n in range(4)]
    plan = plan_of(Graph(tuple(nodes), tuple(Link(f"x{n}", f"h{n}") for n in range(4))))
    assert plan.size <= 2 * sum(plan.parameters.values())


def test_inputs_have_no_parameters():
    assert sum(plan_of(wired(3, 4, 4, 1)).parameters.values()) == 41


@pytest.mark.parametrize(
    ("example", "parameters"),
    [
        ("xor-by-hand", 9),
        pytest.param("encoder-838", 59, marks=pytest.mark.topic("encoders")),
        ("digits-mlp", 23_860),
        ("lenet5", 61_706),
    ],
)
def test_published_parameter_counts(example, parameters):
    assert playground.load(example).parameters == parameters


def test_a_convolutions_size_and_weights():
    nodes = (Node("x", "x", Input((3, 32, 32))), Node("c", "c", Convolution(1, 5, stride=3)))
    plan = plan_of(Graph(nodes, (Link("x", "c"),)))
    assert (plan.shapes["c"], plan.parameters["c"]) == ((1, 10, 10), 76)


def test_receptive_fields_leave_the_other_weights_out():
    nodes = (Node("x", "x", Input((1, 20, 20))), Node("h", "h", Neurons(2)))
    plan = plan_of(Graph(nodes, (Link("x", "h", fields=((0, 0, 10, 10), (15, 0, 5, 20))),)))
    assert plan.parameters["h"] == plan.trainable.sum() == 202
