import pytest

from evaluation.dialogue import Dialogue, Exchange
from evaluation.metrics import METRICS, Scored
from evaluation.record import RunRecord
from evaluation.results import Results


@pytest.fixture
def results_of():
    """Results in which each agent has these values, one a scenario, on every metric."""

    def build(values, text="Hello."):
        def scored(agent, at, value):
            scores = dict.fromkeys(METRICS, value) | {"persona_voice": None}
            exchanges = (Exchange(text, text),) * 2
            return Scored(Dialogue(agent, f"{text} {at}", exchanges), (scores, scores), scores)

        targets = {agent: {"system": text} for agent in values}
        record = RunRecord(revision=None, source="", reader="", settings={}, targets=targets)
        return Results(
            record, [scored(agent, *each) for agent in values for each in enumerate(values[agent])]
        )

    return build
