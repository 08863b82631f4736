import pytest

from playground.engine.plan import plan_of
from playground.graph.model import Graph, Link, Node
from playground.graph.shapes import flow_of
from playground.nn.layers import Convolution, Input, Neurons
from tests.gradients import check_graph


def twice(kind, shape):
    nodes = Node("x", "x", Input(shape)), Node("a", "a", kind), Node("b", "b", kind, shares="a")
    return Graph(nodes, (Link("x", "a"), Link("a", "b")))


@pytest.mark.parametrize(
    ("kind", "shape", "parameters"),
    [(Neurons(3), (3,), 12), (Convolution(2, 3, 1, 1, "tanh"), (2, 4, 4), 38)],
)
def test_shared_weights_count_once_and_their_gradients_add_up(kind, shape, parameters):
    plan = plan_of(graph := twice(kind, shape))
    assert plan.size == sum(plan.parameters.values()) == parameters
    check_graph(graph, ["b"])


def test_weights_that_do_not_fit_are_a_failure_at_the_sharer():
    assert "shares the weights of a" in flow_of(twice(Neurons(3), (2,))).failures["b"]
