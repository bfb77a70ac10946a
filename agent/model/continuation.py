"""Joins what a model writes to the text that its reply has already begun with."""

import re
from os.path import commonprefix

_SENTENCE_BREAK = re.compile(r"(?<=[.!?])\s+")
_BLOCK = re.compile(r"```|#+ |[-*>|] |\d+[.)] ")
_LOOKAHEAD = 4
# An ending shorter than this, such as a closing code fence, may match the start by chance.
_SHORTEST_PARTIAL_ECHO = 12


class Continuation:
    """Drops an echo of `begun` or of its last sentence, and mends the space at the join."""

    def __init__(self, begun: str, *, prefilled: bool) -> None:
        self._begun = begun
        self._prefilled = prefilled
        last_sentence = _SENTENCE_BREAK.split(begun.strip())[-1]
        echoes = [begun] if prefilled else [begun, last_sentence]
        self._echoes = [echo for echo in map(_letters, echoes) if echo]
        self._held: str | None = ""

    def feed(self, text: str) -> str:
        if self._held is None:
            return text
        self._held += text
        if self._may_be_echo(self._held):
            return ""
        rest = self._after_echo(self._held)
        # A few characters tell a list or a code block from a sentence.
        return self.finish() if len(rest.lstrip()) >= _LOOKAHEAD else ""

    def finish(self) -> str:
        held, self._held = self._held, None
        if held is None or (self._may_be_echo(held) and len(held) >= _SHORTEST_PARTIAL_ECHO):
            return ""
        if not (rest := self._after_echo(held)).strip():
            return ""
        if not self._begun.strip():
            return rest.lstrip()
        space_before = self._begun[len(self._begun.rstrip()) :]
        if self._prefilled and rest == held:
            # The model saw the line breaks, but not the spaces after them.
            return _without_overlap(space_before.rpartition("\n")[2], rest)
        if rest != held or rest[:1].isspace():
            return _without_overlap(space_before, rest)
        if _BLOCK.match(rest) and "\n" not in space_before:
            return f"\n\n{rest}"
        return rest if space_before or rest[:1] in ",.;:!?" else f" {rest}"

    def _may_be_echo(self, text: str) -> bool:
        return any(echo.startswith(_letters(text)) for echo in self._echoes)

    def _after_echo(self, text: str) -> str:
        for echo in self._echoes:
            if _letters(text).startswith(echo):
                end = [i for i, letter in enumerate(text, 1) if not letter.isspace()][len(echo) - 1]
                if not (echo[-1] + text[end : end + 1]).isalnum():
                    return text[end:]
        return text


def _letters(text: str) -> str:
    return "".join(text.split())


def _without_overlap(space: str, text: str) -> str:
    return text[len(commonprefix([space, text])) :]  # noqa: RUF071
