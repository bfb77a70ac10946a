"""Asks the language model for a verdict, and checks what it says against the work."""

from collections.abc import Awaitable, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import TypeVar

import numpy as np

from agent import solving, testing
from agent.calls import Calls
from agent.errors import GarbledReply, TooLong
from agent.exchange import Message
from agent.explanation import Verdict
from agent.model import Answer
from agent.prompts import checks
from agent.prompts import judge as prompts
from agent.prompts.checks import Myth, SecondLook, Trace, Update
from agent.prompts.judge import Fault, Finding, Judgement, Opinion
from agent.subject import Genre, Subject, words
from reading import Move

_MAX_TOKENS = 200
_MAX_TRACE_TOKENS = 400
_CONTENT_WORD = 4
_MOST_DROPPED_CHARACTERS = 600
# What each of the judge's words means, as a distribution over the states. It keeps a little doubt,
# which is all the doubt there is on a back end that gives no log probabilities.
_GOOD, _RIGHT, _WRONG = (0.01, 0.03, 0.76, 0.2), (0.01, 0.03, 0.5, 0.46), (0.46, 0.5, 0.03, 0.01)
_FLAWED = (0.3, 0.6, 0.09, 0.01)
_MEANS = {
    "dreadful": (0.75, 0.22, 0.02, 0.01),
    "poor": (0.44, 0.52, 0.03, 0.01),
    "excellent": (0.01, 0.02, 0.32, 0.65),
    "doubtful": (0.1, 0.52, 0.3, 0.08),
    # The editor is slower to reject than to accept.
    "accept": (0.05, 0.2, 0.6, 0.15),
    "reject": (0.3, 0.66, 0.03, 0.01),
    "reckless": (0.6, 0.37, 0.02, 0.01),
    **dict.fromkeys(("good", "sound", "right", "passes", "wise"), _GOOD),
    **dict.fromkeys(("flawed", "buggy", "fails", "foolish"), _FLAWED),
    **dict.fromkeys(("true", "fact"), _RIGHT),
    **dict.fromkeys(("false", "myth"), _WRONG),
}

T = TypeVar("T")


@dataclass(frozen=True)
class Judge:
    calls: Calls
    rubric: str = ""
    reference: str = ""
    """The client's documents. They settle claims of fact, and have no say over work."""

    async def judge(self, subject: Subject, evidence: Sequence[str] = ()) -> Verdict | None:
        """None if the judge finds nothing that it can check."""
        if subject.genre is Genre.SUM:
            marked = await self._if_answered(solving.mark(self.calls, subject, evidence))
            if marked and not (marked.mark == "true" and self.rubric):
                return _judged(subject, _MEANS[marked.mark], marked.reason, marked.quote)
        if evidence and subject.genre.move is Move.WORK and not self.rubric:
            answer = await self.calls.decide(checks.update(subject, evidence), Update, _MAX_TOKENS)
            return _verdict(subject, answer, answer.value.check)
        runs, failed = await self._tested(subject)
        return failed or (await self._ask(subject, evidence, looks_again=not runs))[0]

    async def revise(self, subject: Subject, earlier: Subject, reason: str) -> Verdict | None:
        """Judge a new draft afresh, then say how it differs from the one that drew `reason`."""
        if subject.genre is Genre.SUM:
            verdict = await self.judge(subject)
            remains = "" if verdict is None or verdict.good else verdict.reason
            return verdict and verdict.model_copy(update={"source": "revised", "remains": remains})
        runs, failed = await self._tested(subject)
        verdict, prompt, judged = await self._ask(subject, (), looks_again=not runs)
        if (verdict := failed or verdict) is None:
            return None
        # Asked for a fault in a few excellent lines, a model invents one.
        flawless = judged.verdict == "excellent" and not subject.is_long
        remains = "" if verdict.good else verdict.reason
        if verdict.good and not flawless:
            remains = await self._finding(prompts.remaining_fault(prompt, judged))
        dropped = self._fitting(subject.dropped_from(earlier))
        fixed = await self._finding(prompts.improvement(prompt, judged, reason, dropped))
        return verdict.model_copy(update={"source": "revised", "fixed": fixed, "remains": remains})

    async def _tested(self, subject: Subject) -> tuple[bool, Verdict | None]:
        """Whether it is code that could be run, and the verdict if a test of it failed."""
        if subject.genre is not Genre.CODE or self.rubric:
            return False, None
        fault = await self._if_answered(testing.fault(self.calls, subject.text))
        return fault is not None, _judged(subject, _FLAWED, fault) if fault else None

    async def _ask(
        self, subject: Subject, evidence: Sequence[str], *, looks_again: bool
    ) -> tuple[Verdict | None, list[Message], Opinion]:
        """The verdict, and the exchange behind it, for a question to follow on from."""
        prompt, form = prompts.judgement(subject, evidence, self.rubric, self.reference)
        answer = await self.calls.decide(prompt, form, _MAX_TOKENS)
        said = answer.value
        if said.verdict == "unknown":
            return None, prompt, said
        verdict = _verdict(subject, answer, said.check)
        if verdict.good and looks_again and not self._knew_more(subject, evidence):
            objection = await self._if_answered(self._objection(subject, evidence))
            verdict = objection or verdict
        elif isinstance(said, Judgement) and not (verdict.good or verdict.quote):
            quote = subject.verbatim(await self._finding(prompts.illustration(prompt, said)))
            verdict = verdict.model_copy(update={"quote": quote})
        return verdict, prompt, said

    def _knew_more(self, subject: Subject, evidence: Sequence[str]) -> bool:
        """A second look sees no rubric, circumstances or documents, so it cannot overrule them."""
        if self.rubric or subject.genre is not Genre.CLAIM:
            return bool(self.rubric or evidence)
        content = {word for word in words(subject.text) if len(word) >= _CONTENT_WORD}
        shared = content.intersection(words(self.reference))
        return 3 * len(shared) >= max(len(content), 1)

    async def _objection(self, subject: Subject, evidence: Sequence[str]) -> Verdict | None:
        """What a second look, taken in another way, finds against something that has passed."""
        if not (asked := checks.second_look(subject)):
            return None
        prompt, form = asked
        answer = await self.calls.decide(prompt, form, _MAX_TRACE_TOKENS)
        doubt = _verdict(subject, answer, "")
        if doubt.good:
            return None
        if not isinstance(said := answer.value, Trace | Myth):
            why = await self.calls.decide(prompts.objection(prompt, said), Fault, _MAX_TOKENS)
            return _judged(subject, doubt.distribution, why.value.fault, why.value.quote)
        if not doubt.confident:
            return None
        if isinstance(said, Trace):
            return _verdict(subject, answer, f"Try {said.call}. {said.should} {said.check}")
        # A snap answer gets comparisons backwards, and then "corrects" the claim by repeating it.
        if not (truth := await self._finding(prompts.correction(prompt, said))):
            return None
        prompt, check = prompts.judgement(subject, evidence, "", truth)
        refuted = (await self.calls.decide(prompt, check, _MAX_TOKENS)).value.verdict == "false"
        return _verdict(subject, answer, truth) if refuted else None

    async def _finding(self, prompt: Sequence[Message]) -> str:
        answer = await self._if_answered(self.calls.decide(prompt, Finding, _MAX_TOKENS))
        finding = answer.value.finding.strip() if answer else ""
        return "" if finding.rstrip(".").isalpha() else finding  # One word means "none".

    async def _if_answered(self, question: Awaitable[T]) -> T | None:
        """For a question that a verdict is worth giving without."""
        try:
            return await question
        except (GarbledReply, TooLong) as error:
            self.calls.notes.append(f"A further question to the judge went unanswered. {error}")
            return None

    def _fitting(self, dropped: Sequence[str]) -> Sequence[str]:
        fitting = sum(total <= _MOST_DROPPED_CHARACTERS for total in accumulate(map(len, dropped)))
        if fitting < len(dropped):
            self.calls.notes.append(
                f"The new draft was judged whole, then compared with the earlier finding and "
                f"{fitting} of the {len(dropped)} sentences that changed."
            )
        return dropped[:fitting]


def _verdict(
    subject: Subject, answer: Answer[Opinion | SecondLook | Update], reason: str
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
