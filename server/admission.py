"""Which work is taken on: a rate for each person, and queues that refuse at once when full."""

import asyncio
import math
from collections import Counter
from collections.abc import AsyncGenerator, AsyncIterator, Hashable, Iterator
from contextlib import aclosing, asynccontextmanager, contextmanager
from dataclasses import dataclass

from agent import Agent
from agent.exchange import Event, Request
from agent.relay import RelayEvent, Verbatim, relay
from agent.visit import turned_away
from persona import Person, rate
from persona.errors import Busy
from server.errors import ApiError
from server.metrics import measured

EMBEDDED_QUEUE = 16
HOSTED_QUEUE = 512
_RETRY_SECONDS = 5


@dataclass(frozen=True)
class Limits:
    """Zero switches a limit off."""

    user_rate: int = 120
    """Turns a minute for one person, over all workers. A minute's worth may come at once."""
    anonymous_rate: int = 6000
    """The same, for all of one sender's turns that name no person."""
    queue: int | None = None
    """How many callers one worker answers or keeps waiting. If None, what suits the model."""


class Queue:
    """Holds `size` callers, of whom `at_once` may be `running`."""

    def __init__(self, size: int, *, at_once: int = 1) -> None:
        self.running = asyncio.Semaphore(at_once)
        self._size = size
        self._callers: Counter[Hashable] = Counter()

    @contextmanager
    def place(self, caller: Hashable = None) -> Iterator[None]:
        """One caller's requests share a place."""
        caller = caller or object()
        if caller not in self._callers and 0 < self._size <= len(self._callers):
            raise ApiError(
                503,
                "Tactful is busy with other requests. Try again in a few seconds.",
                code="overloaded",
                retry_after=_RETRY_SECONDS,
            )
        self._callers[caller] += 1
        try:
            yield
        finally:
            self._callers[caller] -= 1
            if not self._callers[caller]:
                del self._callers[caller]


class Admission:
    def __init__(self, agent: Agent, limits: Limits) -> None:
        self._agent = agent
        self._limits = limits
        usual = EMBEDDED_QUEUE if agent.model.one_at_a_time else HOSTED_QUEUE
        self._turns = Queue(usual if limits.queue is None else limits.queue)

    def turn(self, request: Request, *, sender: str = "") -> AsyncGenerator[Event]:
        """The agent's turn, or an `ApiError` before its first event.

        `sender` is who is limited if the request names no person.
        """
        return measured(self._turn(request, sender))

    def relay(
        self, request: Verbatim, person: Person | None, *, sender: str
    ) -> AsyncGenerator[RelayEvent]:
        """A request passed straight to the model counts as a turn."""
        return measured(self._relay(request, person, sender))

    async def _relay(
        self, request: Verbatim, person: Person | None, sender: str
    ) -> AsyncGenerator[RelayEvent]:
        async with (
            self._admitted(person, sender, place=None),
            aclosing(relay(self._agent.model, request)) as events,
        ):
            async for event in events:
                yield event

    async def _turn(self, request: Request, sender: str) -> AsyncGenerator[Event]:
        # A person's turns wait in a bounded line of their own, and only one is with the model.
        try:
            async with (
                self._admitted(request.person, sender, place=request.person),
                aclosing(self._agent.turn(request)) as events,
            ):
                async for event in events:
                    yield event
        except (ApiError, Busy):
            await turned_away(self._agent.store, request)
            raise

    @asynccontextmanager
    async def _admitted(
        self, person: Person | None, sender: str, *, place: Hashable
    ) -> AsyncIterator[None]:
        with self._turns.place(place):
            allowed = self._limits.user_rate if person else self._limits.anonymous_rate
            spender = person or Person(sender, "anonymous", "")
            database = self._agent.store.database
            if allowed and (seconds := await rate.wait_for(database, spender, allowed)):
                raise ApiError(
                    429,
                    f"That is more than the limit of {allowed:,} messages a minute. "
                    f"Try again in {math.ceil(seconds)} s.",
                    code="rate_limit_exceeded",
                    retry_after=seconds,
                )
            yield
