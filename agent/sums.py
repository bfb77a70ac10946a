"""A worked problem: where the attempt starts, and whether two answers are the same."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

from agent import sentences

_NUMBER = re.compile(
    r"(?<![\w.])(-?)\$?(\d{1,15}(?:,\d{3}){0,4}(?!\d))(?:\.(\d{1,15})|/([1-9]\d{0,8}))?(%?)"
)
_WORD = re.compile(r"[^\W\d]{2}")


@dataclass(frozen=True)
class _Number:
    value: float
    slack: float
    """How far it may have been rounded."""

    def equals(self, other: "_Number") -> bool:
        return abs(self.value - other.value) <= max(self.slack, other.slack, 1e-9)


def problem(parts: Sequence[str], poses: Sequence[float]) -> str:
    """The sentences before the attempt, given the chance that each is part of the problem.

    An attempt often opens by restating the facts, so a question that ends a line ends the problem.
    """
    fits = list(accumulate((chance - 0.5 for chance in poses), initial=0.0))
    posed = "".join(parts[: fits.index(max(fits))])
    return re.split(r"(?<=\?)[^\S\n]*\n", posed, maxsplit=1)[0]


def is_numeric(answer: str) -> bool:
    return bool(_NUMBER.search(answer))


def agree(answer: str, attempt: str) -> bool:
    """Whether the attempt ends on every number of the answer, in any usual way of writing it."""
    ours, theirs = _results(answer), _results(attempt)
    written = [form for number in theirs for form in number]
    return bool(ours) and all(
        any(form.equals(other) for form in number for other in written) for number in ours
    )


def conclusion(attempt: str) -> str:
    """Its last step, which is more to quote than a bare number."""
    steps = [each.strip() for each in sentences.split(attempt) if is_numeric(each)]
    worded = [step for step in steps if "=" in step or _WORD.search(step)]
    return (worded or steps or [""])[-1]


def _results(text: str) -> list[list[_Number]]:
    """The numbers that its last step arrives at, as against those that it starts from."""
    last = next((each for each in reversed(sentences.split(text)) if is_numeric(each)), "")
    clauses = re.split(r"\b(?:or|and)\b|[,;] ", last)
    results = (clause.rpartition("=")[2] for clause in clauses)
    return [_forms(number) for result in results for number in _NUMBER.finditer(result)]


def _forms(number: re.Match[str]) -> list[_Number]:
    sign, whole, decimals, denominator, percent = number.groups(default="")
    value = float(f"{sign}{whole.replace(',', '')}.{decimals}") / int(denominator or 1)
    # 0.33 stands for a third, but 0.3 and 33 are taken as meant.
    slack = 0.5 * 10 ** -len(decimals) if len(decimals) > 1 else 0.0
    return [_Number(value, slack), *([_Number(value / 100, slack / 100)] if percent else [])]
