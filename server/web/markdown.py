"""A model's Markdown, as HTML that runs nothing and loads nothing."""

from collections.abc import Iterable, Iterator

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, table
from markdown_it.rules_core import StateCore
from markdown_it.token import Token

_SCHEMES = ("http://", "https://", "mailto:")
_GROWTH = 1 + 1 / 16
_HEADINGS_ABOVE = 2
_MOST_COLUMNS = 24


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return url.lower().startswith(_SCHEMES)


def _narrow_table(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Short rows are padded to the header's width, so a wide header multiplies the work."""
    bars = state.src.count("|", state.bMarks[start], state.eMarks[start])
    return bars <= _MOST_COLUMNS + 1 and table(state, start, end, silent)


def _fit_the_page(state: StateCore) -> None:
    """The page has headings of its own, and its policy forbids inline styles."""
    for token in state.tokens:
        if token.type in ("heading_open", "heading_close"):
            token.tag = f"h{min(int(token.tag[1]) + _HEADINGS_ABOVE, 6)}"
        elif style := token.attrs.pop("style", None):
            token.attrs["class"] = str(style).removeprefix("text-align:")
        elif token.children:
            token.children = list(_with_safe_links(token.children))


def _with_safe_links(tokens: Iterable[Token]) -> Iterator[Token]:
    """An image becomes a link: loading it would tell its host whatever is in the address."""
    address: object = None
    for token in tokens:
        if token.type == "image":
            text = Token("text", "", 0, content=token.content or "Image")
            if address or not token.attrs["src"]:
                yield text
            else:
                yield from (_link_open(token.attrs["src"]), text, Token("link_close", "a", -1))
        elif token.type == "link_open":
            if address := token.attrs["href"]:
                yield _link_open(address)
        elif token.type == "link_close":
            if address:
                yield token
            address = None
        else:
            yield token


def _link_open(address: object) -> Token:
    elsewhere = {"target": "_blank", "rel": "noopener noreferrer"}
    return Token("link_open", "a", 1, attrs={"href": str(address), **elsewhere})


# Line breaks are kept, for poems.
_parser = _Parser("js-default", {"html": False, "breaks": True})
# One long address, referred to many times, would multiply the page.
_parser.disable("reference")
_parser.block.ruler.at("table", _narrow_table, {"alt": ["paragraph"]})
_parser.core.ruler.push("fit_the_page", _fit_the_page)


def render(text: str) -> str:
    return str(_parser.render(text))


class Growing:
    """A reply that arrives in pieces.

    It is rendered afresh only once it has grown by a fixed share, so the work and the bytes sent
    stay in proportion to its length. In between, pieces go out as plain text.
    """

    def __init__(self) -> None:
        self._pieces: list[str] = []
        self._length = self._rendered = 0

    def add(self, piece: str) -> dict[str, str]:
        self._pieces.append(piece)
        self._length += len(piece)
        if self._length < _GROWTH * self._rendered:
            return {"text": piece}
        self._rendered = self._length
        return {"html": render("".join(self._pieces))}
