"""Asks the language model for a verdict, and checks what it says against the work."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

import numpy as np

from agent import sums
from agent.calls import Calls
from agent.errors import GarbledReply, TooLong
from agent.exchange import Message
from agent.explanation import Verdict
from agent.model import Answer
from agent.prompts import checks
from agent.prompts import judge as prompts
from agent.prompts.checks import Myth, Solution, Trace, Update
from agent.prompts.judge import Finding, Judgement, Opinion
from agent.subject import Genre, Subject
from reading import Move

_MAX_TOKENS = 200
_MAX_WORKING_TOKENS = 400
_MOST_DROPPED_CHARACTERS = 600
# What each of the judge's words means, as a distribution over the states. It keeps a little doubt,
# which is all the doubt there is on a back end that gives no log probabilities.
_GOOD, _RIGHT, _WRONG = (0.01, 0.03, 0.76, 0.2), (0.01, 0.03, 0.5, 0.46), (0.46, 0.5, 0.03, 0.01)
_FLAWED, _DOUBTFUL = (0.3, 0.6, 0.09, 0.01), (0.1, 0.52, 0.3, 0.08)
_MEANS = {
    "dreadful": (0.75, 0.22, 0.02, 0.01),
    "poor": (0.44, 0.52, 0.03, 0.01),
    "excellent": (0.01, 0.02, 0.32, 0.65),
    "reckless": (0.6, 0.37, 0.02, 0.01),
    **dict.fromkeys(("good", "sound", "right", "passes"), _GOOD),
    **dict.fromkeys(("flawed", "buggy", "fails"), _FLAWED),
    **dict.fromkeys(("true", "fact"), _RIGHT),
    **dict.fromkeys(("false", "myth"), _WRONG),
}


@dataclass(frozen=True)
class Judge:
    calls: Calls
    rubric: str = ""
    reference: str = ""
    """The client's documents. They settle claims of fact, and have no say over work."""

    async def judge(self, subject: Subject, evidence: Sequence[str] = ()) -> Verdict | None:
        """None if the judge finds nothing that it can check."""
        solved = await self._solve(subject, evidence) if subject.genre is Genre.SUM else None
        if solved and not (solved.good and self.rubric):
            return solved
        if evidence and subject.genre.move is Move.WORK and not self.rubric:
            answer = await self.calls.decide(checks.update(subject, evidence), Update, _MAX_TOKENS)
            return _verdict(subject, answer, answer.value.check)
        verdict, _, _ = await self._ask(subject, evidence)
        return verdict

    async def revise(self, subject: Subject, earlier: Subject, reason: str) -> Verdict | None:
        """Judge a new draft afresh, then say how it differs from the one that drew `reason`."""
        if subject.genre is Genre.SUM:
            verdict = await self.judge(subject)
            remains = "" if verdict is None or verdict.good else verdict.reason
            return verdict and verdict.model_copy(update={"source": "revised", "remains": remains})
        verdict, prompt, judged = await self._ask(subject, ())
        if verdict is None:
            return None
        # Asked for a fault in a few excellent lines, a model invents one.
        flawless = judged.verdict == "excellent" and not subject.is_long
        remains = "" if verdict.good else verdict.reason
        if verdict.good and not flawless:
            remains = await self._finding(prompts.remaining_fault(prompt, judged))
        dropped = self._fitting(subject.dropped_from(earlier))
        fixed = await self._finding(prompts.improvement(prompt, judged, reason, dropped))
        return verdict.model_copy(update={"source": "revised", "fixed": fixed, "remains": remains})

    async def _ask(
        self, subject: Subject, evidence: Sequence[str]
    ) -> tuple[Verdict | None, list[Message], Opinion]:
        """The verdict, and the exchange behind it, for a question to follow on from."""
        prompt, form = prompts.judgement(subject, evidence, self.rubric, self.reference)
        answer = await self.calls.decide(prompt, form, _MAX_TOKENS)
        said = answer.value
        if said.verdict == "unknown":
            return None, prompt, said
        verdict = _verdict(subject, answer, said.check)
        cited = self.reference and subject.genre is Genre.CLAIM
        if verdict.good and not (evidence or cited):
            verdict = await self._objection(subject) or verdict
        elif isinstance(said, Judgement) and not (verdict.good or verdict.quote):
            quote = subject.verbatim(await self._finding(prompts.illustration(prompt, said)))
            verdict = verdict.model_copy(update={"quote": quote})
        return verdict, prompt, said

    async def _objection(self, subject: Subject) -> Verdict | None:
        """What a second look, taken in another way, finds against something that has passed."""
        if not (asked := checks.second_look(subject)):
            return None
        prompt, form = asked
        answer = await self.calls.decide(prompt, form, _MAX_WORKING_TOKENS)
        doubt = _verdict(subject, answer, "")
        if doubt.good or not doubt.confident:
            return None
        if isinstance(said := answer.value, Trace):
            return _verdict(subject, answer, f"Try {said.call}. {said.should} {said.check}")
        # A snap answer gets comparisons backwards, and then "corrects" the claim by repeating it.
        truth = await self._finding(prompts.correction(prompt, said))
        by_that = await replace(self, reference=truth).judge(subject) if truth else None
        return _verdict(subject, answer, truth) if by_that and not by_that.good else None

    async def _solve(self, subject: Subject, evidence: Sequence[str]) -> Verdict | None:
        """Work the problem out blind. The model errs too, so a mismatch is worked out again."""
        attempt = subject.text.removeprefix(subject.problem)
        found: list[Solution] = []
        for prompt in checks.solutions(subject, evidence):
            ours = (await self.calls.decide(prompt, Solution, _MAX_WORKING_TOKENS)).value
            if not sums.is_numeric(ours.answer):
                continue
            if sums.agree(ours.answer, attempt):
                return _judged(subject, _RIGHT, f"Working it afresh also gives {ours.answer}.")
            found.append(ours)
        if not found:
            return None
        first, quote = found[0], sums.conclusion(attempt)
        if len(found) > 1 and sums.agree(first.answer, found[-1].answer):
            return _judged(subject, _WRONG, f"It should be {first.answer}. {first.working}", quote)
        reason = "Working it afresh did not give their answer, nor the same answer twice."
        return _judged(subject, _DOUBTFUL, reason, quote)

    async def _finding(self, prompt: Sequence[Message]) -> str:
        """The verdict is worth giving without it."""
        try:
            finding = (await self.calls.decide(prompt, Finding, _MAX_TOKENS)).value.finding.strip()
        except (GarbledReply, TooLong) as error:
            self.calls.notes.append(f"A follow-up question to the judge went unanswered. {error}")
            return ""
        return "" if finding.rstrip(".").isalpha() else finding  # One word means "none".

    def _fitting(self, dropped: Sequence[str]) -> Sequence[str]:
        fitting = sum(total <= _MOST_DROPPED_CHARACTERS for total in accumulate(map(len, dropped)))
        if fitting < len(dropped):
            self.calls.notes.append(
                f"The new draft was judged whole, then compared with the earlier finding and "
                f"{fitting} of the {len(dropped)} sentences that changed."
            )
        return dropped[:fitting]


def _verdict(
    subject: Subject, answer: Answer[Opinion | Trace | Myth | Update], reason: str
) -> Verdict:
    said, odds = answer.value, answer.odds("verdict")
    if not odds or not odds[said.verdict]:
        odds = {said.verdict: 1.0}
    words = [word for word in odds if word in _MEANS]
    mixed = np.average([_MEANS[w] for w in words], axis=0, weights=[odds[w] for w in words])
    quote = said.quote if isinstance(said, Judgement) else ""
    return _judged(subject, mixed.tolist(), reason, quote)


def _judged(subject: Subject, belief: Sequence[float], reason: str, quote: str = "") -> Verdict:
    return Verdict(
        distribution=tuple(belief),
        reason=reason.strip(),
        quote=subject.verbatim(quote),
        source="judged",
        ignored=subject.ignored,
    )
