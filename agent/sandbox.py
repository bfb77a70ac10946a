"""Runs someone's Python in Monty, an interpreter with no files, network or environment."""

from collections.abc import Sequence
from dataclasses import dataclass

from pydantic_monty import AsyncMonty, CollectString, MontyError, ResourceLimits

_LIMITS: ResourceLimits = {
    "max_feed_duration_secs": 0.25,
    "max_memory": 32 * 2**20,
    "max_total_sleep_secs": 0,
}
_SECONDS_TO_ANSWER = 5
_MOST_CHARACTERS = 200
_MOST_PRINTED_BYTES = 10_000
# Monty lacks parts of Python, so a TypeError, say, may be no fault of the code's.
_OWN_FAULTS = (LookupError, ZeroDivisionError, RecursionError)


@dataclass(frozen=True)
class Outcome:
    shown: str
    """The result as Python writes it, or the name of the error."""
    raised: bool = False


async def run(code: str, calls: Sequence[str]) -> list[Outcome | None]:
    """Each call, on a fresh copy of the code. None where nothing can be learnt from it."""
    async with AsyncMonty(max_processes=1, request_timeout=_SECONDS_TO_ANSWER) as pool:
        return [await _outcome(pool, code, call) for call in calls]


async def _outcome(pool: AsyncMonty, code: str, call: str) -> Outcome | None:
    printed, loaded = CollectString(max_bytes=_MOST_PRINTED_BYTES), False
    try:
        async with pool.checkout(script_name="work.py", limits=_LIMITS) as session:
            await session.feed_run(f"{code}\nNone", print_callback=printed)
            loaded = True
            asked = f"repr({call})[:{_MOST_CHARACTERS + 1}]"
            shown = await session.feed_run(asked, print_callback=printed)
    except MontyError as error:
        cause = error.exception()
        fault = loaded and isinstance(cause, _OWN_FAULTS)
        return Outcome(type(cause).__name__, raised=True) if fault else None
    return Outcome(shown) if isinstance(shown, str) and len(shown) <= _MOST_CHARACTERS else None
