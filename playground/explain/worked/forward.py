"""A unit's sum and its output."""

from collections.abc import Iterator

from playground.explain.worked.formulas import ActivationFormula, LayerFormula, recorded
from playground.explain.worked.quantities import Line, Signals, Unit, lines_of


def forward_lines(q: Signals, unit: Unit) -> Iterator[Line]:
    if not q.plan.places[unit.node].stage:
        return
    layer, activation = recorded(q, LayerFormula, unit.node), q.term("activations", unit)
    yield from lines_of(q.term(layer.gives, unit), layer.forward(unit), "forward", unit)
    if layer.gives == "sums":
        formula = recorded(q, ActivationFormula, unit.node)
        term = formula.writer.definition(formula.result, q.cell(unit))
        yield from lines_of(activation, term, "forward", unit)
    if q.is_gated(unit.node):
        sent = (q.term("gates", unit) * activation).noting(_about_gate(q, unit))
        yield from lines_of(q.term("outputs", unit), sent, "forward", unit)


def _about_gate(q: Signals, unit: Unit) -> str:
    node = q.graph[unit.node]
    if unit.cell[0] in node.off or node.keep == 1:
        return "d is 0 for a unit that is switched off"
    fate = "kept" if q.term("gates", unit).pieces[0] else "dropped"
    if getattr(node.kind, "rescale", False):
        return f"{fate}; a kept unit has d = 1 / p, with keep probability p = {node.keep:g}"
    return f"{fate}; outside training d is the keep probability, p = {node.keep:g}"
