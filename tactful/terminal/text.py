"""Other people's text, made safe to print: it is never markup and never an escape sequence."""

import re
import sys
from collections.abc import Iterator
from itertools import dropwhile

from markdown_it import MarkdownIt
from rich.console import Console, ConsoleOptions, RenderResult
from rich.markdown import CodeBlock, Markdown
from rich.segment import Segment
from rich.syntax import Syntax
from rich.text import Text

# Control characters but for tab and newline, direction overrides, and unpaired surrogates.
_UNSAFE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
# Rich drops HTML, and with it any <word> in angle brackets.
PARSER = MarkdownIt("commonmark", {"html": False}).enable(["strikethrough", "table"])


def piped_lines() -> Iterator[str]:
    """As bytes, so that only a newline ends a line and the output stays in step with the input."""
    for line in sys.stdin.buffer:
        yield line.decode("utf-8-sig", "replace").rstrip("\r\n")


def printable(text: str) -> str:
    return _UNSAFE.sub("\N{REPLACEMENT CHARACTER}", text.replace("\r", ""))


def plain(text: str, style: str = "") -> Text:
    return Text(printable(text), style)


class _FlushCode(CodeBlock):
    """Without Rich's margin, so that code can be copied as it stands."""

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        yield Syntax(str(self.text).rstrip(), self.lexer_name, theme=self.theme, word_wrap=True)


class Prose(Markdown):
    """Markdown that keeps line breaks, as verse needs, and shows where links lead."""

    elements = Markdown.elements | {"fence": _FlushCode, "code_block": _FlushCode}

    def __init__(self, text: str) -> None:
        super().__init__("", hyperlinks=False, code_theme="ansi_dark")
        self.parsed = PARSER.parse(printable(text))
        for block in self.parsed:
            for token in block.children or ():
                token.content = printable(token.content)  # An autolink's %1B has been decoded.
                if token.type == "softbreak":
                    token.type = "hardbreak"

    def __rich_console__(self, console: Console, options: ConsoleOptions) -> RenderResult:
        # Rich puts a blank line before a list or a quotation, even at the very start.
        parts = super().__rich_console__(console, options)
        return dropwhile(lambda part: part == Segment.line(), parts)
