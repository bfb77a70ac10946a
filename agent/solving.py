"""Checks a sum by having the model work the problem out without seeing the attempt."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from agent import sums
from agent.calls import Calls
from agent.prompts import checks
from agent.prompts.checks import Final, Solution
from agent.subject import Subject

_MAX_TOKENS = 400


@dataclass(frozen=True)
class Marking:
    mark: Literal["true", "false", "doubtful"]
    reason: str
    quote: str = ""


async def mark(calls: Calls, subject: Subject, evidence: Sequence[str]) -> Marking | None:
    """The model errs too, so a mismatch is worked out again. None if answers cannot be compared."""
    attempt = subject.text.removeprefix(subject.problem).strip()
    theirs = sums.bare_answer(attempt) or await _final_answer(calls, subject)
    if evidence and (amended := await _amended(calls, subject.problem, theirs, evidence[-1])):
        return amended
    corrections = sums.without(theirs, " ".join(evidence))
    found: list[Solution] = []
    for prompt in checks.solutions(subject.problem, corrections):
        ours = (await calls.decide(prompt, Solution, _MAX_TOKENS)).value
        if same := sums.agree(ours.answer, theirs):
            return _right(ours)
        if same is not None:
            found.append(ours)
    if not found:
        return None
    first, quote = found[0], sums.conclusion(attempt)
    if len(found) > 1 and sums.agree(first.answer, found[-1].answer):
        return Marking("false", f"It should be {first.answer}. {first.working}", quote)
    reason = "Working it afresh did not give their answer, nor the same answer twice."
    return Marking("doubtful", reason, quote)


async def _final_answer(calls: Calls, subject: Subject) -> str:
    """It may be followed by a check, or written as "2 million" or "3,5"."""
    return (await calls.decide(checks.final(subject.text), Final, _MAX_TOKENS)).value.final


async def _amended(calls: Calls, problem: str, theirs: str, said: str) -> Marking | None:
    """They may be giving a new answer, rather than correcting the problem."""
    if not (numbers := sums.figures(said)) or sums.agree(theirs, numbers[-1]):
        return None
    ours = (await calls.decide(checks.solutions(problem, "")[0], Solution, _MAX_TOKENS)).value
    return _right(ours) if sums.agree(ours.answer, numbers[-1]) else None


def _right(ours: Solution) -> Marking:
    return Marking("true", f"Working it afresh also gives {ours.answer}.")
