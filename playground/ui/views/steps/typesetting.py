"""Lines of arithmetic as rich text: the name, then the symbols, then the numbers."""

import html
import re
from collections.abc import Sequence

from playground.explain.steps.phases import Moment
from playground.explain.worked.quantities import Line
from playground.explain.worked.story import has_happened
from playground.explain.worked.terms import Term, written
from playground.ui.theme import theme

_PHASE_WORDS = {
    "example": "Example", "forward": "Forward", "loss": "Loss", "backward": "Back",
    "update": "Update",
}  # fmt: skip
MOST_NAMED = 3
LONGEST_UNBROKEN = 32  # characters
_BREAKS = (r" (?=[+−/] )|(?<=,) ", r" (?=× )")  # the spaces between terms, then between factors
_JOINERS = str.maketrans({" ": "\N{NO-BREAK SPACE}"} | {c: c + "\N{WORD JOINER}" for c in "-–?!|"})


def lines_html(lines: Sequence[Line], moment: Moment | None, digits: int, all_numbers: bool) -> str:
    """What has yet to happen has only its symbols, unless `all_numbers` are wanted.

    Each name is a link to the number of its line.
    """
    look, rows = theme(), []
    for number, line in enumerate(lines):
        happened = moment is not None and has_happened(line, moment)
        done, new = happened or all_numbers, happened and moment and line.phase == moment.phase.kind
        colour = look.accent if new else look.text if done else look.muted
        name = f'<span style="color:{colour}; font-weight:600">{line.name}</span>'
        if line.subject:
            name = f'<a href="{number}" style="text-decoration:none">{name}</a>'
        symbols = line.term.symbols
        sides = [f'<span style="color:{look.muted}">{_unbroken(_whole_names(line.term))}</span>']
        if done:
            value, numbers = written(line.value, digits), line.term.numbers(digits)
            if numbers == symbols:
                sides = []
            if numbers != value:
                sides.append(_unbroken(numbers))
            sides.append(f'<span style="color:{colour}; font-weight:600">{value}</span>')
        note = html.escape(line.term.note) if done or "→" not in line.term.note else ""
        note = note.replace(" → ", "&nbsp;→&nbsp;")
        rows.append(
            f'<tr><td align="right" style="white-space:nowrap">{name} =&nbsp;</td>'
            f'<td width="100%">{" =&nbsp;".join(sides)}{_small(note)}</td></tr>'
        )
    return f'<table cellspacing="0" cellpadding="1">{"".join(rows)}</table>'


def footnote_html(text: str) -> str:
    return text and f'<div style="color:{theme().muted}; font-size:small">{html.escape(text)}</div>'


def phases_html(moment: Moment | None) -> str:
    """`Example › Forward › Loss › Back › Update`, with the phase under way picked out."""
    if moment is None:
        return ""
    look, graph, parts = theme(), moment.update.plan.graph, []
    for kind in dict.fromkeys(phase.kind for phase in moment.phases):
        word = _PHASE_WORDS[kind]
        if kind != moment.phase.kind:
            parts.append(word)
            continue
        if kind in ("forward", "backward"):
            names = [graph[node].name for node in moment.phase.nodes]
            word += " " + (", ".join(names) if len(names) < MOST_NAMED else f"{names[0]}…")[:14]
        parts.append(
            f'<span style="color:{look.accent}; font-weight:600">{html.escape(word)}</span>'
        )
    return f'<span style="color:{look.muted}">{" › ".join(parts)}</span>'


def _whole_names(term: Term) -> str:
    """A user's name may hold spaces and dashes, where a line could otherwise end."""
    return "".join(
        word if isinstance(word, str) else word.text.translate(_JOINERS) for word in term.words
    )


def _unbroken(formula: str, breaks: Sequence[str] = _BREAKS) -> str:
    """Lines break before an equals sign or, in a long formula, at its loosest joints."""
    if not breaks or len(formula) <= LONGEST_UNBROKEN:
        return formula.replace(" ", "\N{NO-BREAK SPACE}")
    return " ".join([_unbroken(part, breaks[1:]) for part in re.split(breaks[0], formula)])


def _small(markup: str) -> str:
    return (
        markup
        and f' &nbsp;&nbsp;<span style="color:{theme().muted}; font-size:small">{markup}</span>'
    )
