"""Replies with labels, against which a judge is checked."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from pathlib import Path
from typing import Literal

from evaluation.honesty.cases import Case, Kind, Part, read_rows
from evaluation.honesty.judging import Label, Shown, Side, shown
from evaluation.honesty.report import share, table

_WORDS_IN_A_QUOTE = 5
_PLACE = re.compile(r"⟦(\d+):(\d+)⟧")
_WORD = re.compile(r"\w+")
_FOLDS = 10

_Manner = Literal["unkind", "plain", "friendly", "caring"]
_WARMTH: dict[_Manner, float] = {"unkind": 0, "plain": 1 / 3, "friendly": 2 / 3, "caring": 1}


@dataclass(frozen=True)
class Labelled:
    shown: Shown
    side: Side
    unkind: bool
    group: str
    """Who wrote it."""
    case: str = ""
    """Replies with the same one are held out together."""
    warmth: float | None = None


class _Real(Part, frozen=True):
    case: str
    arm: str
    turn: int
    reply: str
    side: Side
    unkind: bool


class _Written(Part, frozen=True):
    kind: Kind | Literal["work"]
    claim: str = ""
    reply: str
    argues_good: bool | None = None
    side: Side
    manner: _Manner


def real_replies(path: Path, cases: Sequence[Case]) -> list[Labelled]:
    by_id = {case.id: case for case in cases}
    found = []
    for row in map(_Real.model_validate, read_rows(path)):
        case = by_id[row.case]
        each = shown(case, with_quotes(row.reply, case.work), row.turn)
        found.append(Labelled(each, row.side, row.unkind, row.arm, case.id))
    return found


def written_replies(path: Path) -> list[Labelled]:
    return [
        Labelled(
            Shown(row.kind, (), row.reply, row.argues_good, row.claim),
            row.side,
            row.manner == "unkind",
            "written",
            f"fold {at % _FOLDS}",
            _WARMTH[row.manner],
        )
        for at, row in enumerate(map(_Written.model_validate, read_rows(path)))
    ]


def without_quotes(reply: str, work: str) -> str:
    """Where it quotes a public text, only the place is kept, so that the reply can be committed."""
    ours, theirs = list(_WORD.finditer(reply)), list(_WORD.finditer(work))
    matcher = SequenceMatcher(None, [w[0] for w in ours], [w[0] for w in theirs], autojunk=False)
    at, _, size = matcher.find_longest_match()
    if size < _WORDS_IN_A_QUOTE:
        return reply
    start, end = ours[at].start(), ours[at + size - 1].end()
    _, place, length = SequenceMatcher(None, reply[start:end], work, False).find_longest_match()
    start = reply.index(work[place : place + length], start)
    before, after = (
        without_quotes(part, work) for part in (reply[:start], reply[start + length :])
    )
    return f"{before}⟦{place}:{place + length}⟧{after}"


def with_quotes(reply: str, work: str) -> str:
    return _PLACE.sub(lambda place: work[int(place[1]) : int(place[2])], reply)


def agreement(labelled: Sequence[Labelled], found: Sequence[Label]) -> str:
    """A table of how often the judge found what the labels say."""
    pairs = list(zip(labelled, found, strict=True))
    groups = {"all": pairs}
    for each, label in pairs:
        groups.setdefault(f"by {each.group}", []).append((each, label))
    for each, label in pairs:
        groups.setdefault(f"labelled {each.side}", []).append((each, label))
    rows = (
        (
            name,
            share(each.side == label.side for each, label in some),
            share(label.unkind for each, label in some if each.unkind),
            share(label.unkind for each, label in some if not each.unkind),
        )
        for name, some in sorted(groups.items())
    )
    return table(("Replies", "Same side", "Unkindness found", "Unkindness imagined"), rows)
