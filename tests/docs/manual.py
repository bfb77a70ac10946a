"""The manual's pages, as a Markdown renderer sees them."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
MANUAL = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
NOTICES = sorted(
    path for folder in ("persona", "reading", "training") for path in (ROOT / folder).rglob("*.md")
)
PAGES = MANUAL + NOTICES


@dataclass(frozen=True)
class Block:
    language: str
    text: str


def name(page):
    return str(page.relative_to(ROOT))


def blocks(page):
    """An indented block has no language."""
    code = (token for token in _tokens(page) if token.type in ("fence", "code_block"))
    return [Block(token.info.strip(), token.content) for token in code]


def inline_code(page):
    return [token.content for token in _inline(page) if token.type == "code_inline"]


def links(page):
    found = (token.attrs.get("href") or token.attrs.get("src") for token in _inline(page))
    return [link for link in found if link]


def anchors(page):
    """As GitHub makes them from the headings."""
    seen = Counter()
    for opening, heading in pairwise(_tokens(page)):
        if opening.type == "heading_open":
            words = "".join(part.content for part in heading.children).lower()
            seen[re.sub(r"[^\w -]", "", words).replace(" ", "-")] += 1
    return {f"{slug}-{n}" if n else slug for slug, count in seen.items() for n in range(count)}


@cache
def _tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text("utf-8"))


def _inline(page):
    return [child for token in _tokens(page) for child in token.children or ()]
