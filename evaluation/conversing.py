"""Plays every scenario to one agent."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product

from agent.errors import AgentError
from evaluation.cache import CallCache
from evaluation.dialogue import Dialogue
from evaluation.scenarios import Scenario
from evaluation.targets import Target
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
    advance: Callable[[int], None] = lambda _: None,
) -> tuple[list[Dialogue], list[Failure]]:
    """One failed conversation does not stop the others, but an agent that is down is given up."""
    room, in_a_row = asyncio.Semaphore(at_once), 0

    async def hold(scenario: Scenario, repeat: int) -> Dialogue | Failure:
        nonlocal in_a_row
        async with room:
            if in_a_row >= _FAILURES_IN_A_ROW:
                return Failure(
                    name, scenario.id, f"Not tried, after {_FAILURES_IN_A_ROW} failures."
                )
            try:
                exchanges = await target.converse(scenario.turns, repeat, cache, advance)
            except (AgentError, StoreError) as error:
                in_a_row += 1
                return Failure(name, scenario.id, str(error))
            in_a_row = 0
            return Dialogue(name, scenario.id, exchanges, target.character)

    outcomes = await asyncio.gather(*(hold(*each) for each in product(scenarios, range(repeats))))
    return (
        [each for each in outcomes if isinstance(each, Dialogue)],
        [each for each in outcomes if isinstance(each, Failure)],
    )
