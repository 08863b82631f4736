"""A unit's sum and its output."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import reduce
from operator import add

import numpy as np

from playground.explain.worked.prototypes import bump, victory
from playground.explain.worked.quantities import Signals
from playground.explain.worked.terms import Line, Term, Unit, call, constant, exp, known, total
from playground.graph.model import WeightRef
from playground.nn import layers as kinds
from playground.nn.activations import LEAK

ONE = constant(1)
WEIGHTED_SUM = "Σ<sub>i</sub> w<sub>i</sub>·a<sub>i</sub>"

_FUNCTIONS: dict[str, Callable[[Term], Term]] = {
    "step": lambda s: call("step", s).noting("1 if the sum is at least 0, else 0"),
    "sign": lambda s: call("sign", s).noting("+1 if the sum is at least 0, else −1"),
    "identity": lambda s: s,
    "sigmoid": lambda s: ONE / (ONE + exp(-s)),
    "tanh": lambda s: call("tanh", s),
    "hard_tanh": lambda s: call("max", -1, call("min", s, 1)),
    "relu": lambda s: call("max", s, 0),
    "leaky_relu": lambda s: call("max", s, constant(LEAK) * s),
}
_FEATURES: dict[str, Callable[[list[Term]], Term]] = {
    "square": lambda sources: sources[0].squared(),
    "product": lambda sources: sources[0] * sources[1],
    "sine": lambda sources: call("sin", sources[0]),
}


def forward_lines(q: Signals, unit: Unit) -> Iterator[Line]:
    node = q.graph[unit.node]
    if isinstance(node.kind, kinds.Input):
        return
    summed, activation = _sum(q, unit), q.activation(unit)
    if node.activation == "identity" and not isinstance(node.kind, kinds.Neurons):
        yield Line.of(activation, summed, "forward", unit)
    else:
        yield Line.of(q.sum(unit), summed, "forward", unit)
        yield Line.of(activation, _activated(q, unit), "forward", unit)
    if gate := q.gate(unit):
        sent = (gate * activation).noting(_about_gate(q, unit, gate))
        yield Line.of(q.output(unit), sent, "forward", unit)


def exponentials(q: Signals, units: list[Unit]) -> Term:
    """The denominator of a softmax."""
    with np.errstate(over="ignore"):
        values = np.exp([float(q.sums(node)[cell]) for node, cell in units])
    symbols = "Σ<sub>k</sub> exp(in<sub>k</sub>)"
    return total(symbols, values, lambda k: exp(q.sum(units[k])))


def _activated(q: Signals, unit: Unit) -> Term:
    name, own = q.graph[unit.node].activation, q.sum(unit)
    if name in _FUNCTIONS:
        return _FUNCTIONS[name](own)
    below = exponentials(q, q.units(unit.node))
    return exp(own) / below if name == "softmax" else own - call("ln", below)


def _about_gate(q: Signals, unit: Unit, gate: Term) -> str:
    node = q.graph[unit.node]
    if unit.cell[0] in node.off or node.keep == 1:
        return "d is 0 for a unit that is switched off"
    fate = "kept" if gate.pieces[0] else "dropped"
    if getattr(node.kind, "rescale", False):
        return f"{fate}; a kept unit has d = 1 / p, with keep probability p = {node.keep:g}"
    return f"{fate}; outside training d is the keep probability, p = {node.keep:g}"


def _sum(q: Signals, unit: Unit) -> Term:
    kind, cell = q.graph[unit.node].kind, unit.cell
    sources = [link.source for link in q.graph.links_into[unit.node]]
    match kind:
        case kinds.Neurons():
            return _with_bias(q, unit, _weighted(q, unit))
        case kinds.Convolution() | kinds.LocallyConnected():
            return _with_bias(q, unit, _filtered(q, unit))
        case kinds.Pooling():
            return _pooled(q, unit, kind)
        case kinds.GlobalPooling():
            values = q.outputs(sources[0])[cell[0]].ravel()
            first = cell[0] * len(values)
            cells = total("Σ a", values, lambda k: q.output(q.unit_at(sources[0], first + k)))
            return cells / len(values)
        case kinds.BatchNorm():
            return _normalised(q, unit)
        case kinds.ResponseNorm():
            return _damped(q, unit, kind)
        case kinds.RadialBasis():
            return bump(q, unit, kind)
        case kinds.KohonenMap():
            return victory(q, unit)
        case kinds.Concatenate():
            ends = np.cumsum([q.plan.shapes[source][0] for source in sources])
            number = int(np.searchsorted(ends, cell[0], "right"))
            start = int(ends[number]) - q.plan.shapes[sources[number]][0]
            return q.output(Unit(sources[number], (cell[0] - start, *cell[1:])))
    heard = [q.output(Unit(source, cell)) for source in sources]
    return (
        _FEATURES[kind.function](heard) if isinstance(kind, kinds.Feature) else reduce(add, heard)
    )


def _with_bias(q: Signals, unit: Unit, weighted: Term) -> Term:
    bias = WeightRef(q.graph[unit.node].key("bias"), q.own_part(*unit))
    return weighted + q.weight(bias) if bias.key in q.plan.slots else weighted


def _weighted(q: Signals, unit: Unit) -> Term:
    (number,), slots = unit.cell, q.plan.slots
    links = [link for link in q.graph.links_into[unit.node] if link.key in slots]
    products, places = [np.empty(0)], [np.empty((0, 2), int)]  # a place is (link, source unit)
    for index, link in enumerate(links):
        weights = q.weights[link.key][..., number]
        exists = slots[link.key].exists
        flat = np.arange(weights.size) if exists is None else np.flatnonzero(exists[..., number])
        products.append((weights * q.outputs(link.source)).ravel()[flat])
        places.append(np.column_stack([np.full(len(flat), index), flat]))
    place_of = np.concatenate(places)

    def term(k: int) -> Term:
        link = links[place_of[k, 0]]
        source = q.unit_at(link.source, place_of[k, 1])
        return q.weight(WeightRef(link.key, (*source.cell, number))) * q.output(source)

    return total(WEIGHTED_SUM, np.concatenate(products), term, q.spelled)


def _filtered(q: Signals, unit: Unit) -> Term:
    key, own = q.filters_key(unit.node), q.own_part(*unit)
    window = q.window(unit, q.channels_seen(unit.node, unit.cell[0]))
    filters = q.weights[key][own]
    products = [filters[place] * q.outputs(seen.node)[seen.cell] for seen, place in window]

    def term(k: int) -> Term:
        seen, place = window[k]
        return q.weight(WeightRef(key, own + place)) * q.output(seen)

    return total(WEIGHTED_SUM, np.array(products), term)


def _pooled(q: Signals, unit: Unit, kind: kinds.Pooling) -> Term:
    window = [seen for seen, _ in q.window(unit, range(unit.cell[0], unit.cell[0] + 1))]
    if kind.method == "max" and len(window) == 1:
        return q.output(window[0])
    if kind.method == "max":
        return replace(call("max", *map(q.output, window)), symbols="max(a in its window)")
    values = np.array([q.outputs(node)[cell] for node, cell in window])
    return total("Σ a", values, lambda k: q.output(window[k])) / kind.size**2


def _damped(q: Signals, unit: Unit, kind: kinds.ResponseNorm) -> Term:
    source = q.source_of(unit.node)
    rivals = q.neighbours(Unit(source, unit.cell), kind.size)
    values = np.square([q.outputs(source)[cell] for _, cell in rivals])
    squares = total("Σ a²", values, lambda k: q.output(rivals[k]).squared())
    divisor = constant(kind.offset) + constant(kind.alpha) * squares / kind.size
    return q.output(Unit(source, unit.cell)) / divisor.between("(", f")<sup>{kind.beta:g}</sup>")


def _normalised(q: Signals, unit: Unit) -> Term:
    node, channel = q.graph[unit.node], unit.cell[:1]
    scale, shift = (q.weight(WeightRef(node.key(b), channel)) for b in ("scale", "shift"))
    standard = q.reading.standardised(unit.node)[q.example][unit.cell]
    hat = known("z", q.name(unit), standard)
    return (scale * hat + shift).noting("z = (a − mean) / √(variance + ε), over the batch")
