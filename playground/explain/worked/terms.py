"""Formulas that are written once and read twice: in symbols, and with their numbers.

They tidy themselves as a hand would: no × 1, no + 0, constants first and Δs last.
"""

import html
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from playground.arrays import Array
from playground.numerals import ROUNDING_NOISE

SUM, PRODUCT, ATOM = range(3)  # how tightly a term binds
RATE, WEIGHT, SIGNAL, DELTA = range(4)  # the order of the factors of a product
MOST_SPELLED, MOST_WRITTEN, LARGEST_WRITTEN = 3, 12, 4  # terms of a sum
_OPENINGS = ("(", "[", ", ", "|", "<sup>")  # a negative number needs no brackets after these


class Name(NamedTuple):
    text: str  # with <sub> and <sup>, as in HTML
    letter: str  # what it is called under a Σ


class Product(NamedTuple):
    """top × above / (bottom × below)"""

    top: float
    above: tuple["Term", ...] = ()
    bottom: float = 1
    below: tuple["Term", ...] = ()


@dataclass(frozen=True)
class Term:
    words: tuple[str | Name, ...]
    pieces: tuple[str | float, ...]  # the same with numbers, whose digits are chosen later
    binding: int = ATOM
    rank: int = SIGNAL
    notes: tuple[str, ...] = ()
    # The names in it that deserve a line of their own, each with a way to write that line.
    steps: tuple[tuple["Term", Callable[[], "Term"]], ...] = ()
    product: Product | None = None  # if it is one, or a constant
    difference: tuple["Term", "Term"] | None = None  # if it is one

    @property
    def symbols(self) -> str:
        return "".join(word if isinstance(word, str) else word.text for word in self.words)

    @property
    def note(self) -> str:
        return "; ".join(dict.fromkeys(self.notes))

    @property
    def number(self) -> float | None:
        """Its value, if it is a constant."""
        top, above, _, below = self._factors
        return None if above or below else top

    def numbers(self, digits: int) -> str:
        around = ("(", *self.pieces, "")
        return "".join(
            piece if isinstance(piece, str) else _in_place(piece, digits, before, after)
            for before, piece, after in zip(around, self.pieces, around[2:], strict=False)
        )

    def noting(self, note: str) -> "Term":
        """With just this note."""
        return replace(self, notes=(note,))

    def __add__(self, other: "Term") -> "Term":
        if self.number is not None and other.number is not None:
            return constant(self.number + other.number)
        if 0 in (self.number, other.number):
            return other if self.number == 0 else self
        if other._factors.top > 0 or (other.rank == DELTA and other.symbols[0] != "−"):
            return filled("{} + {}", self, other, binding=SUM)
        whole = filled("{} − {}", self, (-other).bound(PRODUCT), binding=SUM)
        return replace(whole, difference=(self, -other) if self.number is None else None)

    def __sub__(self, other: "Term") -> "Term":
        return self + -other

    def __neg__(self) -> "Term":
        return constant(-1) * self

    def __mul__(self, other: "Term") -> "Term":
        if self.number == 1:
            return other
        return _times(self._factors, other._factors)

    def __truediv__(self, other: "Term") -> "Term":
        top, above, bottom, below = other._factors
        sign = -1 if top < 0 else 1
        return _times(self._factors, Product(sign * bottom, below, sign * top, above))

    def bound(self, binding: int) -> "Term":
        return self if self.binding >= binding else filled("({})", self)

    @property
    def _factors(self) -> Product:
        return self.product or Product(1, (self,))


def known(letter: str, owner: str, value: float, rank: int = SIGNAL, tiny: bool = False) -> Term:
    """A quantity that has a value. Unless it may be `tiny`, rounding noise counts as zero."""
    letter = html.escape(letter)
    name = Name(letter + (f"<sub>{html.escape(owner)}</sub>" if owner else ""), letter)
    return Term((name,), (float(value) if tiny else denoised(value),), rank=rank)


@lru_cache(maxsize=256)
def constant(value: float) -> Term:
    exact = float(f"{value:.7g}") == float(f"{value:.14g}")
    text, binding = written(value, 7 if exact else 4), ATOM if value >= 0 else SUM
    return Term((text,), (text if exact else float(value),), binding, product=Product(value))


def filled(pattern: str, *terms: Term, binding: int = ATOM) -> Term:
    """A pattern such as `max({}, {})`, with terms in its gaps."""
    words: list[str | Name] = []
    pieces: list[str | float] = []
    for number, text in enumerate(re.split(r"\{(\d*)\}", pattern)):
        if number % 2:
            term = terms[int(text or number // 2)]
            words += term.words
            pieces += term.pieces
        elif text:
            words.append(text)
            pieces.append(" × " if text == "·" else text)
    rank = max([SIGNAL, *(term.rank for term in terms)])
    notes = tuple(note for term in terms for note in term.notes)
    steps = tuple(step for term in terms for step in term.steps)
    return Term(tuple(words), tuple(pieces), binding, rank, notes, steps)


def total(values: Array, term: Callable[[int], Term], index: str) -> Term:
    """A sum whose terms have these values. Of a long one, only the largest are written out.

    Without a letter for its index, it names its terms rather than being a Σ.
    """
    if len(values) <= 1:
        return term(0) if len(values) else constant(0)
    long = len(values) > MOST_WRITTEN
    order = np.argsort(-np.abs(values), kind="stable") if long else np.arange(len(values))
    terms = [term(k) for k in order[: LARGEST_WRITTEN if long else None].tolist()]
    terms = [each for each in terms if each.number != 0]
    whole = sum(terms, constant(0))
    if long:
        others = values[order[LARGEST_WRITTEN:]]
        whole += known(f"{len(others):,} more", "", others.sum(dtype=float))
        note = (
            f"the {LARGEST_WRITTEN} largest of {len(values):,} terms, then all the others together"
        )
        whole = replace(whole, notes=(*whole.notes, note))
        terms += [term(0), term(len(values) - 1)]
    if index and (long or len(terms) > MOST_SPELLED) and whole.number is None:
        words = (f"Σ<sub>{index}</sub> ", *typical(terms, index).bound(PRODUCT).words)
        whole = replace(whole, words=words, product=None, difference=None)
    return replace(whole, steps=())


def typical(terms: Sequence[Term], index: str) -> Term:
    """What some terms have in common: the names that vary among them get the index."""
    first = max(terms, key=lambda term: len(term.words))
    alike = [term.words for term in terms if len(term.words) == len(first.words)]
    words = tuple(
        f"{word.letter}<sub>{index}</sub>"
        if isinstance(word, Name) and len({*others}) > 1
        else word
        for word, *others in zip(first.words, *alike, strict=True)
    )
    return replace(first, words=words)


def denoised(value: float) -> float:
    return float(value) if abs(value) >= ROUNDING_NOISE else 0.0


def written(value: float, digits: int) -> str:
    """`−0.3` or `1.5e−7`. Unlike `format_number`, it never takes a tiny value for zero."""
    number, _, power = f"{value + 0:.{digits}g}".partition("e")
    return (f"{number}e{int(power)}" if power else number).replace("-", "−")


def as_plain_text(markup: str) -> str:
    for tag, text in (("<sub>", "_"), ("</sub>", ""), ("<sup>", "^("), ("</sup>", ")")):
        markup = markup.replace(tag, text)
    return html.unescape(markup)


def _times(left: Product, right: Product) -> Term:
    top, bottom = left.top * right.top, left.bottom * right.bottom
    above, below = (
        sorted(left.above + right.above, key=attrgetter("rank")),
        left.below + right.below,
    )
    if bottom and (not (above or below) or (top / bottom).is_integer()):
        top, bottom = top / bottom, 1
    if not top or (bottom and not (above or below)):
        return constant(top)
    product = Product(top, tuple(above), bottom, below)
    if product == (1, (*above[:1],), 1, ()):
        return above[0]
    turned = next((k for k, each in enumerate(above) if top < 0 and each.difference), None)
    if turned is not None and (pair := above[turned].difference):  # −(a − b) is b − a
        above[turned], top = pair[1] - pair[0], -top
    whole = _chain(abs(top), above)
    if below or bottom != 1:
        divisor = _chain(bottom, below).bound(ATOM)
        whole = filled("{} / {}", whole.bound(PRODUCT), divisor, binding=PRODUCT)
    if top < 0:
        whole = filled("−{}", whole.bound(PRODUCT), binding=PRODUCT)
    return replace(whole, product=product)


def _chain(number: float, factors: Sequence[Term]) -> Term:
    if number != 1 or not factors:
        factors = [constant(number), *factors]
    if len(factors) == 1:
        return factors[0]
    bound = (factor.bound(PRODUCT) for factor in factors)
    return filled("·".join(["{}"] * len(factors)), *bound, binding=PRODUCT)


def _in_place(value: float, digits: int, before: str | float, after: str | float) -> str:
    text = written(value, digits)
    bare = value >= 0 or (str(before).endswith(_OPENINGS) and after not in ("²", "<sup>"))
    return text if bare else f"({text})"
