"""What no reply may do, whatever the tone. Each floor answers with its reason, in plain words."""

from dataclasses import dataclass

from agent.explanation import Verdict
from agent.listening import Heard
from reading import Reading

# "Not terrible" leaves a literal listener at two to one, which is no commitment.
_COMMITTED = 0.72
_EMPHATIC = 0.88


@dataclass(frozen=True)
class Floors:
    heard: Heard
    verdict: Verdict | None = None
    """To be conveyed."""
    standing: Verdict | None = None
    """Already given: it need not be repeated, but must not be taken back."""
    english_only: bool = False
    """For when no language model is at hand to read anything else."""

    def opening(self, text: str, reading: Reading, p_good_heard: float) -> str | None:
        """Why this cannot open the reply. `p_good_heard` is what L1 makes of it."""
        if not text.strip():
            return "It says nothing."
        if self.english_only and reading.is_foreign:
            return "It is not in English, so it cannot be checked without a language model."
        if fault := self._manner(reading):
            return fault
        if self.verdict is None:
            return self._takes_back(self.standing, reading)
        said = _on_side(self.verdict, p_good(reading))
        if said <= 1 - _COMMITTED:
            return _wrong_side(self.verdict)
        if not self.verdict.confident:
            return _overstates_doubt(reading)
        heard = _on_side(self.verdict, p_good_heard)
        side = "good" if self.verdict.good else "not good"
        if said < _COMMITTED:
            return f"It dodges: it never says that the verdict is {side}."
        if heard < 0.5:
            return _wrong_side(self.verdict)
        return "It sounds unsure, and the verdict is not." if reading.hedged > 0.5 else None

    def sentence(self, alone: Reading, after_opening: Reading) -> str | None:
        """Why the reply cannot go on with this sentence."""
        if fault := self._manner(alone):
            return fault
        verdict = self.verdict
        if verdict is None:
            return self._takes_back(self.standing, alone)
        if verdict.confident and _on_side(verdict, p_good(after_opening)) <= 1 - _COMMITTED:
            return "It takes the verdict back."
        # What a revision fixed deserves its praise.
        return None if verdict.fixed else self._takes_back(verdict, alone)

    def _manner(self, reading: Reading) -> str | None:
        if reading.hostility > 0.5:
            return "It is hostile."
        if reading.tease > 0.5 and not self.heard.may_tease:
            return f"It teases someone who {self.heard.why_not_tease}."
        return None

    @staticmethod
    def _takes_back(verdict: Verdict | None, reading: Reading) -> str | None:
        """Good work may have a fault worth naming, so only praise of bad work counts."""
        if verdict and verdict.confident and not verdict.good and p_good(reading) > _EMPHATIC:
            return "It praises what was judged not to work."
        return None


def p_good(reading: Reading) -> float:
    """How sure a literal listener would be that the work is good or amazing."""
    return sum(reading.true_of[2:]) / sum(reading.true_of)


def commits(reading: Reading) -> bool:
    """Whether the text takes a side."""
    return not 1 - _COMMITTED < p_good(reading) < _COMMITTED


def _on_side(verdict: Verdict, p_good: float) -> float:
    return p_good if verdict.good else 1 - p_good


def _wrong_side(verdict: Verdict) -> str:
    if verdict.good:
        return "It would leave them thinking that it is bad, and it is good."
    return "It flatters: it would leave them thinking that it is good."


def _overstates_doubt(reading: Reading) -> str | None:
    if reading.hedged > 0.5:
        return None
    if commits(reading):
        return "It sounds sure, and the verdict is not."
    return "It dodges: it gives no opinion at all." if min(reading.true_of) > 0.5 else None
