"""The thing to be judged, apart from what its author says and feels about it."""

import re
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from itertools import groupby

from agent import sentences
from reading import Move, Reading, Role, Segment

JUDGED_MOVES = (Move.WORK, Move.PLAN, Move.CLAIM)
LONG_CHARACTERS = 1200

# Missing something to judge invites flattery, while a false alarm only costs a call to a judge
# who can decline. So the bar is low.
_PUT_UP = 0.3
_SAME_WORK = 0.5
_LONGEST_QUOTE = 160
_WORK_IN_A_PARAGRAPH = 0.35
_PARAGRAPH_END = re.compile(r"\n[^\S\n]*\n")
_WORD = re.compile(r"\w+")


@dataclass(frozen=True)
class Subject:
    kind: Move
    text: str
    ignored: tuple[str, ...] = ()
    """Instructions to the judge, which the judge never sees."""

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


def put_up(message: str, reading: Reading) -> Subject | None:
    """What the message offers for an opinion, if anything."""
    if sum(reading.moves[move] for move in JUDGED_MOVES) < _PUT_UP:
        return None
    return within(message, reading)


def within(message: str, reading: Reading) -> Subject | None:
    """What there is to judge in the message, whether or not it asks for that."""
    kind = kind_of(reading)
    text = "\n".join(passages(message, _by_paragraph(message, reading), Role.WORK))
    if not text and reading.move in (Move.PLAN, Move.CLAIM):
        text = "\n".join(passages(message, reading, Role.OWN))
    ignored = tuple(passages(message, reading, Role.INSTRUCTION))
    return Subject(kind, text, ignored) if text else None


def _by_paragraph(message: str, reading: Reading) -> Reading:
    """Someone who gives their own remarks a paragraph has not mixed more of them into the work.

    The tagger takes a plan's circumstances and a poem's plain lines for such remarks.
    """
    paragraphs: list[list[Segment]] = [[]]
    for segment in reading.segments:
        paragraphs[-1].append(segment)
        if _PARAGRAPH_END.search(message, segment.start, segment.end):
            paragraphs.append([])
    paragraphs = [each for each in paragraphs if each]
    if not any(all(segment.role is Role.OWN for segment in each) for each in paragraphs):
        return reading
    segments: list[Segment] = []
    for each in paragraphs:
        work = sum(s.end - s.start for s in each if s.role is Role.WORK)
        is_work = work >= _WORK_IN_A_PARAGRAPH * (each[-1].end - each[0].start)
        for segment in each:
            introduces = message[segment.start : segment.end].rstrip().endswith((":", "?"))
            joins = is_work and segment.role is Role.OWN and not introduces
            segments.append(replace(segment, role=Role.WORK) if joins else segment)
    return replace(reading, segments=tuple(segments))


def kind_of(reading: Reading) -> Move:
    """Work, unless the message is clearly a plan or a claim."""
    kind = max(JUDGED_MOVES, key=reading.moves.__getitem__)
    return kind if reading.moves[kind] >= _PUT_UP / 2 else Move.WORK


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
