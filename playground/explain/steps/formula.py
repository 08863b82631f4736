"""A unit's forward arithmetic in three short lines, for the hover."""

from typing import NamedTuple

import numpy as np

from playground.arrays import Array
from playground.document.document import Document
from playground.explain.spaces.plane import Ruler
from playground.explain.steps.reading import Reading
from playground.explain.wording import output_rulers
from playground.explain.worked.forward import forward_lines
from playground.explain.worked.quantities import Line, Signals, Unit
from playground.explain.worked.terms import WEIGHT, Term, as_plain_text, known, written
from playground.graph.model import WeightRef

DIGITS = 3


class Formula(NamedTuple):
    name: str
    activation: str
    steps: list[Line]  # the sum, the activation and, after dropout or a switch, what is sent on
    ruler: Ruler | None = None  # of an output whose target was standardised

    def lines(self) -> list[str]:
        """`y = step(0.5·a − 0.25)`, then the same with numbers, then the result."""
        summed = self.steps[0].term
        general, filled = (
            as_plain_text(each).replace("+ −", "− ").replace(" × ", "×")
            for each in (summed.symbols, summed.numbers(DIGITS))
        )
        total, output, *sent = (written(step.value, DIGITS) for step in self.steps)
        ending = f", sent on as {sent[0]}" if sent and sent[0] != output else ""
        if ruler := self.ruler:
            unscaled = f"× {written(ruler.deviation, 4)} + {written(ruler.mean, 4)}"
            answer = written(ruler.of(self.steps[-1].value), 4)
            ending += f", which {unscaled.replace('+ −', '− ')} is {answer} in your units"
        return [
            f"{self.name} = {self.activation}({general})",
            f"= {self.activation}({filled})",
            f"= {self.activation}({total}) = {output}{ending}",
        ]


class _Brief(Signals):
    """With no room for subscripts, a weight goes by its number and a signal by its unit's name."""

    index = ""

    def weight(self, weight: WeightRef, value: float | None = None, prefix: str = "") -> Term:
        text = super().weight(weight).numbers(DIGITS)
        return Term((text,), (text,), rank=WEIGHT)

    def term(self, kind: str, unit: Unit, example: int | None = None) -> Term:
        return known(self.name(unit), "", self.values(kind, unit.node)[0][unit.cell])


def formula_of(document: Document, node_id: str, number: int, example: Array) -> Formula:
    """For one unit of a `Neurons` node that can compute, and one input."""
    _, forward = next(document.model().passes(example[None]))
    q, unit = _Brief(Reading(forward, document.answering_weights), 0), Unit(node_id, (number,))
    with np.errstate(all="ignore"):
        steps = list(forward_lines(q, unit))
    activation = document.graph[node_id].activation.replace("_", " ")
    rulers = output_rulers(document).get(node_id)
    return Formula(q.name(unit), activation, steps, rulers[number] if rulers else None)
