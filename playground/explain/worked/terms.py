"""Formulas that are written once and read twice: in symbols, and with their numbers.

They tidy themselves as a hand would: no × 1, no + 0, constants first and Δs last.
"""

import html
import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from operator import attrgetter

import numpy as np
from msgspec import Struct
from msgspec.structs import replace

from playground.arrays import Array
from playground.numerals import ROUNDING_NOISE

SUM, PRODUCT, ATOM = range(3)  # how tightly a term binds
RATE, WEIGHT, SIGNAL, DELTA = range(4)  # the order of the factors of a product
MOST_SPELLED, MOST_WRITTEN, LARGEST_WRITTEN = 3, 12, 4  # terms of a sum
_OPENINGS = ("(", "[", ", ", "|", "<sup>")  # a negative number needs no brackets after these
Text = tuple[str, ...]
Step = tuple["Term", Callable[[], "Term"]]  # a name, and a way to write its definition


class Name(Struct, frozen=True):
    text: str  # with <sub> and <sup>, as in HTML
    letter: str  # what it is called under a Σ


class Product(Struct, frozen=True):
    """top × above / (bottom × below)"""

    top: float
    above: tuple["Term", ...] = ()
    bottom: float = 1
    below: tuple["Term", ...] = ()


class Term(Struct, frozen=True):
    words: tuple[str | Name, ...]
    pieces: tuple[str | float, ...]  # the same with numbers, whose digits are chosen later
    binding: int = ATOM
    rank: int = SIGNAL
    notes: tuple[str, ...] = ()
    steps: tuple[Step, ...] = ()  # the names in it that deserve a line of their own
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
        product = self.product
        return product.top if product and not (product.above or product.below) else None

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
        left, right = self.number, other.number
        if left is not None and right is not None:
            return constant(left + right)
        if 0 in (left, right):
            return other if left == 0 else self
        if other._factors.top > 0 or (other.rank == DELTA and other.symbols[0] != "−"):
            return filled("{} + {}", self, other, binding=SUM)
        whole = filled("{} − {}", self, (-other).bound(PRODUCT), binding=SUM)
        return replace(whole, difference=(self, -other) if left is None else None)

    def __sub__(self, other: "Term") -> "Term":
        return self + -other

    def __neg__(self) -> "Term":
        return constant(-1) * self

    def __mul__(self, other: "Term") -> "Term":
        if self.number == 1:
            return other
        return _times(self._factors, other._factors)

    def __truediv__(self, other: "Term") -> "Term":
        by = other._factors
        sign = -1 if by.top < 0 else 1
        return _times(self._factors, Product(sign * by.bottom, by.below, sign * by.top, by.above))

    def bound(self, binding: int) -> "Term":
        return self if self.binding >= binding else filled("({})", self)

    @property
    def _factors(self) -> Product:
        return self.product or Product(1, (self,))


def known(letter: str, owner: str, value: float, rank: int = SIGNAL, tiny: bool = False) -> Term:
    """A quantity that has a value. Unless it may be `tiny`, rounding noise counts as zero."""
    return Term((name_of(letter, owner),), (float(value) if tiny else denoised(value),), rank=rank)


@lru_cache(maxsize=1024)
def name_of(letter: str, owner: str = "") -> Name:
    letter = html.escape(letter)
    return Name(letter + (f"<sub>{html.escape(owner)}</sub>" if owner else ""), letter)


@lru_cache(maxsize=256)
def constant(value: float) -> Term:
    exact = float(f"{value:.7g}") == float(f"{value:.14g}")
    text, binding = written(value, 7 if exact else 4), ATOM if value >= 0 else SUM
    return Term((text,), (text if exact else float(value),), binding, product=Product(value))


def filled(pattern: str, *terms: Term, binding: int = ATOM) -> Term:
    """A pattern such as `max({}, {})`, with terms in its gaps."""
    first, gaps = _gaps(pattern)
    words: tuple[str | Name, ...] = first
    pieces: tuple[str | float, ...] = first
    notes: Text = ()
    steps: tuple[Step, ...] = ()
    rank = SIGNAL
    for number, in_symbols, in_numbers in gaps:
        term = terms[number]
        words, pieces = words + term.words + in_symbols, pieces + term.pieces + in_numbers
        rank, notes, steps = max(rank, term.rank), notes + term.notes, steps + term.steps
    return Term(words, pieces, binding, rank, notes, steps)


@lru_cache(maxsize=256)
def _gaps(pattern: str) -> tuple[Text, list[tuple[int, Text, Text]]]:
    """Its opening, then for each gap its term's number and what follows, in symbols and numbers."""
    parts = re.split(r"\{(\d*)\}", pattern)
    first, *texts = ((text,) if text else () for text in parts[::2])
    return first, [
        (int(gap or number), text, (" × ",) if text == ("·",) else text)
        for number, (gap, text) in enumerate(zip(parts[1::2], texts, strict=True))
    ]


def total(values: Array, term: Callable[[int], Term], index: str) -> Term:
    """A sum whose terms have these values. Of a long one, only the largest are written out.

    Without a letter for its index, it names its terms rather than being a Σ.
    """
    if len(values) <= 1:
        return term(0) if len(values) else constant(0)
    long = len(values) > MOST_WRITTEN
    order = largest(np.abs(values), LARGEST_WRITTEN) if long else range(len(values))
    terms = [term(k) for k in order]
    terms = [each for each in terms if each.number != 0]
    whole = sum(terms, constant(0))
    if long:
        others = np.delete(values, order)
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


def largest(sizes: Sequence[float] | Array, most: int) -> list[int]:
    """The places of the largest few, the very largest first."""
    left, places = np.array(sizes, float), []
    for _ in range(min(most, len(left))):
        places.append(int(left.argmax()))
        left[places[-1]] = -1
    return places


def typical(terms: Sequence[Term], index: str) -> Term:
    """What some terms have in common: the names that vary among them get the index."""
    first = max(terms, key=lambda term: len(term.words))
    alike = [term.words for term in terms if len(term.words) == len(first.words)]
    words = tuple(
        f"{same[0].letter}<sub>{index}</sub>"
        if isinstance(same[0], Name) and len({*same}) > 1
        else same[0]
        for same in zip(*alike, strict=True)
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
    if top == bottom == len(above) == 1 and not below:
        return above[0]
    for k, factor in enumerate(above):
        if top < 0 and (pair := factor.difference):  # −(a − b) is b − a
            above[k], top = pair[1] - pair[0], -top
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
    bound = [factor.bound(PRODUCT) for factor in factors]
    return filled("·".join(["{}"] * len(factors)), *bound, binding=PRODUCT)


def _in_place(value: float, digits: int, before: str | float, after: str | float) -> str:
    text = written(value, digits)
    bare = value >= 0 or (str(before).endswith(_OPENINGS) and after not in ("²", "<sup>"))
    return text if bare else f"({text})"
