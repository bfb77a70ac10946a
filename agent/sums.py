"""A worked problem: where the attempt starts, and whether two answers are the same."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

from agent import sentences

_NUMBER = re.compile(
    r"(?<![\d.^])([-−]?)[$£€]?(?=\.?\d)(\d{0,15}(?:,\d{3}){0,4}(?!\d))"
    r"(?:\.(\d{1,15})| ?/ ?([1-9]\d{0,8}))?( ?%)?"
)
_WORD = re.compile(r"[^\W\d]{2}")


@dataclass(frozen=True)
class _Number:
    value: float
    slack: float
    """How far it may have been rounded."""
    percent: bool

    def equals(self, other: "_Number") -> bool:
        scales = (1, 100 if other.percent else 0.01) if self.percent != other.percent else (1,)
        return any(
            abs(self.value * scale - other.value) < max(self.slack * scale, other.slack, 1e-9)
            for scale in scales
        )


def problem(parts: Sequence[str], poses: Sequence[float]) -> str:
    """The sentences before the attempt, given the chance that each is part of the problem.

    An attempt often opens by restating the facts, so a question that ends a line ends the problem.
    """
    fits = list(accumulate((chance - 0.5 for chance in poses), initial=0.0))
    posed = "".join(parts[: fits.index(max(fits))])
    return re.split(r"(?<=\?)[^\S\n]*\n", posed, maxsplit=1)[0]


def figures(text: str) -> list[str]:
    return [number[0] for number in _NUMBER.finditer(text)]


def bare_answer(attempt: str) -> str | None:
    """Its last line, if that is a number and nothing else."""
    last = attempt.strip().rpartition("\n")[2].strip()
    return last if _NUMBER.fullmatch(last) else None


def agree(answer: str, other: str) -> bool | None:
    """Whether two short answers are the same. None if they differ in form, as 2 h 30 and 2.5 h."""
    ours, theirs = _numbers(answer), _numbers(other)
    if not ours or len(ours) != len(theirs):
        return None
    if " or " in answer:
        ours, theirs = (sorted(each, key=lambda number: number.value) for each in (ours, theirs))
    return all(map(_Number.equals, ours, theirs))


def without(answer: str, said: str) -> str:
    """What was said, less the sentences that repeat this answer, which would lead a solver."""
    parts = sentences.split(said)
    return "".join(part for part in parts if not any(agree(answer, n) for n in figures(part)))


def conclusion(attempt: str) -> str:
    """Its last step, which is more to quote than a bare number."""
    steps = [each.strip() for each in sentences.split(attempt) if figures(each)]
    worded = [step for step in steps if "=" in step or _WORD.search(step)]
    return (worded or steps or [""])[-1]


def _numbers(answer: str) -> list[_Number]:
    found = []
    for sign, whole, decimals, denominator, percent in _NUMBER.findall(answer):
        size = float(f"0{whole.replace(',', '')}.{decimals}") / int(denominator or 1)
        # 0.33 stands for a third, but 0.3 and 33 are taken as meant.
        slack = 0.499 * 10 ** -len(decimals) if len(decimals) > 1 else 0.0
        found.append(_Number(-size if sign else size, slack, bool(percent)))
    return found
