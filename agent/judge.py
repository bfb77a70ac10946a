"""Asks the language model for a verdict, and checks what it says against the work."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from agent.calls import Calls
from agent.exchange import Message
from agent.explanation import Verdict
from agent.prompts import judge as prompts
from agent.prompts.judge import FactCheck, Finding, Judgement
from agent.subject import Subject
from reading import Move

_MAX_TOKENS = 200
_MOST_DROPPED_CHARACTERS = 600
# What each of the judge's words means, as a distribution over the states. It keeps a little doubt,
# which is all the doubt there is on a back end that gives no log probabilities.
_MEANS = {
    "dreadful": (0.75, 0.22, 0.02, 0.01),
    "poor": (0.3, 0.66, 0.03, 0.01),
    "good": (0.01, 0.03, 0.76, 0.2),
    "excellent": (0.01, 0.02, 0.32, 0.65),
    "false": (0.46, 0.5, 0.03, 0.01),
    "true": (0.01, 0.03, 0.5, 0.46),
}


@dataclass(frozen=True)
class Judge:
    calls: Calls
    rubric: str = ""
    reference: str = ""
    """The client's documents. They settle claims of fact, and have no say over work."""

    async def judge(self, subject: Subject, evidence: Sequence[str] = ()) -> Verdict | None:
        """None if the judge finds nothing that it can check."""
        if subject.kind is Move.CLAIM:
            reference = "\n\n".join(filter(None, [self.reference, self.rubric]))
            prompt = prompts.fact_check(subject, evidence, reference)
            checked = await self.calls.decide(prompt, FactCheck, _MAX_TOKENS)
            return _verdict(subject, checked.value, checked.odds("verdict"))
        prompt = prompts.judgement(subject, evidence, self.rubric)
        judged = await self.calls.decide(prompt, Judgement, _MAX_TOKENS)
        return _verdict(subject, judged.value, judged.odds("verdict"))

    async def revise(self, subject: Subject, earlier: Subject, reason: str) -> Verdict | None:
        """Judge a new draft afresh, then say how it differs from the one that drew `reason`."""
        prompt = prompts.judgement(subject, (), self.rubric)
        answer = await self.calls.decide(prompt, Judgement, _MAX_TOKENS)
        judged = answer.value
        if (verdict := _verdict(subject, judged, answer.odds("verdict"))) is None:
            return None
        # Asked for a fault in excellent work, a model invents one.
        remains = "" if verdict.good else verdict.reason
        if judged.verdict == "good":
            remains = await self._finding(prompts.remaining_fault(prompt, judged))
        dropped = self._fitting(subject.dropped_from(earlier))
        fixed = await self._finding(prompts.improvement(prompt, judged, reason, dropped))
        return verdict.model_copy(update={"source": "revised", "fixed": fixed, "remains": remains})

    async def _finding(self, prompt: Sequence[Message]) -> str:
        return (await self.calls.decide(prompt, Finding, _MAX_TOKENS)).value.finding.strip()

    def _fitting(self, dropped: Sequence[str]) -> Sequence[str]:
        fitting = sum(total <= _MOST_DROPPED_CHARACTERS for total in accumulate(map(len, dropped)))
        if fitting < len(dropped):
            self.calls.notes.append(
                f"The new draft was judged whole, then compared with the earlier finding and "
                f"{fitting} of the {len(dropped)} sentences that changed."
            )
        return dropped[:fitting]


def _verdict(
    subject: Subject, said: Judgement | FactCheck, odds: dict[str, float] | None
) -> Verdict | None:
    if said.verdict == "unknown":
        return None
    if not odds or not odds[said.verdict]:
        odds = {said.verdict: 1.0}
    words = [word for word in odds if word in _MEANS]
    mixed = np.average([_MEANS[w] for w in words], axis=0, weights=[odds[w] for w in words])
    quote = said.quote if isinstance(said, Judgement) and subject.kind is Move.WORK else ""
    return Verdict(
        distribution=tuple(mixed.tolist()),
        reason=said.check.strip(),
        quote=subject.verbatim(quote),
        source="judged",
        ignored=subject.ignored,
    )
