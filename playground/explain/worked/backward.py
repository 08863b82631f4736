"""An example's loss, and the Δs that flow back from it."""

from collections.abc import Callable, Iterator
from functools import reduce
from operator import add

import numpy as np

from playground.explain.steps.phases import PhaseKind
from playground.explain.worked.flowing import flowing_back
from playground.explain.worked.forward import ONE, exponentials
from playground.explain.worked.quantities import Quantities
from playground.explain.worked.terms import (
    Line,
    Term,
    Unit,
    call,
    constant,
    exp,
    holds,
    known,
    total,
)
from playground.nn.activations import ACTIVATIONS, LEAK
from playground.nn.losses import margin_signs
from playground.tensor import Tensor

UNREADABLE = 1e-3  # this close to 0 or 1, too few digits of an output are left for its logarithm

# g' from the sum and the activation.
_SLOPES: dict[str, Callable[[Term, Term], Term]] = {
    "step": lambda s, a: constant(0).noting("a step is flat, so nothing passes it"),
    "sign": lambda s, a: constant(0).noting("a sign is flat, so nothing passes it"),
    "sigmoid": lambda s, a: a * (ONE - a),
    "tanh": lambda s, a: ONE - a.squared(),
    "hard_tanh": lambda s, a: holds(s.between("|", "|"), "<", 1),
    "relu": lambda s, a: holds(s, ">", 0),
    "leaky_relu": lambda s, a: call("max", holds(s, ">", 0), LEAK),
}


def loss_lines(q: Quantities) -> Iterator[Line]:
    update = q.update
    loss = known("E", "", update.losses[q.example])
    yield Line.of(loss, _loss(q).noting(update.objective.loss.label.lower()), "loss")
    if update.objective.loss_name == "squared_error":
        doubled = (constant(2) * loss).noting("the sum of squared errors, not halved")
        yield Line.of(known("SSE", "", 2 * update.losses[q.example]), doubled, "loss")
    if update.size > 1:
        each = total("Σ<sub>n</sub> E<sub>n</sub>", update.losses, lambda n: _loss_of(q, n))
        mean = known("E", "batch", update.losses.mean())
        yield Line.of(mean, each / known("N", "", update.size), "loss")


def delta_lines(q: Quantities, unit: Unit) -> Iterator[Line]:
    activation = ACTIVATIONS[q.graph[unit.node].activation]
    is_output = q.is_output(unit.node)
    if is_output and (q.update.objective.loss.at_sums or activation.threshold):
        phase: PhaseKind = "loss" if activation.threshold else "backward"
        yield Line.of(q.delta(unit), _delta_of_loss(q, unit), phase, unit)
        return
    error = _miss(q, unit) if is_output else flowing_back(q, unit)
    if activation.joint:
        yield Line.of(q.error(unit), error, "backward", unit)
        delta = _joint_delta(q, unit)
    else:
        delta = _gated(q, unit, error)
        if slope := _SLOPES.get(q.graph[unit.node].activation):
            own = slope(q.sum(unit), q.activation(unit))
            delta = delta * own if is_output else own * delta
    yield Line.of(q.delta(unit), delta, "backward", unit)


def _loss_of(q: Quantities, example: int) -> Term:
    return known("E", str(example + 1), q.update.losses[example])


def _loss(q: Quantities) -> Term:
    objective, units = q.update.objective, q.output_units
    if objective.loss.margin is not None:
        return call("max", constant(objective.loss.margin) - _margin(q), 0)
    if objective.loss_name == "squared_error":
        squares = np.square(q.update.targets[q.example] - q.update.outputs[q.example])
        symbols = "Σ<sub>k</sub> (T<sub>k</sub> − O<sub>k</sub>)²"
        return total(symbols, squares, lambda k: _miss(q, units[k]).squared()) / 2
    if objective.loss_name == "log_loss" or len(units) == 1:
        sums = np.array([q.sums(node)[cell] for node, cell in units])
        losses = np.logaddexp(0, sums) - q.update.targets[q.example] * sums
        return total(
            "−Σ<sub>k</sub> ln(chance of T<sub>k</sub>)", losses, lambda k: _log_loss(q, units[k])
        )
    wanted = [unit for unit in units if q.target_value(unit) > 0]
    return reduce(add, [_surprise(q, unit) for unit in wanted] or [constant(0)])


def _miss(q: Quantities, unit: Unit) -> Term:
    return q.target(unit) - q.output(unit)


def _yes(q: Quantities, unit: Unit) -> Term:
    """The target as 1 or 0, for a loss that reads the sums of units whose "no" may be -1."""
    return q.target(unit) if q.target_value(unit) >= 0 else holds(q.target(unit), ">", 0)


def _log_loss(q: Quantities, unit: Unit) -> Term:
    target, output = q.target(unit), q.output(unit)
    readable = UNREADABLE < q.outputs(unit.node)[unit.cell] < 1 - UNREADABLE
    if q.update.objective.loss_name == "log_loss" and readable:
        return -(target * call("ln", output) + (ONE - target) * call("ln", ONE - output))
    return call("ln", ONE + exp(q.sum(unit))) - _yes(q, unit) * q.sum(unit)


def _surprise(q: Quantities, unit: Unit) -> Term:
    """-T ln O, or the same in the sums."""
    if q.update.objective.loss_name != "cross_entropy":
        return call("ln", exponentials(q, q.output_units)) - q.sum(unit)
    if q.outputs(unit.node)[unit.cell] > UNREADABLE:
        return -(q.target(unit) * call("ln", q.output(unit)))
    return q.target(unit) * (call("ln", exponentials(q, q.units(unit.node))) - q.sum(unit))


def _signs(q: Quantities) -> dict[Unit, Term]:
    """The y of each output: ±1 for one alone, else +1 for the right one and -1 for its rival."""
    sums = q.update.forward.result("sums")[q.example]
    signs = margin_signs(Tensor(sums), Tensor(q.update.targets[q.example])).value
    return {
        unit: known("y", q.name(unit) if len(signs) > 1 else "", sign)
        for unit, sign in zip(q.output_units, signs, strict=True)
    }


def _margin(q: Quantities) -> Term:
    return reduce(add, [y * q.sum(unit) for unit, y in _signs(q).items() if y.pieces[0]])


def _delta_of_loss(q: Quantities, unit: Unit) -> Term:
    """For the losses whose gradient enters at the sums, and for the perceptron rule."""
    objective, units = q.update.objective, q.output_units
    if (wanted := objective.loss.margin) is not None:
        too_small = holds(_margin(q), "<" if wanted else "≤", wanted)
        meaning = "the target as ±1" if len(units) == 1 else "+1 if right, −1 for the closest rival"
        return (_signs(q)[unit] * too_small).noting(f"y is {meaning}; {too_small.note}")
    if objective.loss_name == "logits":
        if len(units) == 1:
            return _yes(q, unit) - ONE / (ONE + exp(-q.sum(unit)))
        return _yes(q, unit) - exp(q.sum(unit)) / exponentials(q, units)
    if objective.loss_name == "cross_entropy":
        mass = sum(map(q.target_value, q.units(unit.node)))
        if mass != 1:
            return q.target(unit) - q.output(unit) * known("ΣT", "", mass)
    return _miss(q, unit)


def _gated(q: Quantities, unit: Unit, error: Term) -> Term:
    return gate * error if (gate := q.gate(unit)) else error


def _joint_delta(q: Quantities, unit: Unit) -> Term:
    """Each output of a softmax depends on every sum of its layer."""
    units, errors = q.units(unit.node), q.errors(unit.node)
    if (gates := q.update.gates(unit.node)) is not None:
        errors = errors * gates[q.example]

    def error(k: int) -> Term:
        return _gated(q, units[k], q.error(units[k]))

    own, activation = _gated(q, unit, q.error(unit)), q.activation(unit)
    if q.graph[unit.node].activation == "log_softmax":
        return own - exp(activation) * total("Σ<sub>k</sub> e<sub>k</sub>", errors.ravel(), error)
    products = (errors * q.activations(unit.node)).ravel()
    symbols = "Σ<sub>k</sub> e<sub>k</sub>·a<sub>k</sub>"
    return activation * (
        own - total(symbols, products, lambda k: error(k) * q.activation(units[k]))
    )
