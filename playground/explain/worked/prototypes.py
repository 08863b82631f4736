"""The arithmetic of radial basis units and of Kohonen maps."""

import numpy as np

from playground.arrays import Array
from playground.explain.worked.quantities import Quantities, Signals
from playground.explain.worked.terms import Term, Unit, call, constant, known, total
from playground.graph.model import WeightRef
from playground.nn.layers import KohonenMap, RadialBasis
from playground.nn.prototypes import NARROWEST, grid_places, neighbourhood, shrunk_radius
from playground.tensor import Tensor


def bump(q: Signals, unit: Unit, kind: RadialBasis) -> Term:
    centre = q.weights[q.graph[unit.node].key("centres")][unit.cell]
    point = np.concatenate([q.outputs(source).ravel() for source in _sources(q, unit.node)])

    def term(k: int) -> Term:
        return (q.output(_heard(q, unit.node, k)) - known("c", str(k + 1), centre[k])).squared()

    distance = total("Σ<sub>i</sub> (x<sub>i</sub> − c<sub>i</sub>)²", (point - centre) ** 2, term)
    width = _widths(q, unit.node, kind)[unit.cell]
    return call("exp", -distance / (constant(2) * known("σ", "", width).squared()))


def bump_slopes(q: Quantities, unit: Unit, node_id: str, kind: RadialBasis) -> Term:
    """What flows back through the bumps of a node into one unit that they hear."""
    sources, bumps, widths = _sources(q, node_id), q.units(node_id), _widths(q, node_id, kind)
    feature = sum(q.outputs(source).size for source in sources[: sources.index(unit.node)])
    feature += int(np.ravel_multi_index(unit.cell, q.plan.shapes[unit.node]))
    centres = q.weights[q.graph[node_id].key("centres")][:, feature]
    offsets = centres - q.outputs(unit.node)[unit.cell]

    def term(k: int) -> Term:
        name = q.name(bumps[k])
        offset = known("c", name, centres[k]) - q.output(unit)
        return (
            q.delta(bumps[k])
            * q.activation(bumps[k])
            * offset
            / known("σ", name, widths[k]).squared()
        )

    symbols = "Σ<sub>k</sub> Δ<sub>k</sub>·a<sub>k</sub>·(c<sub>k</sub> − x) / σ<sub>k</sub>²"
    return total(symbols, q.deltas(node_id) * q.sums(node_id) * offsets / widths**2, term)


def victory(q: Signals, unit: Unit) -> Term:
    winner = Unit(unit.node, (int(q.sums(unit.node).argmax()),))
    note = f"1 for the unit whose prototype is nearest to the input, here {q.name(winner)}"
    return constant(int(unit == winner)).noting(note)


def neighbourhood_pull(q: Quantities, weight: WeightRef, kind: KohonenMap) -> Term:
    """h (x − w), averaged over the batch."""
    node, (unit, feature), update = q.owner(weight).node, weight.cell, q.update
    progress = update.before.weights[q.graph[node].key("progress")].item()
    radius = shrunk_radius(kind.first_radius, kind.last_radius, Tensor(progress))
    places = Tensor(grid_places(kind.rows, kind.columns))
    shares = neighbourhood(places, Tensor(update.sums(node)), radius).value[:, unit]
    source = _heard(q, node, feature)
    inputs = np.array([example[source.cell] for example in update.values(source.node)])

    def term(n: int) -> Term:
        example = str(n + 1) * (update.size > 1)
        return known("h", example, shares[n]) * (known("x", example, inputs[n]) - q.weight(weight))

    pulls = shares * (inputs - update.old_weights[q.plan.position(weight)])
    pull = total("Σ<sub>n</sub> h<sub>n</sub>·(x<sub>n</sub> − w)", pulls, term)
    return (pull / known("N", "", update.size) if update.size > 1 else term(0)).noting(
        f"Kohonen's rule: h = exp(−d² / 2r²), d steps from the winner, with r = {radius.value:.3g}"
    )


def _widths(q: Signals, node_id: str, kind: RadialBasis) -> Array:
    return np.maximum(q.weights[q.graph[node_id].key("widths")] * kind.spread, NARROWEST)


def _sources(q: Signals, node_id: str) -> list[str]:
    return [link.source for link in q.graph.links_into[node_id]]


def _heard(q: Signals, node_id: str, feature: int) -> Unit:
    """The unit that gives one feature of the point that a node compares."""
    sources = _sources(q, node_id)
    starts = np.cumsum([0, *(q.outputs(source).size for source in sources)])
    number = int(np.searchsorted(starts, feature, "right")) - 1
    return q.unit_at(sources[number], feature - starts[number])
