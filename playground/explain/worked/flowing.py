"""What flows back into a unit from all that it feeds, term by term."""

from collections.abc import Iterator
from functools import reduce
from math import prod
from operator import add

import numpy as np

from playground.explain.worked.prototypes import bump_slopes
from playground.explain.worked.quantities import Quantities
from playground.explain.worked.terms import Term, Unit, call, constant, known, total
from playground.graph.model import Link, WeightRef
from playground.nn import layers as kinds

Windowed = kinds.Convolution | kinds.LocallyConnected | kinds.Pooling
Fed = tuple[Unit, WeightRef | None]  # a unit, and the weight on the way there if there is one
_WEIGHING = (
    kinds.Neurons, kinds.Convolution, kinds.LocallyConnected,
    kinds.Add, kinds.Dropout, kinds.Concatenate,
)  # fmt: skip


def flowing_back(q: Quantities, unit: Unit) -> Term:
    """The Δs of all that a unit feeds, each times the slope of the way there."""
    fed: list[Fed] = []
    others: list[Term] = []
    for link in q.graph.links_from[unit.node]:
        if link.target not in q.plan.places:
            continue
        if isinstance(q.graph[link.target].kind, _WEIGHING):
            fed += _fed_by(q, unit, link)
        else:
            others.append(_through(q, unit, link))
    return reduce(add, [_weighted(q, fed), *others] if fed or not others else others)


def _weighted(q: Quantities, fed: list[Fed]) -> Term:
    values = [
        q.deltas(target.node)[target.cell] * (q.weights[weight.key][weight.cell] if weight else 1)
        for target, weight in fed
    ]

    def term(k: int) -> Term:
        target, weight = fed[k]
        return q.weight(weight) * q.delta(target) if weight else q.delta(target)

    return total("Σ<sub>k</sub> w<sub>k</sub>·Δ<sub>k</sub>", np.array(values), term)


def _fed_by(q: Quantities, unit: Unit, link: Link) -> list[Fed]:
    node, (channel, *place) = q.graph[link.target], unit.cell
    if slot := q.plan.slots.get(link.key):
        return [
            (target, WeightRef(link.key, unit.cell + target.cell))
            for target in q.units(link.target)
            if slot.exists is None or slot.exists[unit.cell + target.cell]
        ]
    if isinstance(node.kind, kinds.Convolution | kinds.LocallyConnected):
        fed, places = list[Fed](), list(_windows_over(unit, node.kind, q.plan.shapes[node.id]))
        for number in range(q.plan.shapes[node.id][0]):
            if channel in (seen := q.channels_seen(node.id, number)):
                for cell, tap in places:
                    target = Unit(node.id, (number, *cell))
                    own = (*q.own_part(*target), seen.index(channel), *tap)
                    fed.append((target, WeightRef(q.filters_key(node.id), own)))
        return fed
    if isinstance(node.kind, kinds.Concatenate):
        joined = q.graph.links_into[link.target]
        channel += sum(q.plan.shapes[each.source][0] for each in joined[: joined.index(link)])
    return [(Unit(link.target, (channel, *place)), None)]


def _windows_over(
    unit: Unit, kind: Windowed, shape: tuple[int, ...]
) -> Iterator[tuple[tuple[int, int], tuple[int, int]]]:
    """The row and column of each window that covers a cell, and the cell's place in it."""
    rows, columns = (
        [
            (window, tap)
            for window in range(windows)
            if 0 <= (tap := place + kind.padding - window * kind.stride) < kind.size
        ]
        for place, windows in zip(unit.cell[1:], shape[1:], strict=True)
    )
    return (((row, column), (down, across)) for row, down in rows for column, across in columns)


def _through(q: Quantities, unit: Unit, link: Link) -> Term:
    """For the kinds whose slope is no weight."""
    kind, target = q.graph[link.target].kind, Unit(link.target, unit.cell)
    match kind:
        case kinds.Pooling():
            return _unpooled(q, unit, link.target, kind)
        case kinds.GlobalPooling():
            whole = q.unit_at(link.target, unit.cell[0])
            return q.delta(whole) / prod(q.plan.shapes[unit.node][1:])
        case kinds.BatchNorm():
            return _through_batch_norm(q, target)
        case kinds.ResponseNorm():
            return _through_response_norm(q, unit, target, kind)
        case kinds.RadialBasis():
            return bump_slopes(q, unit, link.target, kind)
        case kinds.Feature(function="square"):
            return constant(2) * q.output(unit) * q.delta(target)
        case kinds.Feature(function="sine"):
            return call("cos", q.output(unit)) * q.delta(target)
        case kinds.Feature():
            other = next(each for each in q.graph.links_into[link.target] if each != link)
            return q.output(Unit(other.source, unit.cell)) * q.delta(target)
    return constant(0).noting(f"no gradient passes {q.graph[link.target].name}")


def _unpooled(q: Quantities, unit: Unit, node_id: str, kind: kinds.Pooling) -> Term:
    channel, places = unit.cell[0], _windows_over(unit, kind, q.plan.shapes[node_id])
    pools = [Unit(node_id, (channel, *cell)) for cell, _ in places]
    deltas = np.array([q.deltas(node_id)[pool.cell] for pool in pools])
    if kind.method != "max":
        return total("Σ Δ", deltas, lambda k: q.delta(pools[k])) / kind.size**2

    def wins(pool: Unit) -> bool:
        window = (seen for seen, _ in q.window(pool, range(channel, channel + 1)))
        return max(window, key=lambda seen: q.outputs(seen.node)[seen.cell]) == unit

    won = np.array([wins(pool) for pool in pools], float)
    return total(
        "Σ<sub>k</sub> m<sub>k</sub>·Δ<sub>k</sub>",
        won * deltas,
        lambda k: known("m", q.name(pools[k]), won[k]) * q.delta(pools[k]),
    ).noting("m is 1 if this cell is the first of the largest in that window, else 0")


def _through_batch_norm(q: Quantities, target: Unit) -> Term:
    update, (node, (channel, *_)) = q.update, target
    (_, deviations, from_batch), delta = update.deviations(node), q.delta(target)
    scale = q.weight(WeightRef(q.graph[node].key("scale"), (channel,)))
    slope = scale / known("σ", "", deviations[channel].item())
    if not from_batch:
        return (slope * delta).noting("σ = √(variance + ε)")
    deltas, standard = update.deltas(node)[:, channel], update.standardised(node)
    own = known("z", q.name(target), standard[q.example][target.cell])
    mean = known("mean(Δ)", "", deltas.mean())
    tilt = known("mean(Δ·z)", "", (deltas * standard[:, channel]).mean())
    return (slope * (delta - mean - own * tilt)).noting(
        "σ = √(variance + ε), and the means are over the batch, which each input also moves"
    )


def _through_response_norm(
    q: Quantities, unit: Unit, target: Unit, kind: kinds.ResponseNorm
) -> Term:
    rivals, squares = q.neighbours(target, kind.size), q.outputs(unit.node) ** 2
    maps = np.arange(len(squares))
    nearby = np.tensordot(np.abs(maps - maps[:, None]) <= kind.size // 2, squares, 1)
    divisors = kind.offset + kind.alpha * nearby / kind.size

    def divisor(each: Unit) -> Term:
        return known("D", q.name(each), divisors[each.cell])

    shares = q.deltas(target.node) * q.sums(target.node) / divisors
    damping = total(
        "Σ<sub>k</sub> Δ<sub>k</sub>·a<sub>k</sub> / D<sub>k</sub>",
        np.array([shares[each.cell] for each in rivals]),
        lambda k: q.delta(rivals[k]) * q.activation(rivals[k]) / divisor(rivals[k]),
    )
    direct = q.delta(target) / divisor(target).between("", f"<sup>{kind.beta:g}</sup>")
    factor = constant(2) * kind.alpha * kind.beta / kind.size
    return (direct - factor * q.output(unit) * damping).noting(
        "D is the bracket that the forward formula divides by"
    )
