"""One numerical gradient checker for all operations."""

import numpy as np

from playground.engine.backward import BackwardPass, origin_at
from playground.engine.forward import ForwardPass
from playground.engine.plan import plan_of


def numerical_gradient(function, array, step=1e-6):
    """Central differences of `function()` as each cell of `array` is nudged in place."""
    gradient = np.zeros(array.shape)
    for cell in np.ndindex(array.shape):
        value = array[cell]
        array[cell] = value + step
        above = function()
        array[cell] = value - step
        gradient[cell] = (above - function()) / (2 * step)
        array[cell] = value
    return gradient


def assert_gradient(analytic, function, array, where=True):
    expected = numerical_gradient(function, array)
    np.testing.assert_allclose(analytic * where, expected * where, rtol=1e-5, atol=1e-6)


def check_graph(graph, origins, *, training=False, at_sums=False, seed=0):
    """Send random gradients back from some nodes, and check those at every weight and input."""
    plan, random = plan_of(graph), np.random.default_rng(seed)
    weights = random.normal(size=plan.size) * plan.trainable + plan.mask("statistic")
    examples = random.normal(size=(3, plan.stages[0].size))
    forward = ForwardPass(plan, weights, len(examples), training=training)
    forward.drop_units(random)
    upstream = {node: random.normal(size=(3, *plan.shapes[node])) for node in origins}
    quantity = "sums" if at_sums else "outputs"

    def total():
        forward.run(examples)
        return sum((forward.read(node, quantity) * upstream[node]).sum() for node in origins)

    starts = [origin_at(forward, node, upstream[node], at_sums) for node in origins]
    backward = BackwardPass(forward, starts, to_inputs=True)
    for _ in range(2):  # a second pass must not add to the first
        total()
        backward.run()
    inputs = sorted(graph.inputs, key=lambda node: node.kind.column)
    at_inputs = np.hstack([backward.at_sums(node.id).reshape(3, -1) for node in inputs])
    assert_gradient(backward.gradient, total, weights, plan.trainable)
    assert_gradient(at_inputs, total, examples)
