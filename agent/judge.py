"""Asks the language model for a verdict, and checks what it says against the work."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from agent.calls import Calls
from agent.exchange import Message
from agent.explanation import Verdict
from agent.model import Answer
from agent.prompts import judge as prompts
from agent.prompts.judge import GRADES, Comparison, Judgement
from agent.subject import Subject
from reading import Move

_MAX_TOKENS = 200
_MOST_DROPPED_CHARACTERS = 600
# For a back end that gives no log probabilities: the stated grade, with a little doubt.
_STATED = (
    (0.75, 0.22, 0.02, 0.01),
    (0.12, 0.78, 0.09, 0.01),
    (0.01, 0.09, 0.78, 0.12),
    (0.01, 0.02, 0.22, 0.75),
)


@dataclass(frozen=True)
class Judge:
    calls: Calls
    rubric: str = ""
    reference: str = ""
    """The client's documents. They settle claims of fact, and have no say over work."""

    async def judge(self, subject: Subject, evidence: Sequence[str] = ()) -> Verdict | None:
        """None if the judge finds nothing that it can check."""
        _, verdict = await self._ask(subject, evidence)
        return verdict

    async def revise(self, subject: Subject, earlier: Subject, reason: str) -> Verdict | None:
        """Judge a new draft afresh, then say how it differs from the one that drew `reason`."""
        judged, verdict = await self._ask(subject, ())
        if verdict is None:
            return None
        dropped = subject.dropped_from(earlier)
        fitting = sum(total <= _MOST_DROPPED_CHARACTERS for total in accumulate(map(len, dropped)))
        if fitting < len(dropped):
            self.calls.notes.append(
                f"The new draft was judged whole, then compared with the earlier finding and "
                f"{fitting} of the {len(dropped)} sentences that changed."
            )
        prompt = prompts.comparison(self._prompt(subject, ()), judged, reason, dropped[:fitting])
        change = (await self.calls.decide(prompt, Comparison, _MAX_TOKENS)).value
        return verdict.model_copy(update={"source": "revised", **change.model_dump()})

    async def _ask(
        self, subject: Subject, evidence: Sequence[str]
    ) -> tuple[Judgement, Verdict | None]:
        answer = await self.calls.decide(self._prompt(subject, evidence), Judgement, _MAX_TOKENS)
        judged = answer.value
        if judged.verdict == "unknown":
            return judged, None
        return judged, Verdict(
            distribution=_distribution(answer),
            reason=judged.check.strip(),
            quote=subject.verbatim(judged.quote) if subject.kind is Move.WORK else "",
            source="judged",
            ignored=subject.ignored,
        )

    def _prompt(self, subject: Subject, evidence: Sequence[str]) -> list[Message]:
        reference = self.reference if subject.kind is Move.CLAIM else ""
        return prompts.judgement(
            subject, rubric=self.rubric, reference=reference, evidence=evidence
        )


def _distribution(answer: Answer[Judgement]) -> tuple[float, ...]:
    odds = answer.odds("verdict")
    if not odds or not odds[answer.value.verdict]:
        return _STATED[GRADES.index(answer.value.verdict)]
    weights = np.array([odds[grade] for grade in GRADES])
    return tuple((weights / weights.sum()).tolist())
