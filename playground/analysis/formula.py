"""A unit's weighted sum and output, written out with the numbers filled in."""

from typing import NamedTuple

import numpy as np

from playground.document.document import Document
from playground.graph.model import Node
from playground.graph.names import unit_name
from playground.nn.arrays import PAPER_ZERO, Array
from playground.numerals import format_number

MOST_TERMS = 8


class Term(NamedTuple):
    source: str
    weight: float
    value: float


class Formula(NamedTuple):
    name: str
    activation: str
    terms: list[Term]  # of a unit with many links, only those that add or take away most
    omitted: int
    bias: float | None
    sum: float
    output: float  # of the activation function
    sent: float  # differs where dropout scales the output, or the unit is switched off

    def lines(self, digits: int = 3) -> list[str]:
        """`y = step(0.5·a − 0.25)`, then the same with numbers, then the result."""

        def text(value: float) -> str:
            return format_number(value, digits).replace("-", "−")

        def applied(factors: list[str]) -> str:
            weights = [term.weight for term in self.terms]
            parts = [text(w) + factor for w, factor in zip(weights, factors, strict=True)]
            parts += [f"{self.omitted:,} more"] * bool(self.omitted)
            parts += [] if self.bias is None else [text(self.bias)]
            return f"{self.activation}({' + '.join(parts).replace('+ −', '− ') or 0})"

        values = [text(term.value) for term in self.terms]
        result = f"= {self.activation}({text(self.sum)}) = {text(self.output)}"
        return [
            f"{self.name} = {applied([f'·{term.source}' for term in self.terms])}",
            f"= {applied([f'×({value})' if '−' in value else f'×{value}' for value in values])}",
            result if self.sent == self.output else f"{result}, sent on as {text(self.sent)}",
        ]


def formula_of(document: Document, node_id: str, unit: int, example: Array) -> Formula:
    """For one unit of a `Neurons` node that can compute, and one input."""
    node, weights = document.graph[node_id], document.answering_weights
    _, forward = next(document.model().passes(example[None]))
    heard = {
        link.source: forward.read(link.source)[0]
        for link in document.graph.links_into[node_id]
        if link.key in document.plan.slots
    }
    terms, total = _terms(document, node, unit, heard)
    sums, outputs, sent = (
        forward.read(node_id, quantity)[0, unit] for quantity in ("sums", "activations", "outputs")
    )
    bias = node.key("bias")
    return Formula(
        unit_name(document.graph, node_id, (unit,)),
        node.activation.replace("_", " "),
        terms,
        total - len(terms),
        float(weights[bias][unit]) if bias in document.plan.slots else None,
        0.0 if abs(sums) <= PAPER_ZERO[sums.dtype] else float(sums),
        float(outputs),
        float(sent),
    )


def _terms(
    document: Document, node: Node, unit: int, heard: dict[str, Array]
) -> tuple[list[Term], int]:
    """The largest terms in the order of their links, and how many terms there are."""
    terms, total = [], 0
    for source, values in heard.items():
        slot = document.plan.slots[f"{source}->{node.id}"]
        weights = slot.view(document.answering_weights.vector)[..., unit]
        exists = np.ones(values.shape, bool) if slot.exists is None else slot.exists[..., unit]
        cells = np.argwhere(exists)
        total += len(cells)
        for cell in map(tuple, cells[_largest(weights[exists] * values[exists])].tolist()):
            name = unit_name(document.graph, source, cell)
            terms.append(Term(name, float(weights[cell]), float(values[cell])))
    kept = _largest(np.array([term.weight * term.value for term in terms]))
    return [terms[number] for number in kept], total


def _largest(products: Array) -> Array:
    return np.sort(np.argsort(-np.abs(products), kind="stable")[:MOST_TERMS])
