"""Requirements on a run's figures, for CI."""

import operator
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

from evaluation.errors import EvaluationError
from evaluation.metrics import METRICS
from evaluation.results import Results

_FORM = re.compile(
    r"(?:(?P<agent>.+):)?\s*(?P<metric>[\w-]+)\s*(?P<sign>[<>]=?)\s*"
    r"(?:(?P<bound>-?\d*\.?\d+)|baseline\s*(?P<margin>[+-]\s*\d*\.?\d+)?)",
    re.IGNORECASE,
)
_SIGNS = {">=": operator.ge, "<=": operator.le, ">": operator.gt, "<": operator.lt}
_DIGITS = 12


@dataclass(frozen=True)
class Check:
    threshold: str
    agent: str
    value: float | None
    """The mean, or its difference from the baseline's. What was not measured does not pass."""
    passed: bool

    def __str__(self) -> str:
        found = "not measured" if self.value is None else f"{self.value:z.6g}"
        return f"{'Met' if self.passed else 'Missed'}: {self.threshold} ({self.agent}: {found})"


@dataclass(frozen=True)
class Threshold:
    text: str
    agent: str | None
    metric: str
    sign: str
    bound: float
    relative: bool

    @classmethod
    def parse(cls, text: str) -> Self:
        if not (form := _FORM.fullmatch(text.strip())):
            raise EvaluationError(
                f"--require {text!r} should look like 'empathy>=0.3' or "
                "'tactful:empathy>=baseline-0.02'. Quote it, or the shell will take the >."
            )
        metric = form["metric"].lower().replace("-", "_")
        if metric not in METRICS:
            raise EvaluationError(f"There is no metric {metric!r}. Use: {', '.join(METRICS)}.")
        bound = float("".join((form["bound"] or form["margin"] or "0").split()))
        return cls(text, form["agent"], metric, form["sign"], bound, not form["bound"])

    def applies_to(self, agents: Sequence[str]) -> Sequence[str]:
        """With no agent named, to every one that it could."""
        possible = agents[1:] if self.relative else agents
        if not possible:
            raise EvaluationError(f"--require {self.text!r} needs a target after the baseline.")
        if self.agent not in (None, *possible):
            raise EvaluationError(f"--require {self.text!r} can name: {', '.join(possible)}.")
        return [self.agent] if self.agent else possible

    def check(self, results: Results) -> Iterator[Check]:
        estimates = results.differences if self.relative else results.means
        for agent in self.applies_to(results.agents):
            if found := estimates[agent][self.metric]:
                # Shares land on their bounds, and in floating point 0.95 - 1 is below -0.05.
                value = round(found.value, _DIGITS)
                yield Check(self.text, agent, value, _SIGNS[self.sign](value, self.bound))
            else:
                yield Check(self.text, agent, None, passed=False)
