"""A model's Markdown, as HTML that runs nothing and loads nothing."""

from collections.abc import Sequence

from markdown_it import MarkdownIt
from markdown_it.common.utils import escapeHtml
from markdown_it.renderer import RendererHTML
from markdown_it.rules_core import StateCore
from markdown_it.token import Token
from markdown_it.utils import EnvType, OptionsDict

_SCHEMES = ("http://", "https://", "mailto:")
_GROWTH = 1 + 1 / 16
_HEADINGS_ABOVE = 2


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        return url.lower().startswith(_SCHEMES)


class _Renderer(RendererHTML):
    def image(self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType) -> str:
        """A link to it: loading it would tell its host whatever the model put in the address."""
        image = tokens[idx]
        link = Token("link_open", "a", 1, attrs={"href": image.attrs["src"]})
        text = escapeHtml(image.content or "Image")
        return f"{self.link_open([link], 0, options, env)}{text}</a>"

    def link_open(
        self, tokens: Sequence[Token], idx: int, options: OptionsDict, env: EnvType
    ) -> str:
        tokens[idx].attrs |= {"target": "_blank", "rel": "noopener noreferrer"}
        return self.renderToken(tokens, idx, options, env)


def _fit_the_page(state: StateCore) -> None:
    """The page has headings of its own, and its policy forbids inline styles."""
    for token in state.tokens:
        if token.type in ("heading_open", "heading_close"):
            token.tag = f"h{min(int(token.tag[1]) + _HEADINGS_ABOVE, 6)}"
        elif style := token.attrs.pop("style", None):
            token.attrs["class"] = str(style).removeprefix("text-align:")


# Line breaks are kept, for poems.
_parser = _Parser("js-default", {"html": False, "breaks": True}, renderer_cls=_Renderer)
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
