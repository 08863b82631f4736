"""A weight's gradient, and what the optimiser makes of it."""

from collections.abc import Iterator

import numpy as np

from playground.arrays import Array
from playground.engine.passes import Pass
from playground.explain.steps.update import Update
from playground.explain.worked.forward import ONE
from playground.explain.worked.prototypes import neighbourhood_pull
from playground.explain.worked.quantities import Quantities
from playground.explain.worked.terms import (
    Line,
    Term,
    Unit,
    call,
    constant,
    known,
    total,
    written,
)
from playground.graph.model import Cell, WeightRef
from playground.nn.activations import ACTIVATIONS
from playground.nn.layers import Convolution, KohonenMap, LocallyConnected
from playground.nn.optimisers import EPSILON
from playground.randomness import stream

NUDGE = 1e-5  # h, of the numerical gradient


def change_lines(q: Quantities, weight: WeightRef, check: bool = False) -> Iterator[Line]:
    """Up to Δw. With `check`, the numerical gradient follows the analytic one."""
    update, settings, place = q.update, q.update.before.settings, q.plan.position(weight)
    change = q.weight(weight, update.changes[place], "Δ")
    if not q.plan.trainable[place]:
        yield Line.of(change, constant(0).noting("frozen"), "update", weight)
        return
    rate, pull = known("α", "", update.rate), _pull(q, weight)
    check &= not isinstance(q.graph[q.owner(weight).node].kind, KohonenMap)  # it has no gradient
    penalties = _penalties(q, weight)
    gradient = known("g", "", update.learner.penalised[place], tiny=True)
    textbook = settings.optimizer == "sgd" and not penalties
    if check or not textbook:
        yield Line.of(gradient, sum(penalties, -pull), "update", weight)._replace(name="g = ∂E/∂w")
    if check:
        yield _numerical_line(q, weight)
    if textbook:
        yield Line.of(change, rate * pull, "update", weight)
        return
    memories, direction = _optimised(update, place, gradient)
    yield from (Line.of(result, term, "update", weight) for result, term in memories)
    yield Line.of(change, -rate * direction, "update", weight)


def result_lines(q: Quantities, weight: WeightRef) -> Iterator[Line]:
    update, place = q.update, q.plan.position(weight)
    new = q.weight(weight, update.new_weights[place], "new ")
    change = q.weight(weight, update.changes[place], "Δ")
    yield Line.of(new, q.weight(weight) + change, "update", weight)
    if (average := update.learner.average) is not None:
        old = q.weight(weight, update.before.answering_weights.vector[place], "mean ")
        moved = old + (new - old) / known("t", "", update.learner.averaged)
        moved = moved.noting("the network answers with this mean of t updates")
        yield Line.of(q.weight(weight, average[place], "new mean "), moved, "update", weight)


def _pull(q: Quantities, weight: WeightRef) -> Term:
    """a × Δ, which is minus the gradient: summed wherever the weight is used, and averaged."""
    update, (node, own) = q.update, q.owner(weight)
    if isinstance(kind := q.graph[node].kind, KohonenMap):
        return neighbourhood_pull(q, weight, kind)
    deltas = _at(update.deltas(node), own).ravel()
    inputs = _inputs(q, weight)
    if len(deltas) == 1:
        unit = Unit(node, (*own, 0, 0)[: len(q.plan.shapes[node])])
        delta = q.delta(unit)
        if _by_perceptron_rule(q, node):
            delta = q.target(unit) - q.output(unit)
        if "->" in weight.key:
            return q.output(Unit(weight.key.split("->")[0], weight.cell[:-1])) * delta
        return delta if inputs is None else known("a", "", inputs.item()) * delta

    def term(n: int) -> Term:
        delta = known("Δ", str(n + 1), deltas[n])
        return delta if inputs is None else known("a", str(n + 1), inputs.flat[n]) * delta

    factors = "Δ<sub>n</sub>" if inputs is None else "a<sub>n</sub>·Δ<sub>n</sub>"
    summed = total(
        f"Σ<sub>n</sub> {factors}", deltas * (1 if inputs is None else inputs.ravel()), term
    )
    return summed / known("N", "", update.size) if update.size > 1 else summed


def _by_perceptron_rule(q: Quantities, node_id: str) -> bool:
    threshold = ACTIVATIONS[q.graph[node_id].activation].threshold
    return threshold and q.is_output(node_id) and not q.update.objective.loss.at_sums


def _inputs(q: Quantities, weight: WeightRef) -> Array | None:
    """What the weight multiplies, for each example and each place. None stands for 1."""
    (node, own), update = q.owner(weight), q.update
    if "->" in weight.key:
        return _at(update.values(weight.key.split("->")[0]), weight.cell[:-1])
    if weight.key.endswith(".scale"):
        return _at(update.standardised(node), own)
    if q.plan.slots[weight.key].parameter.role != "weights":
        return None
    kind, (depth, row, column) = q.graph[node].kind, weight.cell[-3:]
    assert isinstance(kind, Convolution | LocallyConnected)
    maps = update.values(q.source_of(node))[:, q.channels_seen(node, own[0])[depth]]
    padded = np.pad(maps, [(0, 0), (kind.padding,) * 2, (kind.padding,) * 2])
    _, height, width = q.plan.shapes[node]
    return _at(padded[:, row :: kind.stride, column :: kind.stride][:, :height, :width], own[1:])


def _at(values: Array, cell: Cell) -> Array:
    """One cell, or one map, of every example."""
    index: tuple[slice | int, ...] = (slice(None), *cell)
    return values[index]


def _penalties(q: Quantities, weight: WeightRef) -> list[Term]:
    if q.plan.slots[weight.key].parameter.role != "weights":
        return []
    settings, old = q.update.before.settings, q.weight(weight)
    slopes = (("1", settings.l1, call("sgn", old)), ("2", settings.l2, old))
    return [known("λ", name, strength) * slope for name, strength, slope in slopes if strength]


def _optimised(update: Update, place: int, gradient: Term) -> tuple[list[tuple[Term, Term]], Term]:
    """Each running value with its formula, and then what the rate is multiplied by."""
    settings, learner = update.before.settings, update.learner

    def memory(number: int, letter: str) -> tuple[Term, Term]:
        old, new = update.old_memory[number][place], learner.memory[number][place]
        return known(letter, "old", old, tiny=True), known(letter, "", new, tiny=True)

    def blended(number: int, letter: str, decay: float, value: Term) -> tuple[Term, Term]:
        old, new = memory(number, letter)
        return new, constant(decay) * old + constant(1 - decay) * value

    epsilon = known("ε", "", EPSILON)
    match settings.optimizer:
        case "momentum":
            old, new = memory(0, "v")
            return [(new, known("μ", "", settings.momentum) * old + gradient)], new
        case "rmsprop":
            square = blended(0, "s", 0.99, gradient.squared())
            return [square], gradient / (call("√", square[0]) + epsilon)
        case "adam":
            first, second = 0.9, 0.999
            mean = blended(0, "m", first, gradient)
            square = blended(1, "s", second, gradient.squared())
            top = mean[0] / _warmed_up(first, learner.remembered)
            bottom = call("√", square[0] / _warmed_up(second, learner.remembered)) + epsilon
            return [mean, square], top / bottom
    return [], gradient


def _warmed_up(decay: float, updates: int) -> Term:
    power = Term(f"{decay}<sup>t</sup>", (f"{decay}<sup>{updates}</sup>",))
    return ONE - power


def _numerical_line(q: Quantities, weight: WeightRef) -> Line:
    above, below = (_nudged_loss(q, weight, nudge) for nudge in (NUDGE, -NUDGE))
    # The two differ only in their late digits, so those are always written.
    ends = [Term(f"E(w {s} h)", (written(e, 13),)) for s, e in (("+", above), ("−", below))]
    slope = (ends[0] - ends[1]) / (constant(2) * known("h", "", NUDGE))
    if _by_perceptron_rule(q, q.owner(weight).node):
        slope = slope.noting("a step is flat, so the perceptron rule is no true gradient")
    return Line("numerical g", slope, (above - below) / (2 * NUDGE), "update", weight)


def _nudged_loss(q: Quantities, weight: WeightRef, nudge: float) -> float:
    """The batch's loss and this weight's penalties, at full precision and with the same dropout."""
    update, settings, place = q.update, q.update.before.settings, q.plan.position(weight)
    weights = update.old_weights.astype(float)
    weights[place] += nudge
    forward = Pass(q.plan, weights, update.size, training=True, loss=update.objective.loss)
    forward.examples[...] = update.forward.examples
    forward.drop_units(stream(update.before.seed, "dropout", update.number - 1))
    forward.run(targets=update.targets)
    loss = forward.losses.mean()
    if q.plan.slots[weight.key].parameter.role == "weights":
        loss += settings.l1 * abs(weights[place]) + settings.l2 * weights[place] ** 2 / 2
    return float(loss)
