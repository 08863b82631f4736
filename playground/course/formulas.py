"""LaTeX as outlines that can be drawn at any size. Importing this reads a font, so it waits."""

import re
import warnings
from functools import lru_cache
from typing import NamedTuple

from playground.errors import PlaygroundError

with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
    from ziamath.config import config
    from ziamath.zmath import Latex

LONGEST_FORMULA = 500  # characters
SIZE = 15  # pixels: its small letters are as tall as the text's, and an index is above 10
config.svg2 = False  # Qt reads the older SVG only
config.minsizefraction = 0.7 * SIZE / config.math.fontsize


class Formula(NamedTuple):
    svg: str  # in black
    width: float
    height: float
    ascent: float  # how much of the height is above the baseline


def pieces_of(latex: str, inline: bool) -> list[Formula]:
    """Formulas that a comma and a \\quad set side by side can go on separate lines if need be."""
    if len(latex) > LONGEST_FORMULA:
        raise PlaygroundError(f"A formula of over {LONGEST_FORMULA} characters cannot be typeset.")
    pieces = re.split(r"(?<=,)\s*\\q?quad\b", latex)
    if re.search(r"\\(begin|left)\b", latex) or any(p.count("{") != p.count("}") for p in pieces):
        pieces = [latex]
    return [_typeset(piece.strip(), inline) for piece in pieces]


@lru_cache(maxsize=512)
def _typeset(latex: str, inline: bool) -> Formula:
    refusal = f"The formula “{latex[:40]}” cannot be typeset"
    if re.search(r"\\(def|(re)?new(command|environment)|Declare)", latex):
        raise PlaygroundError(f"{refusal}: it defines commands of its own.")
    try:
        # As a letter, ∂ stands close to its variable.
        formula = Latex(latex.replace(r"\partial", "{𝜕}"), size=SIZE, inline=inline)
        _, top, width, height = map(float, formula.svgxml().attrib["viewBox"].split())
    except Exception as error:  # its parser has no one class of error
        raise PlaygroundError(f"{refusal}: a brace or an argument is wrong.") from error
    if unknown := re.search(r"\\[a-zA-Z]+", " ".join(formula.mathml.itertext())):
        raise PlaygroundError(f"{refusal}: {unknown[0]} is unknown.")
    if not (0 < width < 200 * SIZE and 0 < height < 50 * SIZE):
        raise PlaygroundError(f"{refusal}: it would not fit a page.")
    return Formula(formula.svg(), width, height, -top)
