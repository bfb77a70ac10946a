"""Plays every scenario to one agent."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

from agent.errors import AgentError
from evaluation.cache import CallCache
from evaluation.dialogue import Dialogue
from evaluation.scenarios import Scenario
from evaluation.targets import Advance, Target
from persona import StoreError

_FAILURES_IN_A_ROW = 3


@dataclass(frozen=True)
class Failure:
    agent: str
    scenario: str
    cause: str


async def play(
    name: str,
    target: Target,
    scenarios: Sequence[Scenario],
    cache: CallCache,
    *,
    repeats: int = 1,
    at_once: int = 1,
    advance: Advance = lambda _: None,
) -> tuple[list[Dialogue], list[Failure]]:
    """One failed conversation does not stop the others, but an agent that is down is given up."""
    room = asyncio.Semaphore(at_once)
    failing: list[str] = []
    # One scenario that always fails is no outage, however often it is repeated.
    enough = min(_FAILURES_IN_A_ROW, len(scenarios))

    async def hold(scenario: Scenario, repeat: int) -> Dialogue | Failure:
        async with room:
            if len(failing) >= _FAILURES_IN_A_ROW and len(set(failing)) >= enough:
                return Failure(
                    name, scenario.id, f"Not tried, after {_FAILURES_IN_A_ROW} failures."
                )
            try:
                sample = (name, scenario.id, repeat)
                exchanges = await target.converse(scenario.turns, sample, cache, advance)
            except (AgentError, StoreError) as error:
                failing.append(scenario.id)
                return Failure(name, scenario.id, str(error))
            failing.clear()
            return Dialogue(name, scenario.id, exchanges, target.character)

    # In rounds, so that an outage shows within a few calls.
    rounds = await asyncio.gather(*(hold(each, n) for n in range(repeats) for each in scenarios))
    outcomes = [each for at in range(len(scenarios)) for each in rounds[at :: len(scenarios)]]
    return (
        [each for each in outcomes if isinstance(each, Dialogue)],
        [each for each in outcomes if isinstance(each, Failure)],
    )
