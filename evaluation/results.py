"""A run's scores, gathered by agent and set against the baseline."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from evaluation import bootstrap
from evaluation.bootstrap import Clusters, Estimate
from evaluation.conversing import Failure
from evaluation.metrics import METRICS, Scored
from evaluation.record import RunRecord
from evaluation.scenarios import Scenario

Estimates = Mapping[str, Mapping[str, Estimate | None]]
"""By agent, then metric."""


@dataclass(frozen=True)
class Results:
    record: RunRecord
    scored: Sequence[Scored]
    scenarios: Sequence[Scenario] = ()
    failures: Sequence[Failure] = ()
    remarks: Sequence[str] = ()

    @property
    def agents(self) -> list[str]:
        """The baseline first."""
        return list(self.record.targets)

    @cached_property
    def by_agent(self) -> Mapping[str, Sequence[Scored]]:
        grouped = defaultdict(list)
        for each in self.scored:
            grouped[each.dialogue.agent].append(each)
        return {agent: grouped[agent] for agent in self.agents}

    @cached_property
    def means(self) -> Estimates:
        return {
            agent: {name: bootstrap.mean(self._clusters(agent, name)) for name in METRICS}
            for agent in self.agents
        }

    @cached_property
    def differences(self) -> Estimates:
        """Each other agent minus the baseline."""
        baseline, *others = self.agents
        return {
            agent: {
                name: bootstrap.compare(self._clusters(agent, name), self._clusters(baseline, name))
                for name in METRICS
            }
            for agent in others
        }

    @property
    def measured(self) -> list[str]:
        """The metrics that some agent has."""
        return [name for name in METRICS if any(each[name] for each in self.means.values())]

    def at_turn(self, agent: str, metric: str, index: int) -> Estimate | None:
        long_enough = (each for each in self.by_agent[agent] if index < len(each.turns))
        values = ((each.dialogue.scenario, each.turns[index][metric]) for each in long_enough)
        return bootstrap.mean(bootstrap.clustered(values))

    @cached_property
    def notes(self) -> list[str]:
        """What someone should know before they trust the figures."""
        return [*self.remarks, *(note for agent in self.agents for note in self._notes(agent))]

    def _notes(self, agent: str) -> Iterator[str]:
        scored = self.by_agent[agent]
        turns = [turn for each in scored for turn in each.turns]
        causes = Counter(each.cause for each in self.failures if each.agent == agent)
        planned = len(scored) + causes.total()
        for cause, count in causes.items():
            yield f"{agent}: {count} of {planned} conversations failed. {cause}"
        if cut := sum(turn.truncated for each in scored for turn in each.dialogue.exchanges):
            yield f"{agent}: {cut} of {len(turns)} replies were cut off by --max-tokens."
        if foreign := sum(turn["empathy"] is None for turn in turns):
            yield f"{agent}: {foreign} of {len(turns)} replies are not English, and are not scored."
        if unchecked := sum(turn["persona_consistency"] is None for turn in turns) - foreign:
            yield f"{agent}: {unchecked} of {len(turns)} replies could not be checked for persona."
        gap = self.differences.get(agent, {}).get("words")
        count = len(self._scenarios(agent))
        if 0 < (gap.clusters if gap else count) < bootstrap.FEWEST_CLUSTERS:
            yield f"{agent}: an interval needs at least {bootstrap.FEWEST_CLUSTERS} scenarios."
        either = len(self._scenarios(agent) | self._scenarios(self.agents[0]))
        if gap and not gap.paired:
            yield f"{agent}: most scenarios differ from the baseline's, so the two are not paired."
        elif gap and gap.clusters < either:
            yield (
                f"{agent}: the differences use only the {gap.clusters} of {either} scenarios "
                "that it shares with the baseline."
            )

    def _scenarios(self, agent: str) -> set[str]:
        return {each.dialogue.scenario for each in self.by_agent[agent]}

    def _clusters(self, agent: str, metric: str) -> Clusters:
        scored = self.by_agent[agent]
        return bootstrap.clustered((each.dialogue.scenario, each.whole[metric]) for each in scored)
