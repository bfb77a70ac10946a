"""Asks the language model for a verdict, and checks what it says against the work."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from agent.calls import Calls
from agent.errors import GarbledReply, TooLong
from agent.exchange import Message
from agent.explanation import Verdict
from agent.model import Answer
from agent.prompts import judge as prompts
from agent.prompts.judge import Finding, Judgement, Opinion
from agent.subject import Subject

_MAX_TOKENS = 200
_MOST_DROPPED_CHARACTERS = 600
# What each of the judge's words means, as a distribution over the states. It keeps a little doubt,
# which is all the doubt there is on a back end that gives no log probabilities.
_MEANS = {
    "dreadful": (0.75, 0.22, 0.02, 0.01),
    "poor": (0.44, 0.52, 0.03, 0.01),
    "good": (0.01, 0.03, 0.76, 0.2),
    "excellent": (0.01, 0.02, 0.32, 0.65),
    "reckless": (0.6, 0.37, 0.02, 0.01),
    "flawed": (0.3, 0.6, 0.09, 0.01),
    "sound": (0.01, 0.03, 0.76, 0.2),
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
        verdict, _, _ = await self._ask(subject, evidence)
        return verdict

    async def revise(self, subject: Subject, earlier: Subject, reason: str) -> Verdict | None:
        """Judge a new draft afresh, then say how it differs from the one that drew `reason`."""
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
        verdict = _verdict(subject, answer)
        if verdict and form is Judgement and not (verdict.good or verdict.quote):
            quote = subject.verbatim(
                await self._finding(prompts.illustration(prompt, answer.value))
            )
            verdict = verdict.model_copy(update={"quote": quote})
        return verdict, prompt, answer.value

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


def _verdict(subject: Subject, answer: Answer[Opinion]) -> Verdict | None:
    said, odds = answer.value, answer.odds("verdict")
    if said.verdict == "unknown":
        return None
    if not odds or not odds[said.verdict]:
        odds = {said.verdict: 1.0}
    words = [word for word in odds if word in _MEANS]
    mixed = np.average([_MEANS[w] for w in words], axis=0, weights=[odds[w] for w in words])
    quote = said.quote if isinstance(said, Judgement) else ""
    return Verdict(
        distribution=tuple(mixed.tolist()),
        reason=said.check.strip(),
        quote=subject.verbatim(quote),
        source="judged",
        ignored=subject.ignored,
    )
