"""Formulas that are written once and read twice: in symbols, and with their numbers.

A term computes nothing. Its numbers, and the result beside it, all come from the engine.
"""

import html
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import reduce
from operator import add
from typing import NamedTuple

import numpy as np

from playground.arrays import Array
from playground.explain.steps.phases import PhaseKind
from playground.graph.model import Cell, WeightRef
from playground.numerals import ROUNDING_NOISE

SUM, PRODUCT, ATOM = range(3)  # how tightly a term binds
MOST_SPELLED, MOST_WRITTEN, LARGEST_WRITTEN = 3, 12, 4  # terms of a sum
_OPENINGS = ("(", "[", ", ", "|")  # a negative number needs no brackets after these


@dataclass(frozen=True)
class Term:
    symbols: str  # with <sub> and <sup>, as in HTML
    pieces: tuple[str | float, ...]  # the same with numbers, whose digits are chosen later
    binding: int = ATOM
    note: str = ""

    def __add__(self, other: "Term | float") -> "Term":
        return _joined(self, " + ", " + ", other, SUM, SUM)

    def __sub__(self, other: "Term | float") -> "Term":
        return _joined(self, " − ", " − ", other, SUM, PRODUCT)

    def __mul__(self, other: "Term | float") -> "Term":
        return _joined(self, "·", " × ", other, PRODUCT, PRODUCT)

    def __truediv__(self, other: "Term | float") -> "Term":
        return _joined(self, " / ", " / ", other, PRODUCT, ATOM)

    def __neg__(self) -> "Term":
        return self._bound(PRODUCT).between("−", "", PRODUCT)

    def squared(self) -> "Term":
        return self._bound(ATOM).between("", "²")

    def between(self, left: str, right: str, binding: int = ATOM) -> "Term":
        pieces = tuple(piece for piece in (left, *self.pieces, right) if piece != "")
        return Term(left + self.symbols + right, pieces, binding, self.note)

    def noting(self, note: str) -> "Term":
        return replace(self, note=note)

    def numbers(self, digits: int) -> str:
        around = ("(", *self.pieces, "")
        return "".join(
            piece if isinstance(piece, str) else _in_place(piece, digits, before, after)
            for before, piece, after in zip(around, self.pieces, around[2:], strict=False)
        )

    def _bound(self, binding: int) -> "Term":
        return self if self.binding >= binding else self.between("(", ")")


class Unit(NamedTuple):
    """One unit of a layer, or one cell of a map."""

    node: str
    cell: Cell


class Line(NamedTuple):
    """name = symbols = numbers = value"""

    name: str
    term: Term
    value: float
    phase: PhaseKind
    subject: Unit | WeightRef | None = None

    @classmethod
    def of(
        cls, result: Term, term: Term, phase: PhaseKind, subject: Unit | WeightRef | None = None
    ) -> "Line":
        return cls(result.symbols, term, float(result.pieces[0]), phase, subject)


def known(letter: str, owner: str, value: float, *, tiny: bool = False) -> Term:
    """A quantity that has a value. Unless it may be `tiny`, rounding noise counts as zero."""
    symbols = html.escape(letter) + (f"<sub>{html.escape(owner)}</sub>" if owner else "")
    return Term(symbols, (float(value) if tiny else denoised(value),))


def denoised(value: float) -> float:
    return float(value) if abs(value) >= ROUNDING_NOISE else 0.0


def constant(value: float) -> Term:
    text = written(value, 12)
    return Term(text, (text,), ATOM if value >= 0 else SUM)


def call(function: str, *arguments: Term | float) -> Term:
    listed = reduce(lambda a, b: _joined(a, ", ", ", ", b, SUM, SUM), map(_term, arguments))
    return listed.between(f"{function}(", ")")


def exp(power: Term) -> Term:
    return call("exp", power)


def holds(left: Term, relation: str, right: float) -> Term:
    sign = f" {html.escape(relation)} "
    bracket = _joined(left, sign, sign, right, SUM, SUM).between("[", "]")
    return bracket.noting("[…] is 1 if true, else 0")


def total(symbols: str, values: Array, term: Callable[[int], Term], spelled: bool = False) -> Term:
    """A sum whose terms have these values. Of a long one, only the largest are written out."""
    if not len(values):
        return constant(0)
    if len(values) <= MOST_WRITTEN:
        whole = reduce(add, map(term, range(len(values))))
        return whole if spelled or len(values) <= MOST_SPELLED else replace(whole, symbols=symbols)
    order = np.argsort(-np.abs(values), kind="stable")
    others = values[order[LARGEST_WRITTEN:]]
    rest = known(f"{len(others):,} more", "", others.sum(dtype=float))
    whole = reduce(add, map(term, order[:LARGEST_WRITTEN].tolist())) + rest
    note = f"the {LARGEST_WRITTEN} largest of {len(values):,} terms, then all the others together"
    return replace(whole, symbols=whole.symbols if spelled else symbols, note=note)


def written(value: float, digits: int) -> str:
    """`−0.3` or `1.5e−7`. Unlike `format_number`, it never takes a tiny value for zero."""
    number, _, power = f"{value + 0:.{digits}g}".partition("e")
    return (f"{number}e{int(power)}" if power else number).replace("-", "−")


def as_plain_text(markup: str) -> str:
    for tag, text in (("<sub>", "_"), ("</sub>", ""), ("<sup>", "^("), ("</sup>", ")")):
        markup = markup.replace(tag, text)
    return html.unescape(markup)


def _term(value: Term | float) -> Term:
    return value if isinstance(value, Term) else constant(value)


def _joined(
    left: Term, symbol: str, sign: str, other: Term | float, binding: int, right_binding: int
) -> Term:
    left, right = left._bound(binding), _term(other)._bound(right_binding)
    notes = dict.fromkeys(filter(None, (*left.note.split("; "), *right.note.split("; "))))
    pieces = (*left.pieces, sign, *right.pieces)
    return Term(left.symbols + symbol + right.symbols, pieces, binding, "; ".join(notes))


def _in_place(value: float, digits: int, before: str | float, after: str | float) -> str:
    text = written(value, digits)
    bare = value >= 0 or (str(before).endswith(_OPENINGS) and after != "²")
    return text if bare else f"({text})"
