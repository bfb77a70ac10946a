"""Markdown that arrives in pieces, at a cost in proportion to its length."""

import re

from tactful.terminal.text import PARSER

_GROWTH = 1 + 1 / 16
# The lines without which the rest of a block would be read as something else.
_HEAD = re.compile(r"\s*(?:(?:```|~~~).*\n|.*\|.*\n[-|: ]+\n)")


class Blocks:
    """Holds back the last block, which may still grow."""

    def __init__(self) -> None:
        self.growing = ""
        self._parsed = 0

    def add(self, text: str) -> str:
        """The blocks that are now complete. Parsing waits for growth by a fixed share."""
        self.growing += text
        if len(self.growing) < _GROWTH * self._parsed:
            return ""
        lines = self.growing.split("\n")
        # An unfinished line could still become the next item of a list.
        tokens = PARSER.parse("\n".join(lines[:-1]))
        start = max((token.map[0] for token in tokens if token.level == 0 and token.map), default=0)
        self.growing = "\n".join(lines[start:])
        self._parsed = len(self.growing)
        return "".join(f"{line}\n" for line in lines[:start])

    def ending(self, *, height: int, width: int) -> str:
        """Enough of the growing block to fill a screen."""
        text, screenful = self.growing, height * width
        head = found[0] if (found := _HEAD.match(text)) else ""
        tail = "\n".join(text[len(head) :].rsplit("\n", height)[-height:])
        # A screenful at a time, since each cut makes a paragraph wrap in other places.
        return head + tail[max(len(tail) // screenful - 1, 0) * screenful :]
