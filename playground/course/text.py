"""A lesson's Markdown as HTML that is safe to show: no raw HTML, no images, no outside links."""

from typing import NamedTuple

from markdown_it import MarkdownIt

from playground.course.actions import actions_in
from playground.errors import PlaygroundError


class Page(NamedTuple):
    html: str  # the address of each link is its place in `links`
    links: list[str]
    mistakes: list[str]  # about the links that are shown as plain words


class _Markdown(MarkdownIt):
    def normalizeLink(self, url: str) -> str:
        return url  # links are actions, so `x1->y` must not be percent-encoded


def page_of(markdown: str) -> Page:
    parser = _Markdown("commonmark", {"html": False}).enable("table").disable(["image", "autolink"])
    tokens, inert = parser.parse(markdown), False
    links: list[str] = []
    mistakes = []
    for token in (child for block in tokens for child in block.children or ()):
        if token.type == "link_open":
            link = str(token.attrs["href"])
            try:
                actions_in(link)
            except PlaygroundError as error:
                mistakes.append(str(error))
                token.hidden = inert = True
            else:
                token.attrs, inert = {"href": str(len(links))}, False
                links.append(link)
        elif token.type == "link_close":
            token.hidden = inert
    return Page(parser.renderer.render(tokens, parser.options, {}), links, mistakes)
