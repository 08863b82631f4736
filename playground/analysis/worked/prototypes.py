"""The arithmetic of radial basis units and of Kohonen maps."""

import numpy as np

from playground.analysis.worked.quantities import Quantities
from playground.analysis.worked.terms import Term, Unit, call, constant, known, total
from playground.graph.kinds import KohonenMap, RadialBasis
from playground.graph.model import WeightRef
from playground.nn.prototypes import NARROWEST, grid_places, neighbourhood, shrunk_radius


def bump(q: Quantities, unit: Unit, kind: RadialBasis) -> Term:
    node, weights = q.graph[unit.node], q.update.before.weights
    centre = weights[node.key("centres")][unit.cell]
    point = np.concatenate([q.outputs(source).ravel() for source in _sources(q, unit.node)])

    def term(k: int) -> Term:
        return (q.output(_heard(q, unit.node, k)) - known("c", str(k + 1), centre[k])).squared()

    distance = total("Σ<sub>i</sub> (x<sub>i</sub> − c<sub>i</sub>)²", (point - centre) ** 2, term)
    width = max(weights[node.key("widths")][unit.cell] * kind.spread, NARROWEST)
    return call("exp", -distance / (constant(2) * known("σ", "", width).squared()))


def victory(q: Quantities, unit: Unit) -> Term:
    winner = Unit(unit.node, (int(q.sums(unit.node).argmax()),))
    note = f"1 for the unit whose prototype is nearest to the input, here {q.name(winner)}"
    return constant(int(unit == winner)).noting(note)


def neighbourhood_pull(q: Quantities, weight: WeightRef, kind: KohonenMap) -> Term:
    """h (x − w), averaged over the batch."""
    node, (unit, feature), update = q.owner(weight).node, weight.cell, q.update
    progress = update.before.weights[q.graph[node].key("progress")].item()
    radius = shrunk_radius(kind.first_radius, kind.last_radius, progress)
    winners = update.sums(node).argmax(axis=1)
    shares = neighbourhood(grid_places(kind.rows, kind.columns), winners, radius)[unit]
    source = _heard(q, node, feature)
    inputs = np.array([example[source.cell] for example in update.values(source.node)])

    def term(n: int) -> Term:
        example = str(n + 1) * (update.size > 1)
        return known("h", example, shares[n]) * (known("x", example, inputs[n]) - q.weight(weight))

    pulls = shares * (inputs - update.old_weights[q.plan.position(weight)])
    pull = total("Σ<sub>n</sub> h<sub>n</sub>·(x<sub>n</sub> − w)", pulls, term)
    return (pull / known("N", "", update.size) if update.size > 1 else term(0)).noting(
        f"Kohonen's rule: h = exp(−d² / 2r²), d steps from the winner, with r = {radius:.3g}"
    )


def _sources(q: Quantities, node_id: str) -> list[str]:
    return [link.source for link in q.graph.links_into[node_id]]


def _heard(q: Quantities, node_id: str, feature: int) -> Unit:
    """The unit that gives one feature of the point that a node compares."""
    sources = _sources(q, node_id)
    starts = np.cumsum([0, *(q.outputs(source).size for source in sources)])
    number = int(np.searchsorted(starts, feature, "right")) - 1
    return q.unit_at(sources[number], feature - starts[number])
