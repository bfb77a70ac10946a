"""Keeps a model's reasoning out of its reply."""

import re

_OPEN, _CLOSE = "<think>", "</think>"
# After a backtick, the model is writing about the tag.
_TAG = re.compile(r"(?<!`)</?think>")


class ReasoningFilter:
    """Takes a reply piece by piece, and gives back what may be shown so far.

    Reasoning whose opening tag is missing looks like a reply until it closes. With `hold`, nothing
    is given back before a tag or the end settles which it is.
    """

    def __init__(self, *, hold: bool) -> None:
        self.holding = hold
        self.reasoned = False
        self.opening_tag_missing = False
        self.inside = False
        self._text = ""
        self._position = 0
        self._trimming = False

    def feed(self, text: str) -> str:
        self._text += text
        shown = ""
        while tag := _TAG.search(self._text, self._position):
            before = self._take(tag.start())
            self._position = tag.end()
            if self.inside or tag[0] == _CLOSE:
                self.opening_tag_missing |= not self.inside
                self.reasoned |= bool(before.strip())
            else:
                shown += self._trimmed(before) if before.strip() else ""
            self.inside = tag[0] == _OPEN
            self.holding = False
            self._trimming = True
        if self.inside or self.holding:
            return shown
        end = self._safe_end()
        # Blank text may yet turn out to lead up to a tag.
        if not self._text[self._position : end].strip():
            return shown
        return shown + self._trimmed(self._take(end))

    def finish(self) -> str:
        """The rest, now that the reply has ended."""
        self.reasoned |= self.inside
        return "" if self.inside else self._trimmed(self._take(len(self._text)))

    def _safe_end(self) -> int:
        """Where text that may be the start of a tag begins."""
        start = self._text.rfind("<", self._position)
        if start >= 0 and any(tag.startswith(self._text[start:]) for tag in (_OPEN, _CLOSE)):
            return start
        return len(self._text)

    def _take(self, end: int) -> str:
        text, self._position = self._text[self._position : end], end
        return text

    def _trimmed(self, text: str) -> str:
        """The blank lines after a closing tag belong to the tag."""
        trimming, self._trimming = self._trimming, False
        return text.lstrip("\n") if trimming else text
