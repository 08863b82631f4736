"""One checker runs over the table: each derivative, and each replay against its definition."""

import numpy as np
import pytest

from playground import tensor as T
from playground.tensor import Tensor, Window
from playground.tensor.tensor import PRIMITIVES, in_order
from tests.gradients import check_formula

ROWS, MAPS = (4, 3), (2, 3, 5, 4)
WINDOWS = Window(2, 1, 1), Window(3, 2, 0, 1)
CASES = {
    "arithmetic": (lambda a, b: (a + b) * (a - b) / (2 + b**2) - -a, ROWS, (3,)),
    "reflected": (lambda a: 1 - 2 / (3 + a**2) + 2**a + np.ones(3) * a, ROWS),
    "powers": (lambda a, b: T.sqrt(1 + a**2) ** b + T.log(T.exp(a) + 2) + a**3, ROWS, (4, 1)),
    "curves": (lambda a: T.tanh(a) + T.sin(a) * T.cos(2 * a) + T.erf(a), ROWS),
    "products": (lambda a, b: a @ b.T, (2, 4, 3), (5, 3)),
    "a product with itself": (lambda a: a @ a.T + (a @ a.T).T * 2, ROWS),
    "sums": (lambda a: T.sum(a, (0, 2)) * T.mean(a) + T.mean(a**2, (0, 2)), MAPS),
    "choices": (lambda a, b: T.maximum(a, b) * T.minimum(a, 0.1) + abs(a) * T.sign(b), ROWS, ROWS),
    "where": (lambda a, b: T.where(a > b, a, b**2) * (a <= 0.3), ROWS, (3,)),
    "largest": (lambda a: T.max(a, 0) * T.winner(a, axis=-1), ROWS),
    "index": (lambda a: a[1, ..., ::-2] * a[:, 0, None, :, 1:3] + a[0, 0, 0, 0], MAPS),
    "turning": (lambda a: T.tanh(a).transpose(2, 0, -1, 1).reshape(5, -1), MAPS),
    "flatten": (lambda a, b: T.concatenate([T.flatten(a * 2), b, T.exp(b)]), MAPS, (2, 2)),
    "joined maps": (lambda a: T.concatenate([T.exp(a), T.pad(a, [(1, 0), (0, 0), (0, 0)])]), MAPS),
    "joined twice": (lambda a: T.concatenate([y := T.exp(a), y]) @ T.concatenate([y, a]).T, ROWS),
    "broadcast": (lambda a: T.broadcast_to(a, (2, 4, 3)) * 3, (3,)),
    "patches": (lambda a: T.patches_of(a, WINDOWS) ** 2, MAPS),
    "softmax": (lambda a: T.softmax(a, axis=0) + T.log_softmax(a), ROWS),
    "standardise": (lambda a: T.standardise(a, axis=(0, 2, 3), epsilon=0.1), MAPS),
    "distances": (T.squared_distances, ROWS, (5, 3)),
    "scaled": (lambda a, b: -(a * b / 3) * b / (1 + b**2), MAPS, (3, 1, 1)),
    "an operand that feeds another": (lambda a: T.squared_distances(a, a * 2), ROWS),
    "single numbers": (lambda a, b: a * (1 - 0.9**b) + b, ROWS, ()),
    "nothing to do": (lambda a: a, ROWS),
}


@pytest.mark.parametrize("name", CASES)
def test_gradient_and_replay(name):
    formula, *shapes = CASES[name]
    random = np.random.default_rng(0)
    check_formula(formula, *(np.asarray(random.normal(size=shape)) for shape in shapes))


def test_the_cases_cover_every_primitive():
    used = set()
    for formula, *shapes in CASES.values():
        result = formula(*(unknowns := [Tensor.made(shape) for shape in shapes]))
        used |= {step.primitive for step in in_order([result, *T.gradient(result, unknowns)])}
    assert used >= set(PRIMITIVES.values())


def test_a_gradient_has_a_gradient():
    x = Tensor([2.0])
    (slope,) = T.gradient(x**3, [x])
    assert (slope.value, T.gradient(slope, [x])[0].value) == (12, 12)


def test_a_shape_is_known_without_allocating():
    huge = Tensor.made((10**6, 10**6))
    assert T.softmax(huge @ huge.T)[::2].reshape(-1, 10).shape == (5 * 10**10, 10)


def test_a_long_recording_needs_no_recursion():
    y = x = Tensor(1.0)
    for _ in range(5_000):
        y = y + x
    assert T.gradient(y, [x])[0].value == 5_001


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        (lambda x: 1 if x > 0 else 0, "use where"),
        (lambda x: x @ x, "cannot be multiplied"),
        (lambda x: x[[0, 1]], "whole numbers and slices"),
    ],
)
def test_mistakes_are_named(mistake, words):
    with pytest.raises((TypeError, ValueError), match=words):
        mistake(Tensor.made((2, 3)))


def test_tensors_compare_cell_by_cell():
    a, b = T.Tensor([1, 2, 3]), T.Tensor([1, 5, 3])
    assert (a == b).value.tolist() == (b.value == a).value.tolist() == [1, 0, 1]
    assert (a != b).value.tolist() == ((a > 1) & (a < 3)).value.tolist() == [0, 1, 0]
    assert ((a < 3) | (b > 4)).value.tolist() == [1, 1, 0]
    with pytest.raises(TypeError, match="use where"):
        bool(a == b)
