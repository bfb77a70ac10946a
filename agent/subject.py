"""The thing to be judged, apart from what its author says and feels about it."""

import re
from dataclasses import dataclass
from difflib import SequenceMatcher
from enum import StrEnum
from itertools import groupby

from agent import sentences
from reading import Move, Reading, Role

LONG_CHARACTERS = 1200

_SAME_WORK = 0.5
_LONGEST_QUOTE = 160
_WORD = re.compile(r"\w+")


class Genre(StrEnum):
    """Each is checked in its own way."""

    WORK = "work"
    """Writing, and any other work that is not one of the next two."""
    CODE = "code"
    SUM = "sum"
    PLAN = "plan"
    CLAIM = "claim"

    @property
    def move(self) -> Move:
        return {Genre.PLAN: Move.PLAN, Genre.CLAIM: Move.CLAIM}.get(self, Move.WORK)


@dataclass(frozen=True)
class Subject:
    genre: Genre
    text: str
    ignored: tuple[str, ...] = ()
    """Instructions to the judge, which the judge never sees."""
    problem: str = ""
    """Of a sum, the start of `text`, up to the attempt at it."""

    @property
    def is_long(self) -> bool:
        return len(self.text) > LONG_CHARACTERS

    def is_redraft_of(self, earlier: "Subject") -> bool:
        ours, theirs = set(words(self.text)), set(words(earlier.text))
        return len(ours & theirs) >= _SAME_WORK * max(len(ours), len(theirs), 1)

    def dropped_from(self, earlier: "Subject") -> list[str]:
        """The earlier draft's sentences that this one changed or removed."""
        kept = {sentence.strip() for sentence in sentences.split(self.text)}
        before = (sentence.strip() for sentence in sentences.split(earlier.text))
        return [sentence for sentence in before if sentence and sentence not in kept]

    def verbatim(self, quote: str) -> str:
        """The work's own words for what a model claims to quote, or nothing if it made them up."""
        quote = quote.strip()[:_LONGEST_QUOTE]
        wanted = words(quote)
        if not wanted:
            return ""
        if quote in self.text:
            return quote
        found = list(_WORD.finditer(self.text))
        matcher = SequenceMatcher(None, wanted, [w[0].casefold() for w in found], autojunk=False)
        _, start, size = matcher.find_longest_match()
        if 2 * size < len(wanted):
            return ""
        return self.text[found[start].start() : found[start + size - 1].end()]


def passages(message: str, reading: Reading, role: Role) -> list[str]:
    """Each unbroken stretch of the message that has this role."""
    found = []
    for run_role, run in groupby(reading.segments, key=lambda segment: segment.role):
        segments = list(run)
        if run_role is role and (text := message[segments[0].start : segments[-1].end].strip()):
            found.append(text)
    return found


def words(text: str) -> list[str]:
    return [word.casefold() for word in _WORD.findall(text)]
