"""A lesson's Markdown as HTML that is safe to show: no raw HTML, and nothing from outside it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from html import escape
from typing import TYPE_CHECKING

from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.dollarmath import dollarmath_plugin

from playground.course.actions import actions_in
from playground.course.pictures import checked
from playground.document.lesson import Lesson
from playground.errors import PlaygroundError

if TYPE_CHECKING:
    from playground.course.formulas import Formula

MOST_FIGURES, MOST_LATEX = 200, 6_000  # characters of LaTeX: about a second's work


@dataclass
class Page:
    html: str = ""  # the address of a link is its place in `links`; of an image, in `figures`
    links: list[str] = field(default_factory=list)
    figures: list["Formula | bytes"] = field(default_factory=list)  # bytes are a picture
    mistakes: list[str] = field(default_factory=list)  # about what is shown as plain words
    latex_read: int = 0  # characters


class _Markdown(MarkdownIt):
    def normalizeLink(self, url: str) -> str:
        return url  # links are actions, so `x1->y` must not be percent-encoded


def page_of(lesson: Lesson) -> Page:
    parser = _Markdown("commonmark", {"html": False}).enable("table").disable("autolink")
    if lesson.formulas:  # but not "$5 or $10"
        parser.use(
            dollarmath_plugin, allow_labels=False, allow_space=False, allow_digits=False,
            allow_blank_lines=False, double_inline=True,
        )  # fmt: skip
    page, blocks = Page(), parser.parse(lesson.markdown)
    for tokens in (block.children or [block] for block in blocks):
        _number_links(tokens, page)
        for token, following in zip(tokens, [*tokens[1:], None], strict=True):
            stop = ""  # it joins the formula, or a line could begin with it
            if token.type == "math_inline" and following and following.type == "text":
                rest = following.content.lstrip(".,;:?")
                stop, following.content = following.content.removesuffix(rest), rest
            if token.type == "image" or token.type.startswith("math_"):
                html = _figure(token, stop, lesson, page)
                token.content = f'<p align="center">{html}</p>' if token.block else html
                token.type = "html_inline"
    page.html = parser.renderer.render(blocks, parser.options, {})
    return page


def _number_links(tokens: Sequence[Token], page: Page) -> None:
    inert = False
    for token in tokens:
        if token.type == "link_open":
            link = str(token.attrs["href"])
            try:
                actions_in(link)
            except PlaygroundError as error:
                page.mistakes.append(str(error))
                token.hidden = inert = True
            else:
                token.attrs, inert = {"href": str(len(page.links))}, False
                page.links.append(link)
        elif token.type == "link_close":
            token.hidden = inert


def _figure(token: Token, stop: str, lesson: Lesson, page: Page) -> str:
    """The HTML for a formula or a picture, or for its text if it cannot be shown."""
    name, first = str(token.attrs.get("src")), len(page.figures)
    try:
        if first >= MOST_FIGURES:
            raise PlaygroundError(f"A lesson shows at most {MOST_FIGURES} formulas and pictures.")
        if token.type != "image":
            page.latex_read += len(token.content)
            if page.latex_read > MOST_LATEX:
                raise PlaygroundError(f"A lesson typesets at most {MOST_LATEX:,} characters.")
            from playground.course.formulas import pieces_of

            inline = token.type == "math_inline"
            pieces = pieces_of(token.content, inline)  # first alone: a stop would complete x^
            page.figures += pieces_of(rf"{token.content}\text{{{stop}}}", True) if stop else pieces
        elif name in lesson.pictures:
            page.figures.append(checked(name, lesson.pictures[name]))
        else:
            raise PlaygroundError(f"The lesson holds no picture called “{name}”.")
    except PlaygroundError as error:
        page.mistakes.append(str(error))
        return escape(token.markup + token.content + token.markup + stop)
    places, words = range(first, len(page.figures)), escape(token.content)
    images = (f'<img src="{place}" alt="{words}" align="middle">' for place in places)
    return "&nbsp;&nbsp;&nbsp; ".join(images)
